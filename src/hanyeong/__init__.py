"""Train, score and run your own Korean-English translator.

The names in `__all__` are public, here and in `hanyeong.model` and `hanyeong.server`. The rest is
internal.
"""

from hanyeong.corpus import Pair, read_corpus
from hanyeong.errors import CorpusError, HanyeongError, ModelError, SettingsError, TrainingError
from hanyeong.evaluation.metrics import Scores
from hanyeong.events import Notice, Progress, Validation
from hanyeong.translation.results import Translation
from hanyeong.translation.translator import Translator
from hanyeong.workflows.evaluate import evaluate
from hanyeong.workflows.export import export
from hanyeong.workflows.synthesize import SynthesisResult, synthesize
from hanyeong.workflows.train import TrainResult, train
from hanyeong.workflows.translate import translate_file

__all__ = [
    "CorpusError",
    "HanyeongError",
    "ModelError",
    "Notice",
    "Pair",
    "Progress",
    "Scores",
    "SettingsError",
    "SynthesisResult",
    "TrainResult",
    "TrainingError",
    "Translation",
    "Translator",
    "Validation",
    "evaluate",
    "export",
    "read_corpus",
    "synthesize",
    "train",
    "translate_file",
]
