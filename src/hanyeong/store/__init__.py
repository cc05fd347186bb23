"""The model folder: what is in it, who may write it, and how it is read."""
