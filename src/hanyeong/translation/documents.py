"""Where documents meet the translator: a section's segments are translated, and written back."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from io import BytesIO
from statistics import fmean

from hanyeong.documents import FORMATS
from hanyeong.documents.protocol import Input, Section
from hanyeong.events import Notice
from hanyeong.translation.results import Translation

Translate = Callable[[list[str]], list[Translation]]

TEXT_FORMATS = tuple(
    name for name, format in FORMATS.items() if not (format.is_table or format.is_binary)
)


def translate_section(section: Section, translate: Translate) -> tuple[bytes, list[Translation]]:
    """The translated section, and the result for each of its segments."""
    texts = list(dict.fromkeys(text for s in section.segments for text in (s.text, *s.phrases)))
    found = dict(zip(texts, translate(texts), strict=True))
    written = section.write({text: result.text for text, result in found.items()})
    return written, [
        replace(found[segment.text], warnings=(*found[segment.text].warnings, *segment.warnings))
        for segment in section.segments
    ]


def placed_warnings(section: Section, results: list[Translation]) -> Iterator[Notice]:
    """Korean documents have English lines, so only a section that is half such warns, once."""
    foreign = sum(map(_is_foreign, results))
    should_warn = foreign >= sum(result.text != result.source for result in results)
    for segment, result in zip(section.segments, results, strict=True):
        if _is_foreign(result):
            if not should_warn:
                continue
            should_warn = False
        for warning in result.warnings:
            fields = {**warning.fields, "place": segment.place}
            yield replace(warning, message=f"{segment.place}: {warning.message}", fields=fields)


def _is_foreign(result: Translation) -> bool:
    return result.text == result.source and any(w.code == "wrong-language" for w in result.warnings)


def translate_document(text: str, format: str, translate: Translate) -> Translation:
    """A document that is given as a string, in the other language."""
    mark = "\ufeff" if text.startswith("\ufeff") else ""  # reading takes it away
    data = re.sub("[\ud800-\udfff]", "\ufffd", text).encode()  # UTF-8 has no lone surrogates
    file = Input("The text", len(data), partial(BytesIO, data), encoding="utf-8", format=format)
    (section,) = FORMATS[format].read(file)
    written, results = translate_section(section, translate)
    score = fmean(result.score for result in results) if results else 0.0
    warnings = tuple(placed_warnings(section, results))
    return Translation(text, mark + written.decode(), score, (), warnings)
