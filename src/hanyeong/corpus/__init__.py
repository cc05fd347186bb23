"""Corpora, from wherever they lie to clean pairs. Text flows through these parts in order:

sources.py    paths, folders and URLs -> files (with archives.py, download.py and alignment.py)
formats.py    a file -> tables of cells (with records.py, localization.py and the package tables/)
columns.py    a table -> its Korean and English columns (with review.py)
cleaning.py   a pair -> kept, or the reason why not
reader.py     joins those four, and accounts for every row

split.py then holds out validation and test pairs; survey.py describes and converts a corpus.
"""

from hanyeong.corpus.pairs import Example, Pair, Source, Sources, Where
from hanyeong.corpus.reader import Corpus, read_corpus
from hanyeong.corpus.split import Split, split_corpus
from hanyeong.tables.table import Column

__all__ = ["Column", "Corpus", "Example", "Pair", "Source", "Sources", "Split", "Where"]
__all__ += ["read_corpus", "split_corpus"]
