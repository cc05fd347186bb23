"""Translating the text of a file and nothing else of it. No part of this knows of models.

markdown.py, html.py, subtitles.py    a document -> pieces of text and markup; and their escaping
pieces.py, units.py                   pieces -> units, each one line of plain text
placing.py                            where a pair of tags belongs in a translation
rewriting.py                          joins those, around one call of the translator
columns.py, delimited.py, workbook.py a column of a table
"""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from hanyeong.errors import CorpusError, SettingsError
from hanyeong.events import Notice
from hanyeong.translation.results import Translation

# Each string is one line of one or more sentences. Each private-use character must come back once.
Translate = Callable[[list[str]], list[Translation]]

FORMATS = {
    **dict.fromkeys([".md", ".markdown"], "markdown"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    ".srt": "srt",
    ".vtt": "vtt",
}
TABLES = (".csv", ".tsv", ".xlsx", ".xlsm")

# A module is imported only when a file needs it, and so is the parser behind it.
_MODULES = {"markdown": "markdown", "html": "html", "srt": "subtitles", "vtt": "subtitles"}


def translate_document(
    text: str, format: str, translate: Translate, *, name: str = "the text"
) -> Translation:
    """The document in the other language. Each warning starts with its line in `text`."""
    from hanyeong.documents.rewriting import rewrite

    if format not in _MODULES:
        raise SettingsError(f"{format!r} is no document format. Choose from {', '.join(_MODULES)}.")
    read = getattr(import_module(f"{__name__}.{_MODULES[format]}"), f"read_{format}")
    body = text.removeprefix("\ufeff")
    try:
        parts = [text[: len(text) - len(body)], *read(body)]
    except CorpusError as error:
        raise CorpusError(f"{name}: {error}") from None
    return rewrite(text, parts, translate)


def translate_column(
    source: Path,
    output: Path,
    column: str | int | None,
    translate: Translate,
    languages: tuple[str, str],
) -> list[Notice]:
    """Copy a table, with one column's translation added. `languages` is such as ("ko", "en")."""
    from hanyeong.corpus.sources.file import File

    suffix = source.suffix.lower()
    if suffix not in TABLES:
        raise CorpusError(f"{source} has no columns. Save it as one of {', '.join(TABLES)}.")
    if output.suffix.lower() != suffix:
        raise CorpusError(f"{output} will be a copy of {source}, so end its name in {suffix}.")
    if not source.is_file():
        raise CorpusError(f"{source} is not a file. Check its name.")
    if output.exists() and output.samefile(source):
        raise CorpusError(f"{output} is the file being read. Write to another file.")
    module = import_module(f"{__name__}.{'workbook' if suffix.startswith('.xl') else 'delimited'}")
    file = File.on_disk(source, str(source), named=True)
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        notices: list[Notice] = module.add_column(file, output, column, translate, languages)
    except OSError as error:
        raise CorpusError(
            f"{output} cannot be written ({error.strerror or error}). "
            "Close any program that holds it, or choose another place."
        ) from None
    return notices
