"""Markdown's blocks: finding in the file the text that the parser reports without its prefixes."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from hanyeong.documents.html import Elements, write_html
from hanyeong.documents.markdown_inline import BLOCKS, read_inline
from hanyeong.documents.markdown_writing import write_markdown
from hanyeong.documents.pieces import Part, Source
from hanyeong.documents.units import gather

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*(?:\r\n?+|\n)(?![\r\n]).*?(?<=[\r\n])(?:\1|\.\.\.)[ \t]*(?=[\r\n]|\Z)", re.S
)


class _Excerpt(Source):
    """Lines of a file, without the quote marks and indents before them."""

    def __init__(self, file: Source, lines: list[tuple[int, int]]) -> None:
        super().__init__("\n".join(file.raw(*line) for line in lines), file.line(lines[0][0]))
        self._file, self._lines = file, lines

    def raw(self, start: int, end: int) -> str:
        return self._file.raw(self._in_file(start), self._in_file(end))

    def _in_file(self, position: int) -> int:
        index = bisect_right(self.starts, position) - 1
        return self._lines[index][0] + position - self.starts[index]


def read_markdown(text: str) -> Iterator[Part]:
    done = front.end() if (front := _FRONT_MATTER.match(text)) else 0
    yield text[:done]
    file = Source(text[done:], Source(text[:done]).line(done))
    seen = file.text.replace("\0", "\ufffd")  # as the parser sees it
    bounds = [*file.starts, len(seen)]
    env: dict[str, Any] = {}
    tokens = BLOCKS.parse(file.text, env)
    elements, done = Elements(), 0
    for index, token in enumerate(tokens):
        if token.type not in ("inline", "html_block") or not (token.map and token.content.strip()):
            continue
        in_cell = token.type == "inline" and tokens[index - 1].tag in ("th", "td")
        content = token.content.replace("|", r"\|") if in_cell else token.content
        lines = []
        for number, line in enumerate(content.rstrip("\n").split("\n"), token.map[0]):
            line = line.lstrip(" \t")
            find = seen.find if in_cell else seen.rfind
            end = bounds[number] + len(seen[bounds[number] : bounds[number + 1]].rstrip("\r\n"))
            start = find(line, max(done, bounds[number]), end)
            lines.append((start, start + len(line)))
        source = _Excerpt(file, lines)
        yield file.raw(done, lines[0][0])
        done = lines[-1][1]
        if token.type == "html_block":
            first, *rest = elements.pieces(source, 0, len(source.text))
            # The first tag is what makes this HTML, so it stays where it is.
            yield from gather([replace(first, kind="block"), *rest], write_html)
        elif elements.translating:
            yield from gather(read_inline(source, env), partial(write_markdown, env))
        else:
            yield source.raw(0, len(source.text))
    yield file.text[done:]
