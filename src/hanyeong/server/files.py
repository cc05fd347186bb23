"""An uploaded document is translated in memory, and kept there until its client fetches it."""

import asyncio
import secrets
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import quote

from fastapi import Response

from hanyeong.documents import FORMATS
from hanyeong.documents.protocol import Input
from hanyeong.events import Event, Notice
from hanyeong.server import limits
from hanyeong.server.protocol import FileRequest
from hanyeong.server.refusals import Refusal, check_limit
from hanyeong.translation.documents import placed_warnings, translate_section
from hanyeong.translation.options import DecodeOptions
from hanyeong.translation.translator import Translator

SUFFIXES = {suffix: name for name, format in FORMATS.items() for suffix in format.suffixes}


class TranslatedFile(NamedTuple):
    name: str
    content: bytes
    warnings: list[Notice]


def translate_upload(
    request: FileRequest, translator: Translator, options: DecodeOptions
) -> TranslatedFile:
    path = PurePosixPath(request.file.name.replace("\\", "/"))
    if (format := SUFFIXES.get(path.suffix.lower())) is None:
        message = f"Cannot translate {path.name}. Its name must end in one of {' '.join(SUFFIXES)}."
        raise Refusal("unsupported-file", message, name=path.name)
    if request.column and not FORMATS[format].is_table:
        raise Refusal("invalid-field", "Invalid column: the file is no table.", field="column")
    content, read = request.file.content, FORMATS[format].read
    file = Input(
        path.name,
        len(content),
        partial(BytesIO, content),
        format=format,
        column=request.column,
        direction=translator.direction,
    )
    characters = 0
    for section in read(file):  # so that a long file is refused before any of it is translated
        characters += sum(len(segment.text) for segment in section.segments)
        check_limit(characters, limits.TOTAL_CHARACTERS, "character", "The file's text")

    events: list[Event] = []
    output = BytesIO()
    translate = partial(translator.translate_texts, options=options)
    for section in read(replace(file, progress=events.append)):
        written, results = translate_section(section, translate, options.opened_memory)
        events += placed_warnings(section, results)
        output.write(written)
    warnings = [event for event in events if isinstance(event, Notice) and event.warning]
    return TranslatedFile(f"{path.stem}_{request.target}{path.suffix}", output.getvalue(), warnings)


class Downloads:
    """A download takes no key, as in LibreTranslate, so its name cannot be guessed."""

    def __init__(self) -> None:
        self._files: dict[str, TranslatedFile] = {}  # oldest first

    def add(self, file: TranslatedFile) -> str:
        name = secrets.token_urlsafe() + PurePosixPath(file.name).suffix
        size = len(file.content) + sum(len(kept.content) for kept in self._files.values())
        while self._files and size > limits.DOWNLOAD_BYTES:
            size -= len(self._files.pop(next(iter(self._files))).content)
        self._files[name] = file._replace(warnings=[])
        seconds = 60 * limits.DOWNLOAD_MINUTES
        asyncio.get_running_loop().call_later(seconds, self._files.pop, name, None)
        return name

    def response(self, name: str) -> Response:
        if (file := self._files.get(name)) is None:
            raise Refusal("not-found", "There is no such file, or no longer. Translate it again.")
        # Never its own type: a browser would run an uploaded page as one of this server's.
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file.name)}"}
        return Response(file.content, media_type="application/octet-stream", headers=headers)
