"""Translating the text of a file and nothing else of it. This package knows nothing of models.

protocol.py says what a format does, and `FORMATS` names the file of each. These files help them:

    markup, joining, placing, tags      inline markup, in any format
    dialects, anchors, front_matter     Markdown
    cues                                subtitles
    ooxml, runs                         Word and PowerPoint
    columns                             tables
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from hanyeong.documents import delimited, html, markdown, office, plain, subtitles, workbook
from hanyeong.documents.localization import android, json, po, properties, xliff, yaml
from hanyeong.documents.protocol import Input, Section
from hanyeong.errors import CorpusError


class Format(NamedTuple):
    read: Callable[[Input], Iterator[Section]]  # imports its library only when it is called
    suffixes: tuple[str, ...]
    is_table: bool = False
    is_binary: bool = False  # so it cannot be given as a string, or be written to a terminal


FORMATS = {
    "text": Format(plain.read, (".txt",)),
    "markdown": Format(markdown.read, (".md", ".markdown")),
    "mdx": Format(markdown.read, (".mdx",)),
    "html": Format(html.read, (".html", ".htm", ".xhtml")),
    "srt": Format(subtitles.read_srt, (".srt",)),
    "vtt": Format(subtitles.read_vtt, (".vtt",)),
    "smi": Format(subtitles.read_smi, (".smi", ".sami")),
    "ass": Format(subtitles.read_ass, (".ass", ".ssa")),
    "po": Format(po.read, (".po", ".pot")),
    "xliff": Format(xliff.read, (".xlf", ".xliff")),
    "json": Format(json.read, (".json", ".arb")),
    "yaml": Format(yaml.read, (".yml", ".yaml")),
    "properties": Format(properties.read, (".properties",)),
    "android": Format(android.read, (".xml",)),
    "csv": Format(delimited.read, (".csv",), is_table=True),
    "tsv": Format(delimited.read, (".tsv",), is_table=True),
    "xlsx": Format(workbook.read, (".xlsx",), is_table=True),
    "xlsm": Format(workbook.read, (".xlsm",), is_table=True),
    "docx": Format(office.read, (".docx",), is_binary=True),
    "pptx": Format(office.read, (".pptx",), is_binary=True),
}
# Corpora end in anything (.ko, .src, .tok), so it is the other kinds of file that are listed.
_NOT_PLAIN_TEXT = (
    "jsonl ndjson json5 jsonc ipynb toml ini cfg conf env plist "
    "mo sdlxliff mqxliff tmx tbx resx strings stringsdict xcstrings ftl rc "
    "rst adoc asciidoc tex org rmd qmd textile wiki dita rtf eml mht mhtml svg "
    "sub sbv ttml dfxp lrc "
    "py js jsx ts tsx vue svelte php jsp java kt swift c cpp h go rs rb sh sql css "
    "doc hwp hwpx odt ods odp pdf ppt xls xlsb epub parquet "
    "zip gz tgz bz2 xz zst tar 7z rar png jpg jpeg gif webp mp3 mp4 wav exe bin"
)


def format_of(path: Path) -> str:
    """The name of the format that the file's extension shows."""
    suffix = path.suffix.lower()
    for name, format in FORMATS.items():
        if suffix in format.suffixes:
            return name
    if suffix[1:] in _NOT_PLAIN_TEXT.split() or _is_binary(path):
        known = " ".join(suffix for format in FORMATS.values() for suffix in format.suffixes)
        raise CorpusError(
            f"Cannot translate {path}: its format is not supported. Save it as plain text, or as "
            f"one of {known}. If every line of it is plain text, give --format text."
        )
    return "text"


def _is_binary(path: Path) -> bool:
    """Zero bytes pass for text in any encoding, but not even UTF-32 has eight in a row."""
    with suppress(OSError):  # reading the file will report it
        if path.is_file():  # looking into a pipe would use up its text
            with path.open("rb") as file:
                return bytes(8) in file.read(1 << 16)
    return False
