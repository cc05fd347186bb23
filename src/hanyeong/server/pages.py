"""The web page and the API's docs: plain files, which load nothing from elsewhere."""

from collections.abc import Awaitable, Callable
from importlib.resources import files

from fastapi import FastAPI, Request, Response

_PAGES = {"index.html": "/", "docs.html": "/docs"}
# Not `mimetypes`, which on Windows may call a script text/plain.
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def add_pages(app: FastAPI) -> None:
    for file in (files("hanyeong.server") / "static").iterdir():
        if kind := _TYPES.get(file.name.rpartition(".")[2]):
            path = _PAGES.get(file.name, f"/static/{file.name}")
            app.add_route(path, _sender(file.read_bytes(), kind), include_in_schema=False)


def _sender(content: bytes, kind: str) -> Callable[[Request], Awaitable[Response]]:
    async def send(_: Request) -> Response:
        return Response(content, headers=_HEADERS, media_type=kind)

    return send
