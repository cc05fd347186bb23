"""Opens the port, and serves until a signal comes."""

import asyncio
import errno
import logging
import os
import socket
import traceback
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.h11_impl import H11Protocol

from hanyeong.config import DIRECTIONS
from hanyeong.corpus import Sources
from hanyeong.errors import SettingsError
from hanyeong.events import Listener, Notice, ignore
from hanyeong.files import StrPath
from hanyeong.server import limits
from hanyeong.server.access import Access, is_loopback
from hanyeong.server.app import create_app
from hanyeong.server.service import Model, Service
from hanyeong.translation.options import DecodeOptions

_AIRPLAY_PORT = 5000


def serve(
    *models: StrPath,
    host: str = "127.0.0.1",
    port: int = 5000,
    api_key: str | None = None,
    allow_origin: str | Iterable[str] = (),
    memory: Sources | None = None,
    glossary: Sources | None = None,
    encoding: str | None = None,
    beam: int = DecodeOptions.beam,
    batch_size: int = DecodeOptions.batch_size,
    engine: str = "auto",
    device: str = "auto",
    progress: Listener = ignore,
) -> None:
    """Serve the models, or both ready ones, until a signal comes.

    When it is ready, `progress` gets the notice `serving`, with the address as its field `url`.
    """
    options = DecodeOptions(beam=beam, batch_size=batch_size, glossary=glossary, memory=memory)
    origins = [allow_origin] if isinstance(allow_origin, str) else allow_origin
    with listen(host, port) as listener:  # first, so that a taken port fails at once
        address, port = listener.getsockname()[:2]
        access = Access(key=api_key, origins=origins, loopback=is_loopback(address))
        if not access.loopback and access.key is None:
            message = "Other machines can reach this address, and there is no key."
            progress(Notice("no-key", f"{message} Set one with --api-key.", warning=True))
        names = [os.fspath(model) for model in models] or list(DIRECTIONS)
        loaded = [Model.load(name, options, engine, device, progress) for name in names]
        service = Service(loaded, options, progress, encoding)
        service.warm_up()
        server = create_server(create_app(service, access))
        _log_without_text()
        url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
        message = f"Serving {' and '.join(service.models)} at {url} (Ctrl-C stops)"
        progress(Notice("serving", message, fields={"url": url}))
        server.run([listener])


def listen(host: str, port: int) -> socket.socket:
    if not host.strip():  # to a socket, that means every address
        raise SettingsError("--host is empty. Give an address, such as 127.0.0.1.")
    try:
        listener = _bind(host, port)
    except (OSError, OverflowError, TypeError) as error:
        cause = (getattr(error, "strerror", None) or str(error)).partition(" (while")[0]
        remedy = "Choose another --host or --port."
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            cause = "another program has it"
            cause += " (on macOS, AirPlay does)" if port == _AIRPLAY_PORT else ""
            remedy = f"Try --port {_free_port(host, port)}."
        raise SettingsError(f"Cannot listen on {host}, port {port}: {cause}. {remedy}") from error
    # Without this, a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    return socket.create_server((host.strip("[]"), port), family=family)


def _free_port(host: str, taken: int) -> int:
    """One of the next few, or else 0, which takes any."""
    for port in range(taken + 1, taken + 10):
        with suppress(OSError, OverflowError), _bind(host, port):
            return port
    return 0


def create_server(app: FastAPI) -> uvicorn.Server:
    """On SIGTERM or Ctrl-C it stops listening, and answers the requests that it has."""
    config = uvicorn.Config(
        app,
        http=_Connection,
        ws="none",
        log_config=None,
        access_log=False,  # some clients put the text and the key in the address
        server_header=False,
    )
    return uvicorn.Server(config)


class _Connection(H11Protocol):
    """Closes when a request's headers do not come in time. uvicorn would wait for ever."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._timer = self.loop.call_later(limits.HEADER_SECONDS, self._close_if_idle)

    def on_response_complete(self) -> None:
        self._timer.cancel()
        self._timer = self.loop.call_later(limits.HEADER_SECONDS, self._close_if_idle)
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def _close_if_idle(self) -> None:
        if self.cycle is None or self.cycle.response_complete:
            self.transport.close()


class _WithoutText(logging.Formatter):
    """Gives an exception's place and type. Its message may quote a user's text."""

    def formatException(self, exc_info: Any) -> str:
        kind, _, frames = exc_info
        return "".join([*traceback.format_tb(frames), kind.__name__])


def _log_without_text() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_WithoutText("%(asctime)s %(levelname)s %(message)s"))
    for logger in map(logging.getLogger, ("uvicorn", "asyncio")):
        logger.handlers, logger.propagate = [handler], False
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # it quotes bad bytes
