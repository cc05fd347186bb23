"""Why a request gets an error: a code for programs, which stays, and a message for people."""

from typing import Literal

from fastapi.responses import JSONResponse

Cause = Literal[
    "unreadable",
    "missing-field",
    "invalid-field",
    "too-long",
    "unsupported-language",
    "unsupported-file",
    "bad-input",
    "key-missing",
    "key-wrong",
    "origin",
    "host",
    "not-found",
    "wrong-method",
    "too-slow",
    "too-large",
    "busy",
    "failed",
    "missing-package",
]

_STATUSES: dict[Cause, int] = {  # the rest are 400
    "key-missing": 403,
    "key-wrong": 403,
    "origin": 403,
    "host": 403,
    "not-found": 404,
    "wrong-method": 405,
    "too-slow": 408,
    "too-large": 413,
    "busy": 429,
    "failed": 500,
    "missing-package": 501,
}
_HEADERS = {
    "too-slow": {"Connection": "close"},
    "busy": {"Retry-After": "1"},
    "failed": {"Connection": "close"},  # uvicorn logs a failure, and then drops the connection
}


class Refusal(Exception):
    """`fields` are what the message names, so that a client can word it in another language."""

    def __init__(self, code: Cause, message: str, **fields: str | int) -> None:
        super().__init__(message)
        self.code, self.fields = code, fields

    def response(self) -> JSONResponse:
        body = {"error": str(self), "code": self.code, "fields": self.fields}
        return JSONResponse(body, _STATUSES.get(self.code, 400), _HEADERS.get(self.code))


def check_limit(count: int, limit: int, unit: Literal["character", "text"], what: str) -> None:
    if count > limit:  # GNOME Dialect looks for "exceeds character limit" and "exceeds text limit"
        message = f"{what} exceeds {unit} limit: {count:,} is over the limit of {limit:,}."
        raise Refusal("too-long", message, limit=limit, unit=unit)
