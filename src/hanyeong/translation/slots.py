"""Keeping literals and glossary terms from the model, and putting them back in its output.

A sentence becomes a template with holes, and what fills each. The model sees a stand-in in each
hole: a slot token if it was trained with them, else a name such as X1, which most models copy.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, islice
from typing import NamedTuple, Self

from hanyeong.events import Notice
from hanyeong.text.agreement import Context, with_article, with_number
from hanyeong.text.literals import FORMATTING, Finder, find_literals
from hanyeong.text.marks import MARK, SLOTS
from hanyeong.text.normalize import normalize
from hanyeong.text.particles import agree
from hanyeong.text.scripts import PRIVATE_USE
from hanyeong.text.sentences import cut_to_fit
from hanyeong.translation.glossary import Glossary

HOLE = "\ufffc"  # Unicode's object replacement character
_HOLES = re.compile(HOLE)
_CONTEXT = 40  # characters on each side of a term, which show its number
_FINAL_PUNCTUATION = ".?!…"
_FAULTS = {
    "missing": "The model left out {}, so it was put at the end.",
    "repeated": "The model repeated {}.",
}


class Fill(NamedTuple):
    text: str
    kind: str  # literal or term
    source: str = ""  # what a term translates
    context: Context = Context("", "")  # of a term, in the source


@dataclass(frozen=True)
class Template:
    text: str
    fills: tuple[Fill, ...] = ()

    @classmethod
    def of(cls, sentence: str, glossary: Glossary | None) -> Self:
        spans = find_literals(sentence)
        if not (spans or glossary or HOLE in sentence):
            return cls(normalize(sentence))
        template = cls(sentence, (Fill(HOLE, "literal"),) * sentence.count(HOLE))
        template = template._with_holes([(a, b, Fill(sentence[a:b], "literal")) for a, b in spans])
        template = cls(normalize(template.text), template.fills)
        terms = glossary.find(template.text) if glossary else []
        return template._with_holes([(a, b, Fill(term, "term")) for a, b, term in terms])

    def hide_identifiers(self, find_identifiers: Finder) -> Self:
        """With holes for identifiers too, as far as the slots go."""
        spans = find_identifiers(self.text)[: max(len(SLOTS) - len(self.fills), 0)]
        return self._with_holes([(a, b, Fill(self.text[a:b], "literal")) for a, b in spans])

    def cut(self, fits: Callable[[str], bool]) -> Iterator["Template"]:
        """Parts that fit the model, and its number of slots."""
        fills = iter(self.fills)
        for part in cut_to_fit(self.text, lambda t: t.count(HOLE) <= len(SLOTS) and fits(t)):
            yield Template(part, tuple(islice(fills, part.count(HOLE))))

    def filled(self, texts: tuple[str, ...] | None = None) -> str:
        """With `texts` in the holes, or else the fills."""
        given = iter((fill.text for fill in self.fills) if texts is None else texts)
        return _HOLES.sub(lambda _: next(given), self.text)

    def source(self) -> str:
        """The sentence as it was given."""
        return self.filled(tuple(fill.source or fill.text for fill in self.fills))

    def stand_ins(self, has_slots: bool) -> tuple[str, ...]:
        if has_slots or not self.fills:
            return tuple(SLOTS[: len(self.fills)])
        unused = (name for n in count(1) if (name := f"X{n}") not in self.text)
        return tuple(islice(unused, len(self.fills)))

    def _with_holes(self, spans: list[tuple[int, int, Fill]]) -> Self:
        """With a hole in place of each span, and its fill in order among the older ones."""
        if not spans:
            return self
        older, pieces, fills, place = iter(self.fills), [], list[Fill](), 0
        for start, end, fill in spans:
            pieces.append(self.text[place:start])
            fills += islice(older, pieces[-1].count(HOLE))
            inside = tuple(islice(older, self.text.count(HOLE, start, end)))
            if fill.kind == "term":
                source = Template(self.text[start:end], inside).source()
                before = self.text[max(start - _CONTEXT, 0) : start]
                context = Context(before, self.text[end : end + _CONTEXT])
                fill = fill._replace(source=source, context=context)
            fills.append(fill)
            place = end
        return type(self)(HOLE.join([*pieces, self.text[place:]]), (*fills, *older))


def misplaced(output: str, stand_ins: tuple[str, ...]) -> int:
    """How many stand-ins are missing or repeated, and how many marks are invented."""
    found = [match[0] for match in _find(output, stand_ins)]
    return len(found) + len(stand_ins) - 2 * len(set(found) & set(stand_ins))


def restore(
    output: str, stand_ins: tuple[str, ...], fills: tuple[Fill, ...], korean: bool
) -> tuple[str, list[Notice]]:
    """Each fill exactly once: in its stand-in's place, or else at the end, with a warning."""
    waiting, placed, repeated = dict(zip(stand_ins, fills, strict=True)), [], []
    output, texts, place = output.replace(HOLE, ""), [""], 0
    for match in _find(output, stand_ins):
        texts[-1] += output[place : match.start()]
        place = match.end()
        if match[0] in waiting:
            placed.append(waiting.pop(match[0]))
            texts.append("")
        elif match[0] in stand_ins:
            repeated.append(fills[stand_ins.index(match[0])])
    texts[-1] += output[place:]
    text = normalize(HOLE.join(texts))
    if waiting:
        body = text.rstrip(_FINAL_PUNCTUATION)
        text = f"{body}{f' {HOLE}' * len(waiting)}{text[len(body) :]}".lstrip()

    ordered = _with_codes_in_order([*placed, *waiting.values()], fills)
    result = _fill_korean(text, ordered) if korean else _fill_english(text, ordered)
    return result, [
        _warning(fill, fault)
        for fault, which in (("missing", waiting.values()), ("repeated", repeated))
        for fill in dict.fromkeys(which)
    ]


