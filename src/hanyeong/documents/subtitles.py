"""SRT and WebVTT. Only the lines under a timing are text."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import partial
from html import escape, unescape
from itertools import pairwise

from hanyeong.documents.markup import Chunk, Inline, Kind, Source, Token, gather, section
from hanyeong.documents.protocol import Input, Section
from hanyeong.errors import CorpusError
from hanyeong.text.sentences import LINE_END

_TIMING = re.compile(r"\s*-?\d+:\d[\d:.,]*\s*--?>\s*-?\d+:\d")
_SPEAKER = (
    r"(?P<speaker>(?:^|(?<=[\r\n]))(?:<[^<>]*>|\{\\[^{}]*\})*[ \t]*(?:[-–—](?!\d)|>>|&gt;&gt;))"
)
# SRT has no escapes, and Korean puts titles in angle brackets, so only tags by name are tags.
_SRT_TAG = r"<(?P<slash>/?)(?P<tag>[bius]|font|br)(?:[\s/][^<>]*)?>|\{\\[^{}]*\}|\{[yY]:\w+\}"
_VTT_TAG = r"<(?P<slash>/?)(?P<tag>[a-z]*)[^<>]*>|\{\\[^{}]*\}"  # the last, if it was SRT once
_SRT, _VTT = (re.compile(f"{_SPEAKER}|{tag}", re.IGNORECASE) for tag in (_SRT_TAG, _VTT_TAG))
_SRT_LOOKALIKES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        r"-+>": "→",
        r"<([^<>]*)>": r"‹\1›",
        r"<(?! )": "‹",
        r"\{(?=\\|\w:|\Z)": "｛",
        r"\\(?=[Nnh])": "＼",
    }.items()
]
_SPACE = re.compile(r" (?![-–—]|>>|&gt;|\d+\Z)")  # no line may pass for a speaker's, or a number


def read_srt(file: Input) -> Iterator[Section]:
    source = Source(file.read_text())
    lines = _lines(source)
    timings = [index for index, (_, line) in enumerate(lines) if _TIMING.match(line)]
    if source.text.strip() and not timings:
        raise CorpusError(
            f"{file.name}: no line is a timing such as 00:00:01,000 --> 00:00:02,500, "
            "so this is not SRT. Convert it, or give --format text."
        )
    cues = []
    for timing, following in pairwise([*timings, len(lines)]):
        filled = [index for index in range(timing + 1, following) if lines[index][1].strip()]
        if filled and following < len(lines) and lines[filled[-1]][1].strip("\ufeff \t").isdigit():
            filled.pop()  # the next cue's number
        cues.append([lines[index] for index in filled])
    yield section(_chunks(source, cues, _SRT, str, _escape_srt))


def read_vtt(file: Input) -> Iterator[Section]:
    source = Source(file.read_text())
    cues: list[list[tuple[int, str]]] = []
    in_cue = False
    for start, line in _lines(source):
        if not line:
            in_cue = False
        elif _TIMING.match(line):
            cues.append([])
            in_cue = True
        elif in_cue and line.strip():
            cues[-1].append((start, line))
    if not cues and source.text.strip() and not source.text.lstrip().startswith("WEBVTT"):
        raise CorpusError(
            f"{file.name}: there is no WEBVTT line and no timing, so this is not WebVTT. "
            "Convert it, or give --format text."
        )
    yield section(_chunks(source, cues, _VTT, unescape, _escape_vtt))


def _lines(source: Source) -> list[tuple[int, str]]:
    return list(zip(source.line_starts, LINE_END.split(source.text)[::2], strict=True))


def _chunks(
    source: Source,
    cues: list[list[tuple[int, str]]],
    markup: re.Pattern[str],
    decode: Callable[[str], str],
    encode: Callable[[str], str],
) -> Iterator[Chunk]:
    done = 0
    for lines in filter(None, cues):
        start, end = lines[0][0], lines[-1][0] + len(lines[-1][1])
        yield source.raw(done, start)
        yield from gather(_inlines(source, start, end, markup, decode), partial(_write, encode))
        done = end
    yield source.text[done:]


def _inlines(
    source: Source, start: int, end: int, markup: re.Pattern[str], decode: Callable[[str], str]
) -> Iterator[Inline]:
    for match in markup.finditer(source.text, start, end):
        yield from source.words(start, match.start(), decode)
        tag = (match["tag"] or "").lower()
        kind: Kind = "close" if match["slash"] else "open"
        if match["speaker"] or tag in ("v", "rt"):
            kind = "border"
        elif tag in ("", "br"):
            kind = "break" if tag else "marker"
        yield source.inline(kind, *match.span(), tag)
        start = match.end()
    yield from source.words(start, end, decode)


def _escape_vtt(text: str) -> str:
    return escape(text, quote=False).replace("{\\", "{&#92;")


def _escape_srt(text: str) -> str:
    for pattern, replacement in _SRT_LOOKALIKES:
        text = pattern.sub(replacement, text)
    return text


def _write(encode: Callable[[str], str], tokens: list[Token], before: str) -> str:
    """The cue in as many lines as it had, of about equal length, if it has the words for that."""
    written: list[str] = []
    spaces: list[tuple[int, int]] = []  # where each is in the text that is seen, and in `written`
    seen = 0
    for kind, text, _ in tokens:
        if kind == "text":
            text = encode(text)
            spaces += [(seen + m.start(), len(written) + m.start()) for m in _SPACE.finditer(text)]
            seen += len(text)
        written += text
    ends = re.findall(r"(\r\n?|\n)\s*", before)[: len(spaces)]
    low = 0
    for count, line_end in enumerate(ends, 1):
        ideal, high = seen * count / (len(ends) + 1), len(spaces) - (len(ends) - count)
        after = bisect_left(spaces, (ideal, 0), low, high - 1)
        low = min(max(low, after - 1), after, key=lambda index: abs(spaces[index][0] - ideal))
        written[spaces[low][1]] = line_end
        low += 1
    return "".join(written)
