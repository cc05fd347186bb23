"""Which language a client's text is in. /detect and the source `auto` both ask here."""

from hanyeong.server.protocol import Detection
from hanyeong.text.literals import without_literals
from hanyeong.text.scripts import HANGUL, LATIN, LETTER, Language, language_of
from hanyeong.translation.checks import check_language


def detect(text: str) -> Detection:
    """A text in neither script is English with no confidence, as in LibreTranslate."""
    if (found := language(text)) is None:
        return Detection(language="en", confidence=0)
    words = without_literals(text)
    letters = (HANGUL if found == "ko" else LATIN).findall(words)
    share = len(letters) / len(LETTER.findall(words))
    return Detection(language=found, confidence=round(100 * share, 1))


def language(text: str) -> Language | None:
    """In a text with both scripts the grammar decides, as it does for the translator's warning."""
    words = without_literals(text)
    found = language_of(words)
    return "en" if found == "ko" and not check_language(words, "en") else found
