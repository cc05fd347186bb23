"""What a caller may choose about a translation. Every command and function shares these."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypedDict

from hanyeong.corpus import Sources
from hanyeong.errors import SettingsError
from hanyeong.text.endings import LEVELS
from hanyeong.translation.glossary import Glossary
from hanyeong.translation.memory import Memory

Terms = Sources | Mapping[str, str] | Glossary  # a corpus, or target terms by source term


@dataclass(frozen=True, kw_only=True)
class DecodeOptions:
    beam: int = 4  # it widens to `n_best` if it has to
    n_best: int = 1
    length_penalty: float | None = None  # None takes the model's own
    batch_size: int = 64
    glossary: Terms | None = None
    memory: Sources | Memory | None = None  # corpora of approved translations; a later one wins
    style: str | None = None

    def __post_init__(self) -> None:
        for name in ("beam", "n_best", "batch_size"):
            if (value := getattr(self, name)) < 1:
                raise SettingsError(f"{name} must be 1 or more, not {value}.")
        if (penalty := self.length_penalty) and not -10 <= penalty <= 10:
            raise SettingsError(f"length_penalty must be from -10 to 10, not {penalty}.")
        if self.style not in (*LEVELS, None):
            raise SettingsError(f"There is no style {self.style!r}. Choose {', '.join(LEVELS)}.")

    @property
    def opened_memory(self) -> Memory | None:
        """The memory, once `Translator.prepare` has opened it."""
        return self.memory if isinstance(self.memory, Memory) else None


class DecodeKeywords(TypedDict, total=False):
    """The options as keyword arguments, for type checkers. Only `translate` takes `n_best`."""

    beam: int
    length_penalty: float | None
    batch_size: int
    glossary: Terms | None
    memory: Sources | Memory | None
    style: str | None
