"""Keeping Markdown's links to `#a-heading` working when the heading's text changes."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from hanyeong.text.normalize import normalize
from hanyeong.text.sentences import LINE_END

# A code span is matched only to pass over it.
_LINK = re.compile(
    r"(?<!`)(`++).*?(?<!`)\1(?!`)"
    r"""|(?P<before>(?:\]\(\s*+<?|\]:\s*+<?|\bhref=["']?)#)(?P<anchor>(?:[^\s()<>"']|\(\w*\))+)"""
)
_OWN_ID = re.compile(r"\{:? ?#[^{}]*\}\s*\Z")


class Outline(NamedTuple):
    headings: list[str]
    code_lines: set[int]  # from 0


def relink(source: str, translation: str, outline: Callable[[str], Outline]) -> str:
    """`translation`, with each link to a heading of `source` pointing to the translated heading."""
    if translation == source or not any(link["anchor"] for link in _LINK.finditer(source)):
        return translation
    before, after = outline(source), outline(translation)
    moved = dict(zip(_anchors(before.headings), _anchors(after.headings), strict=False))
    loosely = {_loose(old): old for old in reversed(moved)}

    def point(link: re.Match[str]) -> str:
        written = normalize(unquote(link["anchor"] or "")).lower()
        old = written if written in moved else loosely.get(_loose(written))
        return link["before"] + moved[old] if written and old and moved[old] != old else link[0]

    parts = LINE_END.split(translation)
    for number, line in enumerate(parts[::2]):
        if number not in after.code_lines:
            parts[2 * number] = _LINK.sub(point, line)
    return "".join(parts)


def _anchors(headings: list[str]) -> Iterator[str]:
    """As GitHub makes them. A heading with an id of its own keeps that, and gets none here."""
    seen: Counter[str] = Counter()
    for heading in headings:
        slug = re.sub(r"[^\w -]", "", normalize(heading).lower()).replace(" ", "-")
        slug = "" if _OWN_ID.search(heading) else slug
        yield f"{slug}-{seen[slug]}" if slug and seen[slug] else slug
        seen[slug] += 1


def _loose(anchor: str) -> str:
    """Site generators differ in the hyphens and signs that they keep."""
    return re.sub(r"[\W_]", "", anchor)
