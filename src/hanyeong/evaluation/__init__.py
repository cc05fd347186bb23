"""BLEU and chrF, their significance, and a test set's overlap with the training data."""
