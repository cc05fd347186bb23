"""BLEU and chrF, by sacreBLEU, on text as people read it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

# sacreBLEU is imported where it is used: it takes longer to load than all of --help.


@dataclass(frozen=True)
class Scores:
    bleu: float
    chrf: float
    pairs: int
    signatures: Mapping[str, str]  # two scores are comparable only if these are equal
    overlap: int | None = None  # pairs with a sentence that was trained on, if that is known

    def __str__(self) -> str:
        return f"chrF {self.chrf:.1f}, BLEU {self.bleu:.1f} on {self.pairs:,} pairs"


def score(translations: Sequence[str], references: Sequence[str], language: str) -> Scores:
    from sacrebleu import BLEU, CHRF

    # The language picks BLEU's tokenizer. Korean needs morphemes: 학교에 and 학교로 share a word.
    metrics = {"bleu": BLEU(trg_lang=language, force=True), "chrf": CHRF()}
    values = {n: m.corpus_score(translations, [references]).score for n, m in metrics.items()}
    signatures = {name: str(metric.get_signature()) for name, metric in metrics.items()}
    return Scores(values["bleu"], values["chrf"], len(references), signatures)


def chrf(translations: Sequence[str], references: Sequence[str]) -> float:
    from sacrebleu import CHRF

    return float(CHRF().corpus_score(translations, [references]).score)
