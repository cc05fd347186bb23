"""What one request may ask for, and how much may wait. docs/serving.md states each of these."""

BODY_BYTES = 256 * 1024
BODY_SECONDS = 30
CHARACTERS = 10_000  # of all the texts in a request
TEXTS = 128
ALTERNATIVES = 5
GLOSSARY_TERMS = 200
TERM_CHARACTERS = 100
EXPLAINED_CHARACTERS = 200  # attention grows with the square of this

WAITING_REQUESTS = 256
WAITING_CHARACTERS = 200_000
WAITING_EXPLANATIONS = 4
