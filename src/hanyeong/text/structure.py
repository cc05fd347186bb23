"""What stands around sentences and is no part of them: borders, list marks, labels and hashtags."""

import re

from hanyeong.text.literals import FORMATTING, find_literals
from hanyeong.text.numerals import COUNTERS, SINO_COUNTERS
from hanyeong.text.particles import CASE_PARTICLES
from hanyeong.text.scripts import EMOJI, PRIVATE_USE

# A \n that is written out is a border too, unless the sentence speaks of it: "ends with \n".
_BORDER = re.compile(r"""[\r\n\t]|(?i:<br ?/?>)|(?<!['"“‘(])(?<![\w,] )(?:\\[nrt])++""")

_TAGS = f"[{PRIVATE_USE}]*+"  # a document's inline tags, which may enclose a mark
_GAP = rf"(?={_TAGS}\s)"
_PARTICLE = rf"(?:{CASE_PARTICLES}|[의도만]|부터|까지|보다|입니다|이다)"
_ORDINAL = r"(?:\d{1,3}(?:[.-]\d\d?){0,5}|[a-hA-H]|[ivx]{1,4}|[IVX]{1,4}|[Ⅰ-ⅻ가나다라마바사ㄱ-ㅎ])"
# After one of these, 2.5 is an amount or a version and not a heading's number.
_UNIT = rf"""
    (?:{COUNTERS}|{SINO_COUNTERS}|[천만억조]|버전|이[상하전후]|미만|초과|또는|및|정도|{_PARTICLE}
      |인치|마일|[가-힣]*(?:미터|그램|리터|바이트)
    ){_PARTICLE}{{0,2}}\b
    | [a-z] | (?:[KMGT]i?B|[MG]?Hz|[AP]M|[B-HJ-Z]|USD|[MB]illion)(?![A-Za-z])
"""
_MARK = re.compile(
    rf"""\s*+{_TAGS}(?:
      (?:[-+*–—>]|\#{{1,6}}|(?:{EMOJI})++|:[a-z0-9_+-]++:|[QA]\d{{0,2}}[.:]){_GAP}
    | -(?=[가-힣]|[A-Z][a-z]|I\b)  # a speaker's dash, but not -5 or -v
    | [•◦‣⁃∙·ㆍ※→⇒■-◿★☆☞✓✔](?![■-◿★☆])  # ○○ stands for a name
    | [①-⓿❶-➓㈀-㈛㉠-㉻](?!번|{_PARTICLE}\b)
    | (?:\(?{_ORDINAL}\)|\([아자차카타파하]\)|\[(?:[ xX]|[\d:.]++)\]){_GAP}
    | (?!\d\d?\.\ \d\d?\.|\d\d\.\d\d?\.\d\d\.|[A-Z]\.\ (?:[A-Z]\.|[a-z]))
      {_ORDINAL}\.{_GAP}  # but not a date, C. S. Lewis or E. coli
    | \(?\d\d?[.)](?=[가-힣]{{2}}|[A-Z][a-z])(?!{_PARTICLE}\b)
    | [1-9]\d?(?:\.[1-9]\d?|\.0){{1,5}}(?={_TAGS}\s++(?!{_UNIT}){_TAGS}[^\W\d])
    | @[\w.-]++(?=\ (?![a-z님씨]|{_PARTICLE}\b))
    )(?:{_TAGS}\s++)?(?=\S)""",
    re.VERBOSE,
)
_WORD = r"[^\W\d_]{2,20}+"
# A few words in brackets, unless the sentence goes on from them: "[파일] 메뉴", "[Tab] opens".
_LABEL = re.compile(
    rf"""(\s*+[【〔\[(])((?<=[【〔])[^【〔】〕]{{1,40}}+|{_WORD}(?:[ =/·]{_WORD}){{0,2}}+)
    ([】〕]\s*+|[\])]\s++(?![a-z]|메뉴|버튼|단추|[탭창키]{_PARTICLE}?\b|{_PARTICLE}\b))""",
    re.VERBOSE,
)
_GOES_ON = re.compile(rf" |{_PARTICLE}\b")  # "<div>는" is a word of its sentence
_EMOJI = re.compile(rf"{EMOJI}|:[a-z0-9_+-]++:$")


def split_fields(text: str) -> list[str]:
    """Field, border, field, and so on, which add up to `text`. No literal is cut."""
    if not _BORDER.search(text):
        return [text]
    inside = {place for start, end in find_literals(text) for place in range(start + 1, end)}
    pieces, start = [], 0
    for border in _BORDER.finditer(text):
        if border.start() not in inside:
            pieces += [text[start : border.start()], border[0]]
            start = border.end()
    return [*pieces, text[start:]]


def split_labels(field: str) -> list[str]:
    """Marks, words, marks, words, and so on: "- [속보] 비" is "- [", "속보", "] ", "비"."""
    pieces, start, end = [], 0, _skip_marks(field, 0)
    while label := _LABEL.match(field, end):
        pieces += [field[start : label.start(2)], label[2]]
        start, end = label.end(2), _skip_marks(field, label.end())
    return [*pieces, field[start:end], field[end:]]


def strip_marks(text: str) -> tuple[str, str, str]:
    """The marks before a sentence, the sentence, and the emoji and hashtags after it."""
    start, end = max(_skip_marks(text, 0), len(text) - len(text.lstrip())), len(text.rstrip())
    for first, last in reversed(find_literals(text)):
        # English may end in a hashtag that it needs, as in "I love #python".
        is_hashtag = text[first] == "#" and not text.isascii()
        if last != end or not (is_hashtag or _EMOJI.match(text[first:last])):
            break
        end = first
        while end and text[end - 1].isspace():
            end -= 1
    start, end = _inside_formatting(text, start, end)
    return text[:start], text[start:end], text[max(start, end) :]


def _inside_formatting(text: str, start: int, end: int) -> tuple[int, int]:
    """The span without the codes that touch its ends, unless they may pair with one within it."""
    first, last = start, end
    codes = [(a, b) for a, b in find_literals(text) if FORMATTING.match(text, a)]
    for a, b in codes:
        first = b if a == first and not _GOES_ON.match(text, b) else first
    for a, b in reversed(codes):
        last = a if b == last and text[a - 1] != " " else last
    if first >= last or any(first <= a < last for a, _ in codes):
        return start, end
    return _skip_marks(text, first), last


def _skip_marks(text: str, place: int) -> int:
    while mark := _MARK.match(text, place):
        place = mark.end()
    return place
