"""The account of a reading: every row is either kept or dropped for a reason."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from hanyeong.corpus.cleaning import Reason


@dataclass(eq=False)
class Tally:
    """The rows of one table, or of several."""

    name: str
    columns: str = ""  # which were chosen, in words
    kept: int = 0
    dropped: Counter[Reason] = field(default_factory=Counter)

    @property
    def rows(self) -> int:
        return self.kept + self.dropped.total()

    def reasons(self) -> str:
        return ", ".join(f"{count:,} {reason}" for reason, count in self.dropped.most_common())

    def counts(self) -> dict[str, Any]:
        dropped = {str(reason): count for reason, count in self.dropped.most_common()}
        return {"rows": self.rows, "kept": self.kept, "dropped": dropped}


def total(tallies: Iterable[Tally]) -> Tally:
    whole = Tally("Total")
    for tally in tallies:
        whole.kept += tally.kept
        whole.dropped.update(tally.dropped)
    return whole
