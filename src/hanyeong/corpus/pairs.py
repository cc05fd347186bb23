"""What a corpus is made of, and how one is named."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

Source = str | os.PathLike[str]  # a file, an archive, a folder, a URL or an open corpus's name
Sources = Source | Sequence[Source]
Column = str | int  # a header, or a number counted from 1
Where = Mapping[str, str | Sequence[str]]  # for each column, the value or values to keep


class Pair(NamedTuple):
    """A Korean text and an English text that translate each other."""

    ko: str
    en: str
