"""The routes."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from hanyeong.errors import CorpusError, SettingsError
from hanyeong.server import protocol
from hanyeong.server.access import Access, Guard
from hanyeong.server.bodies import Shape, described, read_fields, validate
from hanyeong.server.pages import add_pages
from hanyeong.server.service import Service, detect

_REFUSALS = {
    400: "A field is missing, empty, unsupported or over its limit",
    403: "The key, the origin or the host name is refused",
    408: "The body came too slowly",
    413: "The body is too large",
    429: "The queue is full",
    500: "The server failed",
}


def create_app(service: Service, access: Access) -> FastAPI:
    app = FastAPI(
        title="hanyeong",
        summary="Korean-English translation, in LibreTranslate's protocol.",
        version=version("hanyeong"),
        docs_url=None,  # FastAPI's own pages come from a CDN
        redoc_url=None,
        redirect_slashes=False,
        telemetry={
            "logs": False,
            "tracing": False,
            "metrics": False,
        },  # they would hold users' text
        exception_handlers=dict.fromkeys(
            (HTTPException, SettingsError, CorpusError, Exception), _refuse
        ),
    )

    async def read(request: Request, shape: type[Shape]) -> Shape:
        fields = await read_fields(request)
        access.check_key(fields.get("api_key"))
        return validate(shape, fields)

    @app.post("/translate", **_takes(protocol.TranslateRequest))
    async def translate(request: Request) -> protocol.Translated:
        """Translate a text, or each of a list of texts."""
        return await service.translate(await read(request, protocol.TranslateRequest))

    @app.post("/detect", name="detect", **_takes(protocol.DetectRequest))
    async def detect_language(request: Request) -> list[protocol.Detection]:
        """Tell Korean from English, by the script."""
        return [detect((await read(request, protocol.DetectRequest)).q)]

    @app.post("/explain", **_takes(protocol.ExplainRequest))
    async def explain(request: Request) -> protocol.Explained:
        """A sentence's subwords, its translation's, and the attention between them."""
        return await service.explain(await read(request, protocol.ExplainRequest))

    @app.get("/languages")
    async def languages() -> list[protocol.Served]:
        """The languages, and what each can be translated into."""
        return service.languages()

    @app.get("/info")
    async def info() -> protocol.Info:
        """The models, their speech levels, and the limits on a text."""
        return protocol.Info(models=service.models(), key_required=access.key is not None)

    @app.get("/health")
    async def health() -> protocol.Health:
        """Whether the server is up. It never waits for a model."""
        return protocol.Health()

    add_pages(app)
    if access.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=access.origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["Retry-After"],
        )
    app.add_middleware(Guard, access=access)
    return app


def _takes(shape: type[Shape]) -> dict[str, Any]:
    return {
        "openapi_extra": described(shape),
        "response_model_exclude_none": True,
        "responses": {
            status: {"model": protocol.Failure, "description": meaning}
            for status, meaning in _REFUSALS.items()
        },
    }


async def _refuse(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, SettingsError | CorpusError):
        return JSONResponse({"error": str(error)}, 400)
    # uvicorn logs the failure after this, and then drops the connection.
    message = "The server failed. Its log tells where."
    return JSONResponse({"error": message}, 500, {"Connection": "close"})
