import re
from pathlib import Path

import pytest

from hanyeong import SettingsError
from hanyeong.budget import Budget, format_duration, parse_duration
from hanyeong.config import KEYS, requested_settings


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90s", 90), ("10m", 600), ("1h30m", 5400), ("1.5 Hours", 5400), ("2d", 172800)],
)
def test_durations(text, seconds):
    assert parse_duration(text) == parse_duration(format_duration(seconds)) == seconds


@pytest.mark.parametrize(
    "given",
    [
        ("10", None, None),
        ("soon", None, None),
        ("0s", None, None),
        (None, 0, None),
        ("1m", None, 5),
    ],
)
def test_unclear_budgets_are_refused(given):
    with pytest.raises(SettingsError, match="time"):
        Budget.parse(*given)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_overrides_beat_the_file_which_beats_the_preset(tmp_path, encoding):
    file = tmp_path / "settings.toml"
    file.write_text("# 설정\r\nwidth = 256\r\nheads = 2\r\n", encoding=encoding, newline="")
    fixed = requested_settings("classic", file, {"heads": "4", "bias": "False"})
    assert [fixed[key] for key in ("feed_forward", "width", "heads", "bias")] == [
        2048,
        256,
        4,
        False,
    ]


@pytest.mark.parametrize(
    ("key", "value", "hint"),
    [
        ("widht", 3, "Did you mean width"),
        ("width", "1.5", "a whole number"),
        ("width", True, "a whole number"),
        ("dropout", 1, "below 1"),
        ("learning_rate", "nan", "above 0"),
        ("norm", "mid", "pre or post"),
        ("seed", -1, "0 or more"),
    ],
)
def test_bad_settings_are_explained(key, value, hint):
    with pytest.raises(SettingsError, match=hint):
        requested_settings("auto", None, {key: value})


def test_the_docs_list_every_setting():
    page = (Path(__file__).parents[1] / "docs/settings.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE)) >= set(KEYS)
