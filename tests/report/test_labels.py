import io
import unicodedata
import warnings

import matplotlib
import pytest
from fontTools.ttLib import TTFont
from helpers import PAIRS
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

from hanyeong.report.explanation import readable
from hanyeong.report.fonts import drawable, use_hangul_font, web_font
from hanyeong.text.marks import SLOTS, TAGS
from hanyeong.text.tokenizer import EOS, SOS, Tokenizer

TOKENIZER = Tokenizer.learn([ko for ko, _ in PAIRS], size=400, min_frequency=1)
VOCABULARY = TOKENIZER.vocabulary()


def labels(text):
    return readable(TOKENIZER.encode(text), VOCABULARY)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("뷁", ("뷁 1/3", "뷁 2/3", "뷁 3/3")),
        ("Z🍕", ("Z", "🍕 1/4", "🍕 2/4", "🍕 3/4", "🍕 4/4")),
        ("\ue000", ("U+E000 1/3", "U+E000 2/3", "U+E000 3/3")),
        (SLOTS[0] + TAGS["polite"], ("[slot 1]", "[polite]")),
    ],
)
def test_bytes_and_marks_get_readable_labels(text, expected):
    assert labels(text) == ("▁", *expected)


def test_a_character_left_unfinished_spoils_no_other():
    ids = TOKENIZER.encode("뷁")[1:]
    found = readable([SOS, ids[0], *ids, EOS], VOCABULARY)
    assert found == ("[SOS]", "[stray byte]", "뷁 1/3", "뷁 2/3", "뷁 3/3", "[EOS]")


@given(st.lists(st.integers(0, len(VOCABULARY) - 1)))
def test_any_output_has_a_printable_label_for_each_token(ids):
    found = readable(ids, VOCABULARY)
    assert len(found) == len(ids)
    assert all(label and label.isprintable() and "<0x" not in label for label in found)


def test_matplotlib_draws_hangul_and_names_what_it_cannot(caplog):
    def draw(text):
        figure = Figure(figsize=(1, 1))
        figure.text(0, 0, text)
        figure.text(0, 0, text, weight="bold")
        figure.savefig(io.BytesIO())

    assert drawable("▁뷁 ㅋ 🍕") == "▁뷁 ㅋ <slice of pizza>"
    with matplotlib.rc_context():
        use_hangul_font()
        with pytest.warns(UserWarning, match="missing from"):
            draw("🍕")
        with warnings.catch_warnings(action="error"):
            draw(drawable("▁뷁 ㅋ −1 🍕 漢 ไทย"))
    assert not [record for record in caplog.records if "findfont" in record.message]


def test_a_web_font_has_only_the_glyphs_asked_for():
    names = {
        unicodedata.name(chr(code)) for code in TTFont(io.BytesIO(web_font("한영"))).getBestCmap()
    }
    assert names == {"HANGUL SYLLABLE HAN", "HANGUL SYLLABLE YEONG"}
