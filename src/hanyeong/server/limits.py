"""What one request may ask for, and how much may wait. docs/serving.md states each of these."""

BODY_BYTES = 3_000_000  # JSON may spend twelve bytes on a character
HEADER_SECONDS = 10
BODY_SECONDS = 30
CHARACTERS = 10_000  # of each text
TEXTS = 128
TOTAL_CHARACTERS = 200_000  # of a request's texts, or of a file's. Weblate sends 20 texts at once.
ALTERNATIVES = 5
GLOSSARY_TERMS = 200
TERM_CHARACTERS = 100
EXPLAINED_CHARACTERS = 200  # attention grows with the square of this

UPLOAD_BYTES = 10_000_000
DOWNLOAD_MINUTES = 30
DOWNLOAD_BYTES = 200_000_000  # of all the translated files that are kept

WAITING_REQUESTS = 256
WAITING_CHARACTERS = 1_000_000
WAITING_EXPLANATIONS = 4
WAITING_FILES = 4
