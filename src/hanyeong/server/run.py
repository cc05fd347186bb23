"""Opens the port, and serves until a signal comes."""

import logging
import socket
import traceback
from collections.abc import Iterable
from typing import Any

import uvicorn
from fastapi import FastAPI

from hanyeong.errors import SettingsError
from hanyeong.events import Listener, Notice
from hanyeong.server.access import Access, is_loopback
from hanyeong.server.app import create_app
from hanyeong.server.service import Service


def serve(
    listener: socket.socket,
    service: Service,
    api_key: str | None,
    origins: Iterable[str],
    progress: Listener,
) -> None:
    address, port = listener.getsockname()[:2]
    access = Access(key=api_key, origins=origins, loopback=is_loopback(address))
    if not access.loopback and access.key is None:
        message = "Other machines can reach this address, and there is no key."
        progress(Notice("no-key", f"{message} Set one with --api-key.", warning=True))
    service.warm_up()
    server = create_server(create_app(service, access))
    _log_without_text()
    url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
    progress(Notice("serving", f"Serving {' and '.join(service.models)} at {url} (Ctrl-C stops)"))
    server.run([listener])


def listen(host: str, port: int) -> socket.socket:
    if not host.strip():  # to a socket, that means every address
        raise SettingsError("--host is empty. Give an address, such as 127.0.0.1.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host.strip("[]"), port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        cause = (getattr(error, "strerror", None) or str(error)).partition(" (while")[0]
        raise SettingsError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --host or --port."
        ) from error
    # Without this, a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def create_server(app: FastAPI) -> uvicorn.Server:
    """On SIGTERM or Ctrl-C it stops listening, and answers the requests that it has."""
    # No access log, since some clients put the text and the key in the address.
    return uvicorn.Server(
        uvicorn.Config(app, log_config=None, access_log=False, ws="none", server_header=False)
    )


class _WithoutText(logging.Formatter):
    """Gives an exception's place and type. Its message may quote a user's text."""

    def formatException(self, exc_info: Any) -> str:
        kind, _, frames = exc_info
        return "".join([*traceback.format_tb(frames), kind.__name__])


def _log_without_text() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_WithoutText("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # it quotes bad bytes