def _fill_korean(text: str, fills: list[Fill]) -> str:
    """The particle after each fill is made to agree."""
    result, *rest = text.split(HOLE)
    for fill, following in zip(fills, rest, strict=True):
        result += fill.text + agree(fill.text, following)
    return result


def _fill_english(text: str, fills: list[Fill]) -> str:
    """A term takes its number, and the a or an before each fill is made to agree."""
    done, rest, forms = "", text, []
    for fill in fills:
        gap, _, rest = rest.partition(HOLE)
        form, done = fill.text, done + gap
        if fill.kind == "term":
            form, (done, rest) = with_number(form, fill.context, Context(done, rest))
        done = with_article(done, form) + HOLE
        forms.append(form)
    return Template(done + rest).filled(tuple(forms))


def _warning(fill: Fill, fault: str) -> Notice:
    text = re.sub(f"[{PRIVATE_USE}]", "<markup>", fill.text)  # a document's tag would be invisible
    return Notice(fill.kind, _FAULTS[fault].format(text), True, {"text": text, "fault": fault})


def _with_codes_in_order(placed: list[Fill], fills: tuple[Fill, ...]) -> list[Fill]:
    """A model may put </b> before <b>. Formatting codes keep their order, or move as pairs."""
    before, after = ([f for f in each if FORMATTING.match(f.text)] for each in (fills, placed))
    pairs, moved = (sorted(zip(c[::2], c[1::2], strict=False)) for c in (before, after))
    if pairs == moved and all(end.text.startswith(("</", "[/", "[-")) for _, end in pairs):
        return placed
    codes = iter(before)
    return [next(codes) if fill in before else fill for fill in placed]


def _find(output: str, stand_ins: tuple[str, ...]) -> list[re.Match[str]]:
    """Every mark, and each name even where it touches a word, as in X1fileX2."""
    names = sorted(set(stand_ins) - set(SLOTS), key=len, reverse=True)
    return list(re.finditer("|".join([MARK.pattern, *names]), output))
