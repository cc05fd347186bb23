"""Batches, the loss, optimizers and the loop. It reports through events."""
