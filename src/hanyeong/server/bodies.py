"""Reads a request's fields, wherever the client put them: in JSON, a form or the address."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator, Iterable
from typing import Any, TypeVar
from urllib.parse import parse_qsl

from fastapi import Request
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

from hanyeong.server import limits
from hanyeong.server.protocol import Upload
from hanyeong.server.refusals import Refusal

Body = TypeVar("Body", bound=BaseModel)

_MOST_FIELDS = 2 * limits.TEXTS


async def read_fields(request: Request, most_bytes: int) -> dict[str, Any]:
    body = await _read_body(request, most_bytes)
    try:
        fields = _form(request.scope["query_string"]) | await _parse(request, body)
    except UnicodeDecodeError:
        raise Refusal("unreadable", "The request is not in UTF-8.") from None
    except (ValueError, MultiPartException) as error:
        raise Refusal("unreadable", f"The body is not a JSON object or a form: {error}") from None
    # Clients send a field that they do not use as null, or as an empty string.
    return {name: value for name, value in fields.items() if value not in (None, "")}


def validate(body: type[Body], fields: dict[str, Any]) -> Body:
    try:
        return body.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        name, cause = first["loc"][0], first["msg"].removeprefix("Value error, ")
        if first["type"] == "missing":
            message = f"The field {name} is missing or empty."
            raise Refusal("missing-field", message, field=name) from None
        message = f"Invalid {name}: {cause[0].lower()}{cause[1:]}."
        raise Refusal("invalid-field", message, field=name) from None


async def _read_body(request: Request, most: int) -> bytes:
    too_large = Refusal("too-large", f"The body is over the limit of {most:,} bytes.", limit=most)
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(limits.BODY_SECONDS):
            async for chunk in request.stream():  # a chunked body declares no length
                body += chunk
                if len(body) > most:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        message = f"The body did not arrive within {limits.BODY_SECONDS} seconds."
        raise Refusal("too-slow", message, limit=limits.BODY_SECONDS) from None
    return bytes(body)


async def _parse(request: Request, body: bytes) -> dict[str, Any]:
    kind = request.headers.get("content-type", "").lower()
    if kind.startswith("multipart/form-data"):
        return await _multipart(request, body)
    body = body.removeprefix(b"\xef\xbb\xbf").strip()
    # `curl -d` calls everything a form, JSON too.
    if not body.startswith(b"{") and not (body and "json" in kind):
        return _form(body)
    fields = from_json(body.decode())
    if not isinstance(fields, dict):
        raise ValueError("it is JSON, but not an object")
    return fields


async def _multipart(request: Request, body: bytes) -> dict[str, Any]:
    async def chunks() -> AsyncGenerator[bytes, None]:
        yield body

    parser = MultiPartParser(request.headers, chunks(), max_files=1, max_fields=_MOST_FIELDS)
    parser.spool_max_size = len(body)  # so that users' text never reaches the disk
    form = await parser.parse()
    fields = _collect(
        (name, value if isinstance(value, str) else Upload(value.filename or "", value.file.read()))
        for name, value in form.multi_items()
    )
    await form.close()
    return fields


def _form(data: bytes) -> dict[str, Any]:
    """Starlette's parser would read unescaped Hangul, which `curl -d` sends, as Latin-1."""
    text = data.decode()
    return _collect(
        parse_qsl(text, keep_blank_values=True, errors="strict", max_num_fields=_MOST_FIELDS)
    )


def _collect(items: Iterable[tuple[str, object]]) -> dict[str, Any]:
    """A field that is repeated becomes a list."""
    values = defaultdict(list)
    for name, value in items:
        values[name].append(value)
    return {name: found if len(found) > 1 else found[0] for name, found in values.items()}
