"""Tokens that speak to the model, not to people: slots and speech-level tags.

Each is one of Unicode's noncharacters, which are set aside for a program's internal use.
`normalize` removes them from users' text, so only hanyeong can put one before the model.
"""

import re

SLOTS = "".join(map(chr, range(0xFDD0, 0xFDD8)))  # each stands for a span that is to be copied
TAGS = {"formal": "\ufde0", "polite": "\ufde1", "casual": "\ufde2", "plain": "\ufde3"}
MARKS = [*SLOTS, *TAGS.values()]
MARK = re.compile("[\ufdd0-\ufdef]")

_NAMES = {slot: f"slot {n}" for n, slot in enumerate(SLOTS, 1)} | {t: s for s, t in TAGS.items()}


def label(text: str) -> str:
    """`text` with its marks spelled out, such as [slot 1] and [polite]."""
    return MARK.sub(lambda mark: f"[{_NAMES.get(mark[0], 'mark')}]", text)
