"""Train, score and run your own Korean-English translator."""
