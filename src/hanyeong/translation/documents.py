"""Translating the segments of a document."""

from hanyeong.documents import translate_document

TEXT_FORMATS = ("text", "markdown", "html", "srt", "vtt")

__all__ = ["TEXT_FORMATS", "translate_document"]
