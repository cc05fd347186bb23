"""Finding the cues of SRT, WebVTT, SMI and ASS files. cues.py translates them.

pysubs2 does not serve: it cannot write SMI, and it respells the files that it does write.
"""

import re
from collections.abc import Callable, Iterator
from html import escape, unescape
from itertools import pairwise

from hanyeong.documents.cues import Cue, Syntax, cue_chunks
from hanyeong.documents.joining import section
from hanyeong.documents.markup import Source
from hanyeong.documents.protocol import Input, Section
from hanyeong.errors import CorpusError
from hanyeong.text.sentences import LINE_END


def _lookalikes(replacements: dict[str, str]) -> Callable[[str], str]:
    """Where a format has no escapes, what would be markup is written with similar characters."""

    def replace(text: str) -> str:
        for pattern, replacement in replacements.items():
            text = re.sub(pattern, replacement, text)
        return text

    return replace


def _escape(text: str) -> str:
    return escape(text, quote=False).replace("{\\", "{&#92;")


_NEW_LINE = r"\r\n?|\n|<br\s*/?>"
_OVERRIDE = r"\{\\[^{}]*\}"  # of ASS, which players also take in other formats
# SRT has no escapes, and Korean puts titles in angle brackets, so only tags by name are tags.
_SRT = Syntax(
    rf"</?(?:[bius]|font)(?:\s[^<>]*)?>|{_OVERRIDE}|\{{y:\w+\}}",
    _NEW_LINE,
    str,
    _lookalikes(
        {
            r"-+>": "→",
            r"<([^<>]*)>": r"‹\1›",
            r"<(?! )": "‹",
            r"\{(?=\\|\w:|\Z)": "｛",
            r"\\(?=[Nnh])": "＼",
        }
    ),
)
_VTT = Syntax(rf"<[^<>]*>|{_OVERRIDE}", _NEW_LINE, unescape, _escape)
_SMI = Syntax(r"<!--.*?(?:-->|\Z)|</?[a-z][^<>]*>", r"</?br\s*/?>", unescape, _escape)
_ASS = Syntax(
    r"\{[^{}]*\}",
    r"\\[Nn]",
    lambda text: text.replace(r"\h", " "),
    _lookalikes({r"\{": "｛", r"\}": "｝", r"\\(?=[Nnh ]|\Z)": "＼"}),
)

_TIMING = re.compile(r"\s*(-?\d+:\d[\d:.,]*)\s*--?>\s*(-?\d+:\d[\d:.,]*)")
_SMI_PART = re.compile(r"<!--.*?(?:-->|\Z)|<(/?(?:sync|p|body|sami))\b([^<>]*)>|\Z", re.I | re.S)
_ASS_FIELDS = "layer, start, end, style, name, marginl, marginr, marginv, effect, text"
_DRAWING = re.compile(r"\\p[1-9]")


def read_srt(file: Input) -> Iterator[Section]:
    source = Source(file.read_text())
    lines = _lines(source)
    timings = [index for index, (_, line) in enumerate(lines) if _TIMING.match(line)]
    if source.text.strip() and not timings:
        raise _not_this(file, "SRT", "no line is a timing such as 00:00:01,000 --> 00:00:02,500")
    cues = []
    for timing, following in pairwise([*timings, len(lines)]):
        filled = [line for line in lines[timing:following] if line[1].strip()]
        if following < len(lines) and filled[-1][1].strip("\ufeff \t").isdigit():
            filled.pop()  # the next cue's number
        cues += _timed(filled)
    yield section(cue_chunks(source, cues, _SRT))


def read_vtt(file: Input) -> Iterator[Section]:
    source = Source(file.read_text())
    blocks: list[list[tuple[int, str]]] = []
    in_cue = False
    for start, line in _lines(source):
        if _TIMING.match(line):
            blocks.append([(start, line)])
            in_cue = True
        elif not line:
            in_cue = False
        elif in_cue and line.strip():
            blocks[-1].append((start, line))
    if not blocks and source.text.strip() and not source.text.lstrip().startswith("WEBVTT"):
        raise _not_this(file, "WebVTT", "there is no WEBVTT line and no timing")
    yield section(cue_chunks(source, [cue for block in blocks for cue in _timed(block)], _VTT))


def read_smi(file: Input) -> Iterator[Section]:
    source = Source(file.read_text())
    parts = [part for part in _SMI_PART.finditer(source.text) if not part[0].startswith("<!")]
    times = [_start_time(part[2]) for part in parts if (part[1] or "").lower() == "sync"]
    if source.text.strip() and not times:
        raise _not_this(file, "SMI", "it has no timing such as <SYNC Start=1000>")
    cues, count = [], 0
    for part, following in pairwise(parts):
        tag, text = part[1].lower(), source.raw(part.end(), following.start())
        count += tag == "sync"
        if count and tag in ("sync", "p") and unescape(text).strip():
            shown, hidden = times[count - 1], times[min(count, len(times) - 1)]
            track = part[2].lower() if tag == "p" else ""
            cues.append(Cue(part.end(), following.start(), shown, hidden, track))
    yield section(cue_chunks(source, cues, _SMI))


def read_ass(file: Input) -> Iterator[Section]:
    source = Source(file.read_text())
    if source.text.strip() and "[events]" not in source.text.lower():
        raise _not_this(file, "ASS", "it has no [Events] section with timings")
    cues, names = [], _ASS_FIELDS.split(", ")
    for start, line in _lines(source):
        kind, _, rest = line.partition(":")
        if kind.strip().lower() == "format" and rest.strip().lower().endswith("text"):
            names = [name.strip() for name in rest.lower().split(",")]
        elif kind.strip().lower() == "dialogue":
            fields = dict(zip(names, rest.split(",", len(names) - 1), strict=False))
            if (text := fields.get("text")) and not _DRAWING.search(text):
                shown, hidden = (_seconds(fields.get(name, "")) for name in ("start", "end"))
                track = f"{fields.get('style')},{fields.get('name')}"
                end = start + len(line)
                cues.append(Cue(end - len(text), end, shown, hidden, track))
    yield section(cue_chunks(source, cues, _ASS))


def _not_this(file: Input, format: str, reason: str) -> CorpusError:
    return CorpusError(
        f"{file.name}: {reason}, so this is not {format}. Convert it, or give --format text."
    )


def _lines(source: Source) -> list[tuple[int, str]]:
    return list(zip(source.line_starts, LINE_END.split(source.text)[::2], strict=True))


def _timed(lines: list[tuple[int, str]]) -> list[Cue]:
    """The cue of a timing and the lines under it, if there are any."""
    if len(lines) < 2 or not (timing := _TIMING.match(lines[0][1])):
        return []
    end = lines[-1][0] + len(lines[-1][1])
    return [Cue(lines[1][0], end, _seconds(timing[1]), _seconds(timing[2]))]


def _seconds(time: str) -> float:
    """Of a time such as 01:02:03,500 or 02:03.5."""
    parts = re.findall(r"\d+(?:\.\d+)?", time.replace(",", "."))[:3]
    return sum(float(part) * 60.0**index for index, part in enumerate(reversed(parts)))


def _start_time(attributes: str) -> float:
    match = re.search(r"start\W*(\d+)", attributes, re.IGNORECASE)
    return float(match[1]) / 1000 if match else 0.0
