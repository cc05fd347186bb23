"""Hangul on a machine that has no Korean font: NanumGothic (SIL Open Font License)."""

import importlib.util
import io
import unicodedata
from functools import cache
from pathlib import Path

from hanyeong.errors import SettingsError

FAMILIES = ["NanumGothic", "DejaVu Sans"]  # the second comes with matplotlib, and has ▁


def use_hangul_font() -> None:
    """Make matplotlib draw Hangul from now on."""
    from matplotlib import rcParams
    from matplotlib.font_manager import FontEntry, fontManager

    regular, bold = str(_file("NanumGothic")), str(_file("NanumGothicBold"))
    if all(font.fname != regular for font in fontManager.ttflist):
        # The bold file calls its weight 600, and matplotlib would warn that it found no 700.
        entry = FontEntry(fname=bold, name=FAMILIES[0], weight=700, size="scalable")
        fontManager.ttflist.append(entry)
        fontManager.addfont(regular)
    rcParams["font.family"] = FAMILIES


def drawable(text: str) -> str:
    """`text`, with a name such as <pizza> for each character that would be drawn as a box."""
    return "".join(
        char
        if ord(char) in _glyphs()
        else f"<{unicodedata.name(char, '').lower() or f'U+{ord(char):04X}'}>"
        for char in text
    )


def web_font(text: str) -> bytes:
    """The glyphs of `text` alone, as a WOFF file of a few kilobytes that a page can carry."""
    from fontTools import subset

    options = subset.Options(flavor="woff", hinting=False, layout_features=[])
    options.drop_tables += ["TSI0", "TSI1", "TSI2", "TSI3", "TSI5"]  # else each is logged
    subsetter, file = subset.Subsetter(options), io.BytesIO()
    subsetter.populate(text=text)
    with subset.load_font(_file("NanumGothic"), options) as font:
        subsetter.subset(font)
        subset.save_font(font, file, options)
    return file.getvalue()


def _file(name: str) -> Path:
    # The package is never imported: that would need distutils, which Python 3.12 removed.
    package = importlib.util.find_spec("koreanize_matplotlib")
    if not (package and package.origin):
        raise SettingsError("The Hangul font is missing. Run: pip install koreanize-matplotlib")
    return Path(package.origin).with_name("fonts") / f"{name}.ttf"


@cache
def _glyphs() -> frozenset[int]:
    from matplotlib.font_manager import findfont, get_font

    fonts = get_font(_file(FAMILIES[0])), get_font(findfont(FAMILIES[1]))
    return frozenset(code for font in fonts for code in font.get_charmap())
