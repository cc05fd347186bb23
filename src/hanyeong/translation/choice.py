"""From a sentence's hypotheses to its translation: check each, and prefer the least faulty."""

from typing import NamedTuple

from hanyeong.config import Direction
from hanyeong.events import Notice
from hanyeong.text.endings import speech_level
from hanyeong.text.normalize import normalize
from hanyeong.text.tokenizer import Tokenizer
from hanyeong.translation.checks import check, stutters
from hanyeong.translation.confidence import Features
from hanyeong.translation.options import DecodeOptions
from hanyeong.translation.results import Alternative, Hypothesis
from hanyeong.translation.sentences import Sentence
from hanyeong.translation.slots import HOLE, misplaced, restore

_IN_PARTS = Notice("in-parts", "Too long for the model, so it was translated in parts.", True)
_AT_LIMIT = Notice("length-limit", "The translation ran into its length limit.", True)
_UNKNOWN = Notice("unknown-character", "The model's subwords lack a character of this text.", True)
_BROKEN = Notice("broken-character", "The model wrote bytes that make no character (\ufffd).", True)


class Faults(NamedTuple):
    """What is wrong with a hypothesis, the worst kind first."""

    broken_bytes: bool
    slot_errors: int
    other_style: bool
    warnings: int
    stutters: bool


class Choice(NamedTuple):
    ranked: list[Alternative]
    hypothesis: Hypothesis  # the first one's, like all that follows
    is_broken: bool
    as_asked: bool  # it has every stand-in once, and no other speech level than was asked for
    features: Features | None = None
    confidence: float = 0.0

    def is_better(self, other: "Choice") -> bool:
        return (self.is_broken, not self.as_asked) < (other.is_broken, not other.as_asked)


class _Candidate(NamedTuple):
    faults: Faults
    translation: Alternative
    hypothesis: Hypothesis


def choose(
    sentence: Sentence,
    hypotheses: list[Hypothesis],
    tokenizer: Tokenizer,
    direction: Direction,
    options: DecodeOptions,
    has_unknown: bool,
) -> Choice:
    """The likeliest hypothesis among those with the fewest faults, and its runners-up."""
    template, stand_ins, style = sentence.template, sentence.stand_ins, sentence.style
    before, after = [_IN_PARTS] if sentence.is_cut else [], []  # the warnings that all share
    if options.style != style:
        lack = f"This model was not trained on enough {options.style} sentences"
        after.append(Notice("style", f"{lack} to honour that style.", warning=True))
    if has_unknown:
        after.append(_UNKNOWN)

    def judge(hypothesis: Hypothesis) -> _Candidate:
        output = tokenizer.decode(hypothesis.tokens)
        text, warnings = restore(output, stand_ins, template.fills, direction == "en-ko")
        slot_errors = misplaced(output, stand_ins)
        for stand_in in stand_ins:  # the checks see neither literals nor terms
            output = output.replace(stand_in, HOLE)
        warnings += check(template.text, normalize(output), direction)
        if is_broken := "\ufffd" in output and "\ufffd" not in template.text:
            warnings.append(_BROKEN)
        if not hypothesis.ended:
            warnings.append(_AT_LIMIT)
        level = speech_level(text) if style else None
        if style and level and level != style:
            message = f"The translation is {level}, not {style}."
            warnings.append(Notice("style", message, True, {"found": level, "expected": style}))
        stutter = stutters(template.text, output)
        faults = Faults(is_broken, slot_errors, level != style, len(warnings), stutter)
        translation = Alternative(text, hypothesis.score, (*before, *warnings, *after))
        return _Candidate(faults, translation, hypothesis)

    candidates = []
    for candidate in map(judge, hypotheses):
        candidates.append(candidate)
        if options.n_best == 1 and not any(candidate.faults):  # most often the likeliest
            break
    candidates.sort(key=lambda candidate: candidate.faults)  # equals keep their order
    faults, first, hypothesis = candidates[0]
    as_asked = not faults.slot_errors and all(
        "found" not in w.fields for w in first.warnings if w.code == "style"
    )
    ranked = [each.translation for each in candidates[: options.n_best]]
    return Choice(ranked, hypothesis, faults.broken_bytes, as_asked)
