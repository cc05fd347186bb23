"""The one spelling of a text that training, translation and scoring all see."""

import re
import unicodedata

from hanyeong.text.scripts import PICTURES

_EMOJI = f"{PICTURES}\u2194\u2195\ufe0f"  # all that may stand beside a joiner in an emoji
_INVISIBLE = re.compile(
    r"\x1b\[[\d;]*m"  # a terminal's colour code
    "|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f"  # control characters that are not whitespace
    "\xad\u061c\u180e\u200b\u200c\u200e\u200f\u202a-\u202e\u2060-\u206f\ufdd0-\ufdef\ufeff\ufffe\uffff]"
    f"|(?<![{_EMOJI}])\u200d|\u200d(?![{_EMOJI}])"  # a joiner that joins no emoji
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_HANGUL_FILLER = "\u3164"  # a letter to Unicode, a blank to readers
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def normalize(text: str) -> str:
    """Compose Hangul, collapse whitespace, and remove invisible characters.

    NFC, never NFKC, which would rewrite ㅋㅋ, ㈜ and ㎡.
    """
    if not text.isprintable() or _HANGUL_FILLER in text:
        text = _SURROGATE.sub("\ufffd", _INVISIBLE.sub("", text))
        text = " ".join(text.replace(_HANGUL_FILLER, " ").split())
    elif "  " in text:
        text = " ".join(text.split())
    return unicodedata.normalize("NFC", text.strip())


def match_key(text: str) -> str:
    """A key that two texts share if they differ only in case, spacing and punctuation."""
    text = normalize(text).casefold().replace(" ", "")
    return _NOT_ALPHANUMERIC.sub("", text) or text  # "?!" and "..." stay apart
