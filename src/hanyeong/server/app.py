"""The routes: the API, the web page, and the API's own page."""

import asyncio
import mimetypes
from collections.abc import Coroutine
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from fastapi import FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

from hanyeong.errors import CorpusError, SettingsError, missing_package
from hanyeong.server import limits, protocol
from hanyeong.server.access import Access, SecurityMiddleware
from hanyeong.server.bodies import Body, read_fields, validate
from hanyeong.server.detection import detect
from hanyeong.server.files import SUFFIXES, Downloads
from hanyeong.server.refusals import Cause, Refusal
from hanyeong.server.service import Service
from hanyeong.text.scripts import LANGUAGE_NAMES

Reply = TypeVar("Reply")

_STATIC = Path(__file__).with_name("static")
_CONTENT_TYPES = ("application/json", "application/x-www-form-urlencoded", "multipart/form-data")
_EXPECTED = (Refusal, HTTPException, SettingsError, CorpusError, ModuleNotFoundError)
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
    app = FastAPIOffline(
        title="hanyeong",
        summary="Korean-English translation, in LibreTranslate's protocol.",
        version=version("hanyeong"),
        redoc_url=None,
        favicon_url="static/icon.svg",
        redirect_slashes=False,
        telemetry=dict.fromkeys(("logs", "tracing", "metrics"), False),  # they hold users' text
        exception_handlers=dict.fromkeys((*_EXPECTED, Exception), _error_reply),
    )
    downloads, has_key = Downloads(), access.key is not None
    takes = partial(_takes, _example(service, has_key))

    async def read(request: Request, most_bytes: int = limits.BODY_BYTES) -> dict[str, Any]:
        fields = await read_fields(request, most_bytes)
        access.check_key(fields.get("api_key"))
        return fields

    @app.post("/translate", **takes(protocol.TranslateRequest))
    async def translate(request: Request) -> protocol.TranslateReply:
        """Translate a text, or each of a list of texts."""
        fields = await read(request)
        if protocol.WEBLATE_TEST.items() <= fields.items():
            return protocol.WEBLATE_TEST_REPLY
        body = validate(protocol.TranslateRequest, fields)
        return await _while_connected(request, service.translate(body))

    @app.post("/translate_file", **takes(protocol.FileRequest, ("multipart/form-data",)))
    async def translate_file(request: Request) -> protocol.FileReply:
        """Translate a document, and tell where to fetch it."""
        body = validate(protocol.FileRequest, await read(request, limits.UPLOAD_BYTES))
        file = await _while_connected(request, service.translate_file(body))
        url = request.url_for("download_file", name=downloads.add(file))
        warnings = list(map(protocol.WarningBody.model_validate, file.warnings))
        return protocol.FileReply(translated_file_url=str(url), warnings=warnings or None)

    @app.get("/download_file/{name}", include_in_schema=False)
    async def download_file(name: str) -> Response:
        return downloads.response(name)

    @app.post("/detect", name="detect", **takes(protocol.DetectRequest))
    async def detect_language(request: Request) -> list[protocol.Detection]:
        """Tell Korean from English, by the script and the grammar."""
        return [detect(validate(protocol.DetectRequest, await read(request)).q)]

    @app.post("/explain", **takes(protocol.ExplainRequest))
    async def explain(request: Request) -> protocol.ExplainReply:
        """A sentence's subwords, its translation's, and the attention between them."""
        body = validate(protocol.ExplainRequest, await read(request))
        return await _while_connected(request, service.explain(body))

    @app.get("/languages")
    async def languages() -> list[protocol.LanguageInfo]:
        """The languages, and what each can be translated into."""
        return service.languages()

    @app.get("/info")
    async def info() -> protocol.Info:
        """The models, their speech levels, and the limits on a text."""
        models = [model.info for model in service.models.values()]
        return protocol.Info(
            models=models, key_required=has_key, beam=service.beam, file_formats=list(SUFFIXES)
        )

    @app.get("/frontend/settings")
    async def frontend_settings() -> protocol.FrontendSettings:
        """What LibreTranslate's clients ask before they start."""
        model = next(iter(service.models.values())).info
        source, target = (
            protocol.NamedLanguage(code=code, name=LANGUAGE_NAMES[code])
            for code in (model.source, model.target)
        )
        return protocol.FrontendSettings(
            api_keys=has_key,
            key_required=has_key,
            language={"source": source, "target": target},
            supported_files_format=list(SUFFIXES),
        )

    @app.get("/spec", include_in_schema=False)
    async def spec() -> dict[str, Any]:
        """The schema under the protocol's name, by which GNOME Dialect knows a server."""
        schema = app.openapi()
        title = {"title": "LibreTranslate", "summary": "The protocol, as hanyeong serves it."}
        return schema | {"info": schema["info"] | title}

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


async def _while_connected(request: Request, work: Coroutine[Any, Any, Reply]) -> Reply:
    """Cancels the work if its client leaves, which is all that can follow a request's body."""
    working, leaving = asyncio.create_task(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise Refusal("too-slow", "The client has left.")  # nobody reads this
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()


def _example(service: Service, has_key: bool) -> dict[str, str]:
    """A request that this server can answer, once a key is filled in."""
    model = next(iter(service.models.values())).info
    q = "비가 와요." if model.source == "ko" else "It is raining."
    fields = {"q": q, "source": model.source, "target": model.target}
    return fields | {"api_key": ""} if has_key else fields


def _takes(
    example: dict[str, str], body: type[Body], kinds: tuple[str, ...] = _CONTENT_TYPES
) -> dict[str, Any]:
    """A route's OpenAPI entry. FastAPI cannot infer it, since the route reads the body itself."""
    schema = body.model_json_schema()
    schema["examples"] = [{name: example[name] for name in example if name in body.model_fields}]
    # Swagger UI fills a form field by field, and makes up "string" where it finds no example.
    fields = {
        name: field
        if field.get("default") is not None
        else field | {"examples": [example.get(name, "")]}
        for name, field in schema["properties"].items()
    }
    form = schema | {"properties": fields}
    content = {kind: {"schema": schema if "json" in kind else form} for kind in kinds}
    return {
        "openapi_extra": {"requestBody": {"required": True, "content": content}},
        "response_model_exclude_none": True,
        "responses": {
            status: {"model": protocol.ErrorBody, "description": meaning}
            for status, meaning in _ERRORS.items()
        },
    }


async def _error_reply(_: Request, error: Exception) -> JSONResponse:
    match error:
        case Refusal():
            return error.response()
        case HTTPException():  # from the router, or for a static file
            cause: Cause = "wrong-method" if error.status_code == 405 else "not-found"
            response = Refusal(cause, error.detail).response()
            response.headers.update(error.headers or {})
            return response
        case SettingsError() | CorpusError():
            return Refusal("bad-input", str(error)).response()
        case ModuleNotFoundError():
            return Refusal("missing-package", missing_package(error)).response()
    return Refusal("failed", "The server failed. Its log tells where.").response()
