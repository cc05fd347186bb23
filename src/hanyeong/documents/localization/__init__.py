"""The files in which programs keep their text: PO, XLIFF, JSON, YAML, properties and Android XML.

Each format finds its messages, and writes their translations over their places in the file's own
text (edits.py). No file is written again from a tree, since no library keeps every byte of the
layout. messages.py knows what may be inside a message, whatever its format.
"""
