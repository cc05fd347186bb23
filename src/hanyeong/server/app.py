"""The routes: the API, the web page, and the API's own page."""

import mimetypes
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

from hanyeong.errors import CorpusError, SettingsError, missing_package
from hanyeong.server import protocol
from hanyeong.server.access import Access, SecurityMiddleware
from hanyeong.server.bodies import CONTENT_TYPES, Body, read_fields, validate
from hanyeong.server.service import Service, detect

_STATIC = Path(__file__).with_name("static")
_ERRORS = {
    400: "A field is missing, empty, unsupported or over its limit",
    403: "The key, the origin or the host name is refused",
    408: "The body came too slowly",
    413: "The body is too large",
    429: "The queue is full",
    500: "The server failed",
    501: "The server lacks a package that this needs",
}


def create_app(service: Service, access: Access) -> FastAPI:
    handled = (HTTPException, SettingsError, CorpusError, ModuleNotFoundError, Exception)
    app = FastAPIOffline(
        title="hanyeong",
        summary="Korean-English translation, in LibreTranslate's protocol.",
        version=version("hanyeong"),
        redoc_url=None,
        favicon_url="static/icon.svg",
        redirect_slashes=False,
        telemetry=dict.fromkeys(("logs", "tracing", "metrics"), False),  # they hold users' text
        exception_handlers=dict.fromkeys(handled, _error_reply),
    )

    async def read(request: Request, body: type[Body]) -> Body:
        fields = await read_fields(request)
        access.check_key(fields.get("api_key"))
        return validate(body, fields)

    @app.post("/translate", **_takes(protocol.TranslateRequest))
    async def translate(request: Request) -> protocol.TranslateReply:
        """Translate a text, or each of a list of texts."""
        return await service.translate(await read(request, protocol.TranslateRequest))

    @app.post("/detect", name="detect", **_takes(protocol.DetectRequest))
    async def detect_language(request: Request) -> list[protocol.Detection]:
        """Tell Korean from English, by the script."""
        return [detect((await read(request, protocol.DetectRequest)).q)]

    @app.post("/explain", **_takes(protocol.ExplainRequest))
    async def explain(request: Request) -> protocol.ExplainReply:
        """A sentence's subwords, its translation's, and the attention between them."""
        return await service.explain(await read(request, protocol.ExplainRequest))

    @app.get("/languages")
    async def languages() -> list[protocol.LanguageInfo]:
        """The languages, and what each can be translated into."""
        return service.languages()

    @app.get("/info")
    async def info() -> protocol.Info:
        """The models, their speech levels, and the limits on a text."""
        models = [model.info for model in service.models.values()]
        return protocol.Info(models=models, key_required=access.key is not None)

    @app.get("/health")
    async def health() -> protocol.Health:
        """Whether the server is up. It never waits for a model."""
        return protocol.Health()

    mimetypes.add_type("text/javascript", ".js")  # Windows may call a script text/plain
    app.add_route("/", lambda _: FileResponse(_STATIC / "index.html"), include_in_schema=False)
    app.mount("/static", StaticFiles(directory=_STATIC))
    if access.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=access.origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["Retry-After"],
        )
    app.add_middleware(SecurityMiddleware, access=access)
    return app


def _takes(body: type[Body]) -> dict[str, Any]:
    """A route's OpenAPI entry. FastAPI cannot infer it, since the route reads the body itself."""
    content = {kind: {"schema": body.model_json_schema()} for kind in CONTENT_TYPES}
    return {
        "openapi_extra": {"requestBody": {"required": True, "content": content}},
        "response_model_exclude_none": True,
        "responses": {
            status: {"model": protocol.ErrorBody, "description": meaning}
            for status, meaning in _ERRORS.items()
        },
    }


async def _error_reply(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, SettingsError | CorpusError):
        return JSONResponse({"error": str(error)}, 400)
    if isinstance(error, ModuleNotFoundError):
        return JSONResponse({"error": missing_package(error)}, 501)
    # uvicorn logs the failure after this, and then drops the connection.
    message = "The server failed. Its log tells where."
    return JSONResponse({"error": message}, 500, {"Connection": "close"})
