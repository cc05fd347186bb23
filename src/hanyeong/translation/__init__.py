"""From a trained model to translated text. Start reading at translator.py."""
