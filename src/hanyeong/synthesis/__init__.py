"""A teacher's translations of sentences, to be used as training pairs."""
