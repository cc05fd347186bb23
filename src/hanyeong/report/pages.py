"""The documents that are made from `templates/`. In HTML, whatever a user wrote is escaped."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import jinja2

from hanyeong.budget import format_duration
from hanyeong.evaluation.assessment import FEW_PAIRS, Assessment
from hanyeong.evaluation.metrics import TITLES
from hanyeong.events import Sample
from hanyeong.report import charts
from hanyeong.report.explanation import Explanation
from hanyeong.report.fonts import web_font
from hanyeong.store.folder import ModelFolder
from hanyeong.store.record import FEWEST_TO_SCORE
from hanyeong.text.scripts import LANGUAGE_NAMES

EXAMPLES = 5  # of the best translations, and of the worst

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("hanyeong.report"),
    autoescape=jinja2.select_autoescape(),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"number": format, "duration": format_duration}
_TEMPLATES.globals |= {"LANGUAGE_NAMES": LANGUAGE_NAMES, "TITLES": TITLES, "frame": charts}
_TEMPLATES.globals |= {"FEWEST_TO_SCORE": FEWEST_TO_SCORE, "FEW_PAIRS": FEW_PAIRS}


def model_card(folder: ModelFolder) -> bytes:
    """README.md in a finished model folder. It holds no text of the corpus."""
    return _render("card.md", folder=folder, settings=_settings(folder))


def run_page(
    folder: ModelFolder,
    *,
    parameters: int,
    lengths: Mapping[str, Sequence[int]],  # by language: the sentences of 0, 1, 2... tokens
    log: Sequence[Mapping[str, Any]],  # lines of metrics.jsonl
    samples: Sequence[Sample] = (),
    test: Assessment | None = None,
    stopped: str = "",  # why training ended before its budget did
) -> bytes:
    """report.html: a run's data, curves, settings and scores on one page."""

    def curve(event: str, key: str) -> list[charts.Point]:
        return [(line["step"], line[key]) for line in log if line["event"] == event]

    validations = [line for line in log if line["event"] == "validation"]
    losses = {"training": curve("train", "loss"), "validation": curve("validation", "loss")}
    return _render(
        "report.html",
        folder=folder,
        settings=_settings(folder),
        parameters=parameters,
        last=validations[-1] if validations else None,
        best=max(validations, key=lambda line: (line["chrf"], -line["loss"]), default=None),
        curves={
            "Loss": charts.chart(losses),
            "chrF": charts.chart({"validation": curve("validation", "chrf")}),
            "Learning rate": charts.chart({"training": curve("train", "learning_rate")}),
            "Tokens a second": charts.chart({"training": curve("train", "tokens_per_second")}),
        },
        histograms={
            language: charts.chart({"bars": charts.histogram(counts)})
            for language, counts in lengths.items()
        },
        used_pairs=sum(lengths[folder.languages[0]]),
        samples=samples,
        stopped=stopped,
        scores=test.scores if test and test.scores.pairs >= FEWEST_TO_SCORE else None,
        extremes=test and test.extremes(EXAMPLES),
    )


def explanation_page(it: Explanation) -> bytes:
    """One HTML page that needs nothing else, not even a Korean font."""
    texts = [it.source, it.text, *(other.text for other in it.alternatives)]
    font = web_font("".join([*texts, *it.source_pieces, *it.target_pieces]))
    return _render("explanation.html", it=it, font=base64.b64encode(font).decode())


def _settings(folder: ModelFolder) -> dict[str, Any]:
    shape = asdict(folder.architecture)
    encoder = {f"encoder {key}": value for key, value in (shape.pop("pretrained") or {}).items()}
    return shape | encoder | asdict(folder.settings)


def _render(template: str, **values: Any) -> bytes:
    # A file's name may hold lone surrogates, which UTF-8 cannot spell.
    return _TEMPLATES.get_template(template).render(values).encode(errors="replace")
