"""Documents about a model, made from plain data."""
