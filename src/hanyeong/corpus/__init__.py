"""Corpora, from wherever they lie to clean pairs. Text flows through these parts in order:

sources/      paths, URLs and archives -> files
formats/      a file -> tables of cells
columns.py    a table -> its Korean and English columns
cleaning.py   a pair -> kept, or the reason why not
reader.py     joins those four, and accounts for every row

split.py then holds out validation and test pairs; survey.py describes and converts a corpus.
"""

from hanyeong.corpus.pairs import Pair, Source, Sources
from hanyeong.corpus.reader import Corpus, read_corpus
from hanyeong.corpus.split import Split, split_corpus

__all__ = ["Corpus", "Pair", "Source", "Sources", "Split", "read_corpus", "split_corpus"]
