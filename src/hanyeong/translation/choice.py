"""From a part's hypotheses to its translation: prefer one that does as asked, and check it."""

from typing import NamedTuple

from hanyeong.config import Direction
from hanyeong.events import Notice
from hanyeong.text.endings import speech_level
from hanyeong.text.normalize import normalize
from hanyeong.text.tokenizer import Tokenizer
from hanyeong.translation.checks import check
from hanyeong.translation.parts import Part
from hanyeong.translation.results import Alternative, Hypothesis
from hanyeong.translation.slots import HOLE, misplaced, restore

_IN_PARTS = Notice("in-parts", "Too long for the model, so it was translated in parts.", True)
_AT_LIMIT = Notice("length-limit", "The translation ran into its length limit.", True)


class Choice(NamedTuple):
    ranked: list[Alternative]
    warnings: list[Notice]  # about the first
    obeys: bool  # it has every stand-in once, and no other speech level than was asked for


class _Candidate(NamedTuple):
    faults: tuple[int, bool, int]  # the gravest kind first
    translation: Alternative
    warnings: list[Notice]


def choose(
    part: Part,
    hypotheses: list[Hypothesis],
    tokenizer: Tokenizer,
    direction: Direction,
    style: str | None,
    n_best: int,
) -> Choice:
    """The likeliest hypothesis among those with the fewest faults, and its runners-up."""

    def judge(hypothesis: Hypothesis) -> _Candidate:
        output = tokenizer.decode(hypothesis.tokens)
        text, warnings = restore(output, part.stand_ins, part.template.fills, direction == "en-ko")
        slips = misplaced(output, part.stand_ins)
        for stand_in in part.stand_ins:  # the checks see neither literals nor terms
            output = output.replace(stand_in, HOLE)
        warnings += check(part.template.text, normalize(output), direction)
        warnings += [_AT_LIMIT] * (not hypothesis.ended)
        level = speech_level(text) if style else None
        if style and level and level != style:
            message = f"The translation is {level}, not {style}."
            warnings.append(Notice("style", message, True, {"found": level, "expected": style}))
        faults = slips, level != style, len(warnings)
        return _Candidate(faults, Alternative(text, hypothesis.score), warnings)

    candidates = [judge(hypotheses[0])]
    if n_best > 1 or any(candidates[0].faults):
        candidates += map(judge, hypotheses[1:])
        candidates.sort(key=lambda candidate: candidate.faults)  # equals keep their order
    ranked = [candidate.translation for candidate in candidates[:n_best]]
    (slips, _, _), _, warnings = candidates[0]
    obeys = not slips and all(warning.code != "style" for warning in warnings)
    return Choice(ranked, [_IN_PARTS] * part.cut + warnings, obeys)
