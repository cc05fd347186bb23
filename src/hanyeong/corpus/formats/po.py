"""gettext catalogues, in which programs keep their translations."""

from collections.abc import Iterator

import polib

from hanyeong.corpus.formats.table import Row, Table
from hanyeong.corpus.sources.file import File, damaged


def read(file: File) -> Iterator[Table]:
    yield Table(file.name, _rows(file), header=("msgid", "msgstr"))


def _rows(file: File) -> Iterator[Row]:
    # polib would also end a line at a Unicode separator. The newline keeps it from taking the
    # text for a path.
    content = "\n".join(" ".join(line.splitlines()) for line in file.lines()) + "\n"
    try:
        catalogue = polib.pofile(content, encoding="utf-8")
    except (OSError, ValueError, IndexError) as error:
        raise damaged(file.name, error) from None
    for entry in catalogue:
        if not entry.obsolete:
            # Korean has one plural form. A fuzzy translation is a tool's guess, so counts as none.
            translation = "" if entry.fuzzy else entry.msgstr or entry.msgstr_plural.get(0, "")
            yield max(1, entry.linenum), (entry.msgid, translation)
