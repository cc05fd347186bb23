"""Who may use the server.

Loopback keeps other machines out, but not the sites open in this machine's browser. Such a site
can post a form to the server, which shows in the Origin header. Or it can point its own name at
127.0.0.1 (DNS rebinding), which shows in the Host header. With a key, neither can do harm.
"""

import ipaddress
import re
import secrets
from collections.abc import Iterable

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hanyeong.errors import SettingsError
from hanyeong.server.refusals import Refusal

_ORIGIN = re.compile(r"\*|[a-z][a-z0-9+.-]*://[^/\s?#@*]+")
_POLICY = "default-src 'self'; base-uri 'none'; frame-ancestors 'none'"
# Swagger UI starts from an inline script, and its icons are data: URLs. No other host is allowed.
_DOCS_POLICY = f"{_POLICY}; script-src 'self' 'unsafe-inline'; img-src 'self' data:"
_HEADERS = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-cache"}


class Access:
    def __init__(
        self, *, key: str | None = None, origins: Iterable[str] = (), loopback: bool = True
    ) -> None:
        if key is not None and not key.strip():
            raise SettingsError("The API key is empty. Give a long random one, or none.")
        self.key = key and key.strip()
        self.origins = [_origin(origin) for origin in origins]
        self.loopback = loopback

    def check_key(self, given: object) -> None:
        if self.key is None:
            return
        given = given.strip() if isinstance(given, str) else given
        # GNOME Dialect knows these two errors by their exact words.
        if given in (None, ""):
            raise Refusal("key-missing", "Please contact the server operator to obtain an API key")
        expected = self.key.encode(errors="surrogateescape")
        if not (isinstance(given, str) and secrets.compare_digest(given.encode(), expected)):
            raise Refusal("key-wrong", "Invalid API key")

    def refusal(self, headers: Headers) -> Refusal | None:
        """Why a request with these headers is refused, if it is."""
        host, origin = headers.get("host", "localhost").lower(), headers.get("origin")
        is_own = is_loopback(re.sub(r":\d*$", "", host).strip("[]"))
        if self.key is None and self.loopback and not (is_own or host in map(_host, self.origins)):
            message = f"The server does not answer to {host}. Use localhost, or --allow-origin."
            return Refusal("host", message, host=host)
        if origin is None or _host(origin) == host or {origin, "*"} & set(self.origins):
            return None
        if self.key is not None and "access-control-request-method" not in headers:
            return None  # it is not a browser that asks on behalf of a page
        message = f"Pages from {origin} may not call the server. Start it with --allow-origin"
        return Refusal("origin", f"{message} {origin}", origin=origin)


class SecurityMiddleware:
    """Refuses what `Access` refuses, and tells browsers to load nothing from another host."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                policy = _DOCS_POLICY if scope["path"] == "/docs" else _POLICY
                MutableHeaders(scope=message).update(_HEADERS | {"Content-Security-Policy": policy})
            await send(message)

        refusal = scope["type"] == "http" and self._access.refusal(Headers(scope=scope))
        app = refusal.response() if refusal else self._app
        await app(scope, receive, send_with_headers)


def is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def _origin(given: str) -> str:
    """As a browser spells it: in lower case, without a path or the scheme's own port."""
    origin = given.strip().lower().removesuffix("/")
    if not _ORIGIN.fullmatch(origin):
        raise SettingsError(
            f"--allow-origin takes * or an origin like https://example.com, not {given!r}."
        )
    return origin.removesuffix(":443" if origin.startswith("https:") else ":80")


def _host(origin: str) -> str:
    return origin.partition("://")[2]
