"""Cutting a text into lines, and a line into parts that a model can take."""

import re
from collections.abc import Callable

LINE_END = re.compile(r"(\r\n|\r|\n)")  # not str.splitlines, which also cuts at U+2028 and the like
_BOUNDARIES = [re.compile(pattern) for pattern in (r"[.!?] ", r"[,;:] ", " ")]


def cut_to_fit(text: str, fits: Callable[[str], bool]) -> list[str]:
    """Halve `text` until each part fits: between sentences, else clauses, else words."""
    if len(text) < 2 or fits(text):
        return [text]
    middle = len(text) // 2
    inner = (len(text) // 8, len(text) * 7 // 8)  # a cut near an end would gain too little
    options = ([match.end() for match in kind.finditer(text, *inner)] for kind in _BOUNDARIES)
    cut = min(next(filter(None, options), [middle]), key=lambda place: abs(place - middle))
    return cut_to_fit(text[:cut].strip(), fits) + cut_to_fit(text[cut:].strip(), fits)
