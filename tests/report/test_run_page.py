import errno
import json
import shutil
import signal

import pytest
from helpers import PAIRS, TINY, messages, write_tsv
from hypothesis import given
from hypothesis import strategies as st

import hanyeong
from hanyeong.report import charts
from hanyeong.report.pages import model_card
from hanyeong.store.folder import ModelFolder
from hanyeong.training.log import MOST_POINTS, read_curve

SCRIPT = "<script>alert(1)</script>"
NAME = "<img src=x onerror=alert(2)>&amp;.tsv"


def test_the_report_is_written_at_the_start_at_each_validation_and_at_the_end(corpus, tmp_path):
    report, seen = tmp_path / "m/report.html", []

    def watch(event):
        first_step = getattr(event, "task", None) == "Training" and not seen
        if first_step or isinstance(event, hanyeong.Validation):
            seen.append(report.read_text(encoding="utf-8"))

    hanyeong.train(corpus, report.parent, steps=4, settings=TINY, progress=watch)
    states = ["not validated yet", "validated at step 2", "validated at step 4"]
    assert all(state in text for state, text in zip(states, seen, strict=True))
    assert "Finished: 4 steps" in report.read_text(encoding="utf-8")


def test_the_report_says_that_a_run_was_stopped_until_it_is_resumed(corpus, tmp_path):
    def interrupt(event):
        if isinstance(event, hanyeong.Validation):
            signal.raise_signal(signal.SIGINT)

    report = tmp_path / "m/report.html"
    with pytest.raises(KeyboardInterrupt):
        hanyeong.train(corpus, report.parent, steps=4, settings=TINY, progress=interrupt)
    assert "Stopped and saved at step 2." in report.read_text(encoding="utf-8")
    hanyeong.train(corpus, report.parent, steps=4, settings=TINY)
    assert "Stopped" not in report.read_text(encoding="utf-8")


def test_the_report_says_why_a_run_ended_early(corpus, tmp_path, monkeypatch):
    losses = iter([1.0, 2.0, 1.0, float("nan")])
    monkeypatch.setattr(
        "hanyeong.training.validation.Validator.validate", lambda _: (next(losses), 0.0, ())
    )
    settings = TINY | {"validations": 4, "patience": 1}
    hanyeong.train(corpus, tmp_path / "a", steps=4, settings=settings)
    assert "Stopping early" in (tmp_path / "a/report.html").read_text(encoding="utf-8")
    with pytest.raises(hanyeong.TrainingError):
        hanyeong.train(corpus, tmp_path / "b", steps=4, settings=settings)
    assert "so training stopped" in (tmp_path / "b/report.html").read_text(encoding="utf-8")


def test_a_report_that_cannot_be_written_warns_once_and_changes_nothing(
    corpus, tmp_path, monkeypatch
):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    options, events = {"steps": 4, "settings": TINY | {"dropout": 0.1}}, []
    folders = [hanyeong.train(corpus, tmp_path / "a", **options).folder]
    monkeypatch.setattr("hanyeong.report.pages.run_page", full)
    folders += [hanyeong.train(corpus, tmp_path / "b", progress=events.append, **options).folder]
    (warning,) = messages(events, "save-failed")
    assert "report.html: No space left" in warning
    assert len({(folder / "model.safetensors").read_bytes() for folder in folders}) == 1


def test_the_report_says_if_there_was_no_time_to_test(corpus, tmp_path):
    result = hanyeong.train(corpus, tmp_path / "m", time=0.001, settings=TINY)
    assert result.test is None
    assert "no time to test" in (result.folder / "report.html").read_text(encoding="utf-8")


def test_the_test_scores_are_evaluates_and_the_config_keeps_only_their_gist(trained):
    stored = json.loads((trained / "config.json").read_bytes())["run"]["result"]["test"]
    assert stored.keys() == {"bleu", "chrf", "pairs", "signatures", "overlap"}
    scores = hanyeong.evaluate(trained, trained / "data/test.tsv")
    assert stored["chrf"] == scores.chrf
    low, high = scores.intervals["chrf"]
    report = (trained / "report.html").read_text(encoding="utf-8")
    assert f"{low:.1f} to {high:.1f}" in report
    assert "only 16 test pairs" in report


