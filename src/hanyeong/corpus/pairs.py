"""What a corpus is made of, and how one is named."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hanyeong.errors import CorpusError

Source = str | os.PathLike[str]  # a file, an archive, a folder, a URL or an open corpus's name
Sources = Source | Sequence[Source]
Where = Mapping[str, str | Sequence[str]]  # for each column, the value or values to keep


class Pair(NamedTuple):
    """A Korean text and an English text that translate each other."""

    ko: str
    en: str


class Example(NamedTuple):
    """A training pair, with where it came from."""

    ko: str
    en: str
    origin: int  # 0 for the user's own corpora, n for the n-th corpus of `also`


class NotACorpusError(CorpusError):
    """An error for a file that the user named; a reason to skip one that was merely found."""

    def __init__(self, name: str, cause: str, remedy: str = "") -> None:
        super().__init__(f"{name}: {cause}. {remedy}".strip())
        self.name, self.cause = name, cause
