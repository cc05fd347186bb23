"""The headers that corpora are known to use."""

import re
from typing import Literal, NamedTuple

from hanyeong.text.normalize import match_key


class Known(NamedTuple):
    rank: int  # of two columns in one language, the lower rank is taken
    role: Literal["ko", "en", "source", "target"]


_NAMES = {
    Known(0, "en"): "영어검수 영문검수 review reviewed",
    Known(0, "ko"): "한국어검수",
    Known(0, "target"): "최종번역문 최종번역",
    Known(1, "ko"): "ko kor kr korean kokr korhang 한국어 한글 국문 한국어문장 한국어원문",
    Known(1, "en"): "en eng english enus engb englatn 영어 영문 영어문장 영어번역",
    Known(2, "source"): "원문 msgid sourcetext srctext",
    Known(2, "target"): "번역문 번역 msgstr target tgt trg targettext tgttext translation",
    Known(3, "ko"): "kooriginal",
    Known(3, "en"): "enoriginal",
    Known(4, "source"): "source src original",  # "source" often says where a sentence came from
}
_KNOWN = {name: known for known, names in _NAMES.items() for name in names.split()}
# Machine drafts, and other languages in Latin letters: read only if the user names them.
_AVOIDED = re.compile(
    "mt|machinetranslation|기계번역문?|초벌번역문?|de|es|fr|it|nl|pt|tr|vi|german|spanish|french"
    "|italian|portuguese|vietnamese|indonesian|독일어|스페인어|프랑스어|베트남어|인도네시아어"
)
_DECORATION = re.compile(r"^(text|sentence)_|_(text|sentence)$|^.*\.(?=\w)", re.IGNORECASE)


def known(header: str) -> Known | None:
    """What a header means: "Korean", "translation.ko", "text_ko" and "한국어 (KO)" all mean one."""
    return _KNOWN.get(_key(header)) or _KNOWN.get(_key(header.partition("(")[0]))


def is_usual(header: str) -> bool:
    """Whether tables often have this header, be it one that tells a language or not."""
    return bool(known(header)) or _key(header) in ("id", "번호", "문장", "sentence", "text")


def is_avoided(header: str) -> bool:
    return bool(_AVOIDED.fullmatch(_key(header)))


def marks_speakers(header: list[str]) -> bool:
    """Whether this is the layout of AI Hub's newer sets, where a line may begin with ">"."""
    return any(_key(name) in ("sn", "mt", "kooriginal", "enoriginal") for name in header)


def _key(header: str) -> str:
    return match_key(_DECORATION.sub("", header) if " " not in header else header)