def test_a_fine_tuned_report_has_the_scores_before(trained, corpus, tmp_path):
    base = shutil.copytree(trained, tmp_path / "a&b")
    folder = hanyeong.train(
        corpus, tmp_path / "m", base=base, test=trained / "data/test.tsv", steps=1
    ).folder
    text = (folder / "report.html").read_text(encoding="utf-8")
    assert "before fine-tuning" in text
    assert "from a&amp;b" in text


def test_the_model_card_gives_the_run_in_plain_markdown(trained):
    card = model_card(ModelFolder.read(trained)).decode()
    assert card.startswith("# Korean to English translator\n\nA Transformer trained with")
    assert "- Test, beam search on 16 pairs:\n  - chrF " in card
    assert "- `pairs.tsv`: 16 of 16 rows\n" in card and "| width | 64 |\n" in card
    assert card == (trained / "README.md").read_text(encoding="utf-8")
    assert not [ko for ko, _ in PAIRS if ko in card]


def test_a_long_log_is_thinned_but_keeps_its_end_and_its_validations(tmp_path):
    lines = [{"event": "train" if n % 1000 else "validation", "step": n} for n in range(5000)]
    path = tmp_path / "metrics.jsonl"
    path.write_text("".join(json.dumps(line) + "\n" for line in lines) + '{"event": "validation",')
    log = read_curve(tmp_path)
    steps = [line["step"] for line in log if line["event"] == "train"]
    assert MOST_POINTS / 2 < len(steps) <= MOST_POINTS
    assert (steps, steps[-1], len(log) - len(steps)) == (sorted(steps), 4999, 5)


@given(st.lists(st.tuples(st.integers(0, 10**9), st.just(0) | st.floats(1e-12, 1e12)), min_size=1))
def test_every_point_lies_in_the_frame(points):
    chart = charts.chart({"curve": [*points, (1, float("nan"))]})
    assert len(chart.series["curve"]) == len(points)
    for x, y in chart.series["curve"]:
        assert charts.LEFT <= x <= charts.RIGHT and charts.TOP <= y <= charts.BOTTOM
    assert 2 <= len(chart.y_ticks) <= 7


def test_a_histogram_loses_no_sentence():
    outline = charts.histogram([0, 1, 2, 3, 4], bars=2)
    assert outline == [(0, 0), (0, 3), (3, 3), (3, 0), (3, 0), (3, 7), (6, 7), (6, 0)]


def test_the_page_shows_the_run_and_users_text_stays_text(page, tmp_path):
    try:
        corpus = write_tsv(tmp_path / NAME, [*PAIRS, PAIRS[0], ("말 " * 200, "word " * 200)])
    except OSError:
        pytest.skip("this file system has no < in names")
    test = write_tsv(tmp_path / "test.tsv", [(f"태그 {SCRIPT}", f"A tag {SCRIPT}"), ("네", "Yes")])
    folder = hanyeong.train(corpus, tmp_path / "m", test=test, steps=40, settings=TINY).folder
    page.goto((folder / "report.html").as_uri())
    assert page.locator("script, img").count() == 0
    assert NAME in page.inner_text("#files")
    assert f"A tag {SCRIPT}" in page.inner_text("#best") + page.inner_text("#worst")
    assert page.inner_text("#dropped").split()[3:] == ["duplicate", "1"]
    count = page.locator(".tile", has_text="Training pairs").locator("b").inner_text()
    assert f"{count} pairs for training" in page.inner_text("body")
    assert f"{count} pairs for training" in (folder / "README.md").read_text(encoding="utf-8")
    assert "1 went over max_length" in page.inner_text("body")
    assert page.locator("svg[aria-label=chrF] circle").count() == TINY["validations"]
    assert page.locator("svg").count() == 6
    assert "feed_forward" in page.inner_text("#settings")

    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
