"""From a corpus to trained weights. Start with trainer.py: the rest is what it calls on."""
