"""The text of subtitles: a sentence is translated whole, and dealt out to its cues and lines.

First each cue is cut into pieces, at line breaks, at the ends of sentences, and at tags that are
not a pair around some words. Then the pieces of one sentence are joined. What stood between them
never reaches the model, and is written back between the words of the translation.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from hanyeong.documents.markup import Chunk, Inline, Paragraph, Source, Token, gather, merge
from hanyeong.text.endings import speech_level
from hanyeong.text.scripts import is_syllable
from hanyeong.text.sentences import split_sentences

MAX_PAUSE = 1.5  # seconds between two cues of one sentence
MAX_CUES = 8  # of one sentence; more means that the file does not mark where sentences end

_SPEAKER = r"(?:[-–—](?!\d)|>>|&gt;&gt;)"
_DASH = re.compile(rf"\s*{_SPEAKER}")
_CAPTION = re.compile(r"\s*+[(\[♪]([^()\[\]♪]++)[)\]♪]\s*")  # a sound, a sign or a song
_OPENS = re.compile(r"<(?!br|v\b|r[tp]\b)[a-z]|\{\\(?:[bius]1|1?c&H\w+&?)\}", re.IGNORECASE)
# An opening tag, and then its partner. ASS ends a colour by setting another, and anything by \r.
_CLOSES = re.compile(
    r"<([a-z]+)\b[^<>]*></\1\s*>|\{\\([bius])1\}\{\\\2[0]?\}|\{\\1?c&.*\{\\1?c(?:&H\w+&?)?\}"
    r"|\{.*\{\\r\}",
    re.IGNORECASE,
)
_OTHER_VOICE = re.compile(r"\t|</?(?:v|rt|rp)\b", re.IGNORECASE)
_ENDS = re.compile(r"[.!?:…。！？~♪)\]][\"'”’」』]*\Z")
# Korean subtitles seldom have full stops, so they go on only after a particle or a connective.
_GOES_ON = re.compile(
    r"(?:[,은는이가을를에의와과도만로고며면서게던때]"
    r"|[는은인한]데|니까|다가|[위대통]해|부터|까지|처럼|보다|한테)\Z"
)
_SPACE = re.compile(rf" (?!{_SPEAKER}|\d+\Z)")  # no line may pass for a speaker's, or a number
_COMMA_BONUS = 6  # characters by which a cut may miss its place, to come after punctuation


class Cue(NamedTuple):
    start: int  # of its text, in the file
    end: int
    shown: float  # seconds
    hidden: float
    track: str = ""  # its language, style or speaker


@dataclass(frozen=True)
class Syntax:
    tag: str  # a pattern, as is the next
    line_break: str
    decode: Callable[[str], str]
    encode: Callable[[str], str]

    @cached_property
    def markup(self) -> re.Pattern[str]:
        return re.compile(f"(?P<line_break>{self.line_break})|{self.tag}", re.I | re.S)

    def without_line_breaks(self, text: str) -> str:
        return self.markup.sub(lambda match: "" if match["line_break"] else match[0], text)


class _Piece(NamedTuple):
    paragraph: Paragraph
    cue: Cue
    before: str  # all of the file since the last piece
    inside: str  # the part of that which is in cues
    style: list[str]  # the tags at the start of its cue


def cue_chunks(source: Source, cues: list[Cue], syntax: Syntax) -> Iterator[Chunk]:
    pieces: list[_Piece] = []
    before: list[str] = []
    inside: list[str] = []
    done = 0
    for cue in cues:
        before.append(source.raw(done, cue.start))
        style, done = None, cue.end
        head = len(inside)
        for chunk in gather(_inlines(source, cue, syntax), lambda tokens, _: ""):
            if isinstance(chunk, str):
                before.append(chunk)
                inside.append(chunk)
                continue
            if style is None:
                style = [tag[0] for tag in syntax.markup.finditer("".join(inside[head:]))]
            pieces.append(_Piece(chunk, cue, "".join(before), "".join(inside), style))
            before, inside = [], []
    for sentence in _sentences(pieces, syntax):
        parts: list[Paragraph | Inline] = [sentence[0].paragraph]
        for last, piece in pairwise(sentence):
            space = " " if _is_apart(last, piece, syntax) else ""
            parts += [Inline("text", [piece.before], text=space), piece.paragraph]
        yield sentence[0].before
        yield merge(parts, partial(_write, syntax, sentence))
    yield from [*before, source.text[done:]]


def _inlines(source: Source, cue: Cue, syntax: Syntax) -> list[Inline]:
    """Each tag is a break, unless it turns out to be one of a pair."""
    inlines: list[Inline] = []
    opened: list[int] = []  # indices in `inlines`
    start, starts_line = cue.start, True
    for match in syntax.markup.finditer(source.text, cue.start, cue.end):
        text = source.raw(start, match.start())
        inlines += _text(source, start, match.start(), starts_line, syntax)
        starts_line = bool(match["line_break"]) or (starts_line and not text.strip())
        start = match.end()
        inline = source.inline("break", *match.span())
        if opened and _CLOSES.fullmatch(f"{inlines[opened[-1]].raw[0]}{match[0]}"):
            index = opened.pop()
            inlines[index] = replace(inlines[index], kind="open")
            inline = replace(inline, kind="close")
        elif _OPENS.match(match[0]):
            opened.append(len(inlines))
        inlines.append(inline)
    return [*inlines, *_text(source, start, cue.end, starts_line, syntax)]


def _text(
    source: Source, start: int, end: int, starts_line: bool, syntax: Syntax
) -> Iterator[Inline]:
    if starts_line and (dash := _DASH.match(source.text, start, end)):
        yield source.inline("break", start, start := dash.end())
    caption = _CAPTION.fullmatch(source.text, start, end)
    first, last = caption.span(1) if caption and starts_line else (start, end)
    if start < first:
        yield source.inline("break", start, first)
    for index, part in enumerate(split_sentences(source.raw(first, last))):
        if index % 2:
            yield source.inline("break", first, first + len(part))
        else:
            yield from source.words(first, first + len(part), syntax.decode)
        first += len(part)
    if last < end:
        yield source.inline("break", last, end)


def _sentences(pieces: list[_Piece], syntax: Syntax) -> Iterator[list[_Piece]]:
    runs: list[list[_Piece]] = []
    for piece in pieces:
        if runs and _continues(runs[-1][-1], piece, syntax):
            runs[-1].append(piece)
        else:
            runs.append([piece])
    for run in runs:
        by_cue, text = _by_cue(run), run[-1].paragraph.text
        has_end = _ENDS.search(text) or is_syllable(text[-1])
        yield from [run] if has_end and len(by_cue) <= MAX_CUES else by_cue


def _by_cue(pieces: list[_Piece]) -> list[list[_Piece]]:
    return [list(group) for _, group in groupby(pieces, lambda piece: piece.cue)]


def _is_apart(last: _Piece, piece: _Piece, syntax: Syntax) -> bool:
    """Whether they are two words. Karaoke has tags inside words."""
    only_tags = syntax.markup.sub(lambda match: match["line_break"] or "", piece.before) == ""
    return last.cue != piece.cue or not only_tags


def _continues(last: _Piece, piece: _Piece, syntax: Syntax) -> bool:
    """Whether `piece` goes on with the sentence of `last`."""
    if syntax.decode(syntax.markup.sub("", piece.inside)).strip():
        return False  # a speaker's dash, or a line with no letters
    if _OTHER_VOICE.search(piece.inside):
        return False
    if not _is_apart(last, piece, syntax):  # only tags are between them
        return True
    text, following = last.paragraph.text, piece.paragraph.text
    is_korean = is_syllable(text[-1])
    if text.endswith(".") and not text.endswith(".."):  # it may be that of Mr. or U.S.
        is_finished = len(text) in accumulate(map(len, split_sentences(f"{text} {following}")))
    else:
        is_finished = bool(_ENDS.search(text) or (is_korean and speech_level(text)))
    if last.cue == piece.cue:
        on_one_line = syntax.without_line_breaks(piece.inside) == piece.inside
        return not is_finished or (is_korean and on_one_line)
    return (
        not is_finished
        and bool(_GOES_ON.search(text) if is_korean else not text.isupper())
        and -0.1 < piece.cue.shown - last.cue.hidden <= MAX_PAUSE
        and (last.cue.track, last.style) == (piece.cue.track, piece.style)
    )


def _write(syntax: Syntax, pieces: list[_Piece], tokens: list[Token], _: str) -> str:
    """With too few words, a cue repeats the one before it, and a cue has fewer lines."""
    cues = _by_cue(pieces)
    words = _words(tokens, syntax)
    least = [len(cue) if len(words) >= len(pieces) else 1 for cue in cues]
    shares = _deal(words, [sum(map(_length, cue)) for cue in cues], least)
    written = []
    for index, cue in enumerate(cues):
        only_wrapped = not any(syntax.without_line_breaks(each.before) for each in cue[1:])
        lengths = [1 if only_wrapped else _length(piece) for piece in cue]
        lines = _deal(shares[min(index, len(shares) - 1)], lengths, [1] * len(cue))
        written += [cue[0].before if index else "", " ".join(word.text for word in lines[0])]
        for number, (last, piece) in enumerate(pairwise(cue), 1):
            if number >= len(lines):
                written.append(syntax.without_line_breaks(piece.before).strip(" "))
                continue
            space = "" if _is_apart(last, piece, syntax) else " "
            written += [space, piece.before, " ".join(word.text for word in lines[number])]
    return "".join(written)


def _length(piece: _Piece) -> int:
    return len(piece.paragraph.text) + 1


class _Word(NamedTuple):
    text: str  # as it is written. All that is inside a pair of tags is one word.
    seen: str


def _words(tokens: list[Token], syntax: Syntax) -> list[_Word]:
    words, depth = [_Word("", "")], 0
    for kind, text, _ in tokens:
        depth += (kind == "open") - (kind == "close")
        first, *rest = [text]
        if kind == "text":
            text = syntax.encode(text)
            first, *rest = [text] if depth else _SPACE.split(text)
        seen = first if kind == "text" else ""
        words[-1] = _Word(words[-1].text + first, words[-1].seen + seen)
        words += [_Word(word, word) for word in rest]
    return [word for word in words if word.text]


def _deal(words: list[_Word], lengths: list[int], least: list[int]) -> list[list[_Word]]:
    """The words in parts of about these proportions, each of so many words at least.

    If there are more parts than words, the last parts are left out.
    """
    ends = list(accumulate(len(word.seen) + 1 for word in words))
    lengths = lengths[: len(words)]
    total, needed, cuts = sum(lengths), sum(least[: len(words)]), [0]

    def miss(ideal: float, cut: int) -> float:
        after_comma = words[cut - 1].seen.endswith((",", ";", ":", ".", "?", "!"))
        return abs(ends[cut - 1] - ideal) - (_COMMA_BONUS if after_comma else 0)

    for length, fewest in zip(accumulate(lengths[:-1]), least, strict=False):
        needed -= fewest
        ideal = ends[-1] * length / total
        low, high = cuts[-1] + fewest, len(words) - needed
        near = min(max(bisect_left(ends, ideal) + 1, low), high)
        choices = range(max(near - 3, low), min(near + 3, high) + 1)
        cuts.append(min(choices, key=partial(miss, ideal)))
    return [words[start:end] for start, end in pairwise([*cuts, len(words)])]
