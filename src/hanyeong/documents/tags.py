"""A paragraph as a reviewer and a translation memory see it: text, with its markup as short tags.

[설정](/settings)에서 `debug`를 켜세요. ![](on.png)   ->   <1>설정</1>에서 `debug`를 켜세요. <2/>
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

from hanyeong.documents.markup import Inline, Marked, Node, Paragraph, Span
from hanyeong.text.literals import find_literals
from hanyeong.text.normalize import normalize

MAX_SHOWN = 80  # characters of a placeholder. A longer one is shown as a number.
_CODE = re.compile(r"<code>[^<]*+</code>")
_NUMBERED = r"</?(\d+)/?>"


class Tags:
    def __init__(self, paragraph: Paragraph) -> None:
        self._paragraph = paragraph
        taken = set(re.findall(_NUMBERED, paragraph.text))
        numbers = (number for number in map(str, count(1)) if number not in taken)
        self._pairs: dict[Inline, str] = {}
        self._parents: dict[Inline, Inline | None] = {}  # of each opening tag
        self._partners: dict[Inline, Inline] = {}  # of each closing tag
        self._edges: defaultdict[int, Marked] = defaultdict(list)  # by their place in the text
        self._add(paragraph.nodes, None, numbers)
        self._placeholders = {
            ord(char): _as_written(inline, paragraph.text) or f"<{next(numbers)}/>"
            for char, inline in paragraph.placeholders.items()
        }

    def _add(self, nodes: list[Node], parent: Inline | None, numbers: Iterator[str]) -> None:
        for span in (node for node in nodes if isinstance(node, Span)):
            number = next(numbers)
            self._pairs |= {span.open: f"<{number}>", span.close: f"</{number}>"}
            self._parents[span.open], self._partners[span.close] = parent, span.open
            self._edges[span.start].append(span.open)
            self._add(span.inside, span.open, numbers)
            self._edges[span.end].append(span.close)

    def source(self) -> str:
        characters = enumerate([*self._paragraph.text, ""])
        return self.show(x for n, char in characters for x in (*self._edges.get(n, ()), char))

    def show(self, marked: Iterable[str | Inline]) -> str:
        return "".join(
            item.translate(self._placeholders) if isinstance(item, str) else self._pairs[item]
            for item in marked
        )

    def read(self, text: str) -> Marked:
        """The reverse of `show`. The pairs are left out unless they nest as in the source."""
        waiting: defaultdict[str, Marked] = defaultdict(list)
        for code, shown in self._placeholders.items():
            waiting[shown].append(chr(code))
        for inline, shown in self._pairs.items():
            waiting[shown].append(inline)
        longest_first = sorted(waiting, key=len, reverse=True)
        marked: Marked = [""]
        for index, piece in enumerate(
            re.split(f"({'|'.join(map(re.escape, longest_first))})", text)
        ):
            item = piece if index % 2 == 0 else waiting[piece].pop(0) if waiting[piece] else ""
            if isinstance(item, Inline):
                marked += [item, ""]
            else:
                marked[-1] = f"{marked[-1]}{item}"
        if self._is_nested(marked):
            return marked
        return [normalize("".join(item for item in marked if isinstance(item, str)))]

    def _is_nested(self, marked: Marked) -> bool:
        """Whether each pair is there, inside the pair that held it, and touches its own words."""
        opened: list[Inline | None] = [None]
        for before, tag, after in zip(marked[::2], marked[1::2], marked[2::2], strict=False):
            assert isinstance(before, str) and isinstance(tag, Inline) and isinstance(after, str)
            if tag in self._parents:
                if self._parents[tag] is not opened[-1] or after.startswith(" "):
                    return False
                opened.append(tag)
            elif self._partners[tag] is not opened.pop() or before.endswith(" "):
                return False
        is_whole = len(marked) // 2 == len(self._pairs)
        return is_whole and not re.search(r"<(\d+)></\1>", self.show(marked))


def _as_written(inline: Inline, text: str) -> str:
    """A placeholder that reads well as it is, such as `code` or %1$s, and is not also text."""
    raw = "".join(chunk if isinstance(chunk, str) else "\n" for chunk in inline.raw)
    if len(raw) > MAX_SHOWN or raw != normalize(raw) or raw in text or re.fullmatch(_NUMBERED, raw):
        return ""
    return raw if find_literals(raw) == [(0, len(raw))] or _CODE.fullmatch(raw) else ""
