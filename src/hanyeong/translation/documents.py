"""Where documents meet the translator: a section's segments are translated, and written back."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from io import BytesIO
from statistics import fmean

from hanyeong.documents import FORMATS
from hanyeong.documents.markup import Paragraph
from hanyeong.documents.protocol import Input, Section, Segment
from hanyeong.documents.tags import Tags
from hanyeong.events import Notice
from hanyeong.translation.memory import Match, Memory
from hanyeong.translation.results import Origin, TranslatedSentence, Translation

Translate = Callable[[list[str]], list[Translation]]

TEXT_FORMATS = tuple(
    name for name, format in FORMATS.items() if not (format.is_table or format.is_binary)
)
_LOST = Notice("markup", "The approved translation lacks a tag, so it was put at the end.", True)


def translate_section(
    section: Section, translate: Translate, memory: Memory | None = None
) -> tuple[bytes, list[Translation]]:
    """The translated section, and each segment's result, which shows its markup as tags."""
    tags = {
        segment: Tags(segment)
        for segment in section.segments
        if isinstance(segment, Paragraph) and (segment.phrases or segment.placeholders)
    }
    # `translate` sees no markup, so the memory is first asked for each paragraph with its tags.
    approved: dict[Segment, Translation] = {}
    for paragraph, its_tags in tags.items():
        if memory and (match := memory.find(its_tags.source())):
            paragraph.approved = its_tags.read(match.text)
            approved[paragraph] = _from_memory(match, paragraph)
    texts = list(dict.fromkeys(text for segment in section.segments for text in _asked(segment)))
    found = dict(zip(texts, translate(texts), strict=True))
    bare = [approved.get(segment) or found[segment.text] for segment in section.segments]
    for segment, result in zip(section.segments, bare, strict=True):
        is_exact = result.origin == "memory" and result.confidence == 1
        segment.is_approved = is_exact and not result.warnings
    written = section.write({text: result.text for text, result in found.items()})
    results = []
    for segment, result in zip(section.segments, bare, strict=True):
        if isinstance(segment, Paragraph) and segment in tags:
            result = _with_tags(result, segment, tags[segment])
        results.append(replace(result, warnings=(*result.warnings, *segment.warnings)))
    return written, results


def _asked(segment: Segment) -> list[str]:
    """What has to be translated. A phrase's translation shows where its markup belongs."""
    if isinstance(segment, Paragraph) and segment.approved:
        return [] if segment.has_approved_tags else segment.phrases
    return [segment.text, *segment.phrases]


def _from_memory(match: Match, paragraph: Paragraph) -> Translation:
    kept = "".join(item for item in paragraph.approved or () if isinstance(item, str))
    warnings = match.warnings or (() if set(paragraph.placeholders) <= set(kept) else (_LOST,))
    sentence = TranslatedSentence(match.source, match.text, match.confidence, "memory")
    return Translation(
        match.source, match.text, 0.0, (), warnings, match.confidence, "memory", (sentence,)
    )


def _with_tags(result: Translation, paragraph: Paragraph, tags: Tags) -> Translation:
    source = tags.source()
    sentences = tuple(
        replace(each, source=tags.show([each.source]), text=tags.show([each.text]))
        for each in result.sentences
    )
    text = tags.show(paragraph.marked) if paragraph.marked else source
    return replace(result, source=source, text=text, sentences=sentences)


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


def translate_document(
    text: str, format: str, translate: Translate, memory: Memory | None = None
) -> Translation:
    """A document that is given as a string, in the other language."""
    mark = "\ufeff" if text.startswith("\ufeff") else ""  # reading takes it away
    data = re.sub("[\ud800-\udfff]", "\ufffd", text).encode()  # UTF-8 has no lone surrogates
    file = Input("The text", len(data), partial(BytesIO, data), encoding="utf-8", format=format)
    (section,) = FORMATS[format].read(file)
    written, results = translate_section(section, translate, memory)
    score = fmean(result.score for result in results) if results else 0.0
    warnings = tuple(placed_warnings(section, results))
    confidence = min((result.confidence for result in results), default=1.0)
    sentences = tuple(sentence for result in results for sentence in result.sentences)
    origin: Origin = "memory" if {each.origin for each in sentences} == {"memory"} else "model"
    text_out = mark + written.decode()
    return Translation(text, text_out, score, (), warnings, confidence, origin, sentences)
