"""Text in, text or token ids out. Nothing here imports torch."""
