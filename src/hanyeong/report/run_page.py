"""report.html: a run's data, curves, settings and scores on one page."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from hanyeong.budget import Budget
from hanyeong.evaluation.assessment import Assessment
from hanyeong.evaluation.metrics import TITLES
from hanyeong.events import Sample
from hanyeong.report import charts
from hanyeong.report.pages import render
from hanyeong.store.folder import ModelFolder

EXAMPLES = 5  # of the best translations, and of the worst


def run_page(
    folder: ModelFolder,
    *,
    parameters: int,
    lengths: Mapping[str, Sequence[int]],  # by language: the sentences of 0, 1, 2... tokens
    log: Sequence[Mapping[str, Any]],  # lines of metrics.jsonl
    samples: Sequence[Sample] = (),
    test: Assessment | None = None,
) -> bytes:
    def curve(event: str, key: str) -> list[charts.Point]:
        return [(line["step"], line[key]) for line in log if line["event"] == event]

    validations = [line for line in log if line["event"] == "validation"]
    losses = {"training": curve("train", "loss"), "validation": curve("validation", "loss")}
    return render(
        "report.html",
        folder=folder,
        run=folder.run,
        budget=Budget(**folder.run["budget"]),
        settings=asdict(folder.architecture) | asdict(folder.settings),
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
        too_long=folder.run["corpus"]["train"] - sum(lengths[folder.languages[0]]),
        samples=samples,
        scores=test and test.scores,
        extremes=test and test.extremes(EXAMPLES),
        frame=charts,
        TITLES=TITLES,
    )
