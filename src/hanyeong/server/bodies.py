"""Reads a request's fields, wherever the client put them: in JSON, a form or the address."""

import asyncio
from collections.abc import AsyncGenerator
from typing import Any, TypeVar
from urllib.parse import parse_qsl

from fastapi import HTTPException, Request
from pydantic import BaseModel, ValidationError
from pydantic_core import from_json
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

from hanyeong.server import limits

Body = TypeVar("Body", bound=BaseModel)

CONTENT_TYPES = ("application/json", "application/x-www-form-urlencoded", "multipart/form-data")
_MOST_FIELDS = 100


async def read_fields(request: Request) -> dict[str, Any]:
    body = await _read_body(request)
    try:
        fields = _form(request.scope["query_string"]) | await _parse(request, body)
    except UnicodeDecodeError:
        raise HTTPException(400, "The request is not in UTF-8.") from None
    except (ValueError, MultiPartException) as error:
        raise HTTPException(400, f"The body is not a JSON object or a form: {error}") from None
    # Clients send a field that they do not use as null, or as an empty string.
    return {name: value for name, value in fields.items() if value not in (None, "")}


def validate(body: type[Body], fields: dict[str, Any]) -> Body:
    try:
        return body.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        name, cause = first["loc"][0], first["msg"].removeprefix("Value error, ")
        if first["type"] == "missing":
            raise HTTPException(400, f"The field {name} is missing or empty.") from None
        raise HTTPException(400, f"Invalid {name}: {cause[0].lower()}{cause[1:]}.") from None


async def _read_body(request: Request) -> bytes:
    too_large = HTTPException(413, f"The body is over the limit of {limits.BODY_BYTES:,} bytes.")
    if int(request.headers.get("content-length", 0)) > limits.BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(limits.BODY_SECONDS):
            async for chunk in request.stream():  # a chunked body declares no length
                body += chunk
                if len(body) > limits.BODY_BYTES:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        message = f"The body did not arrive within {limits.BODY_SECONDS} seconds."
        raise HTTPException(408, message, {"Connection": "close"}) from None
    return bytes(body)


async def _parse(request: Request, body: bytes) -> dict[str, Any]:
    kind = request.headers.get("content-type", "").lower()
    if kind.startswith("multipart/form-data"):

        async def chunks() -> AsyncGenerator[bytes, None]:
            yield body

        parser = MultiPartParser(request.headers, chunks(), max_files=0, max_fields=_MOST_FIELDS)
        return dict(await parser.parse())
    body = body.removeprefix(b"\xef\xbb\xbf").strip()
    # `curl -d` calls everything a form, JSON too.
    if not body.startswith(b"{") and not (body and "json" in kind):
        return _form(body)
    fields = from_json(body.decode())
    if not isinstance(fields, dict):
        raise ValueError("it is JSON, but not an object")
    return fields


def _form(data: bytes) -> dict[str, Any]:
    """Starlette's parser would read unescaped Hangul, which `curl -d` sends, as Latin-1."""
    return dict(parse_qsl(data.decode(), errors="strict", max_num_fields=_MOST_FIELDS))
