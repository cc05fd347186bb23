"""A client for OpenAI's chat API, which llama.cpp, Ollama and vLLM also serve."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from threading import Event
from typing import Any, TypeVar

import httpx2

from hanyeong.errors import ModelError, SettingsError
from hanyeong.events import Listener, Notice
from hanyeong.text.normalize import normalize

KEY = "HANYEONG_TEACHER_KEY"  # not OPENAI_API_KEY, which would then go to any server
TIMEOUT = httpx2.Timeout(300, connect=10)  # seconds; a large model on a CPU is slow
WAITS = (1.0, 2.0, 4.0, 8.0, 16.0, 32.0)  # seconds before each retry
LONGEST_WAIT = 600  # seconds; a server that asks for more ends the run
_RETRIED = (408, 429, 500, 502, 503, 504)
_T = TypeVar("_T")


class ServerError(ModelError):
    status: int | None = None


class Chat:
    """Several threads may use it at once. When one has to wait, they all do."""

    def __init__(self, address: str) -> None:
        try:
            url = httpx2.URL(address)
        except httpx2.InvalidURL:
            url = httpx2.URL()
        if not url.host or url.userinfo or url.query:  # not quoted, since it may hold a secret
            raise SettingsError(
                "Give the teacher's URL as in http://localhost:8080/v1, with no password or "
                f"query. A key goes in the environment variable {KEY}."
            )
        path = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self.url = str(url.copy_with(path=path))
        self.is_local = url.host in ("localhost", "127.0.0.1", "::1", "0.0.0.0")
        self._key = os.environ.get(KEY, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise SettingsError(f"{KEY} has a character that a key cannot have. Set it again.")
        self._client = httpx2.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=TIMEOUT,
            trust_env=not self.is_local,  # text for this computer never goes through a proxy
        )
        self._closed, self._resume_at, self._was_up = Event(), 0.0, False

    def close(self) -> None:
        self._closed.set()
        self._client.close()

    def models(self, progress: Listener) -> list[str]:
        return self._request("models", None, lambda r: [str(m["id"]) for m in r["data"]], progress)

    def complete(self, request: dict[str, Any], progress: Listener) -> tuple[str, str | None]:
        """The reply, and the reason why it ended."""

        def parse(response: Any) -> tuple[str, str | None]:
            choice = response["choices"][0]
            return str.strip(choice["message"].get("content") or ""), choice.get("finish_reason")

        return self._request("chat/completions", request, parse, progress)

    def _request(
        self, path: str, body: object, parse: Callable[[Any], _T], progress: Listener
    ) -> _T:
        status = None
        for wait in (*WAITS, None):
            while (pause := self._resume_at - time.monotonic()) > 0:
                if self._closed.wait(pause):
                    raise ServerError("The run has ended.")
            try:
                response = self._client.request("POST" if body else "GET", path, json=body)
            except httpx2.RequestError as error:
                status, problem = None, f"did not answer ({self._quoted(repr(error))})"
                if isinstance(error, httpx2.ConnectError) and not self._was_up:
                    break  # a mistaken URL, which no retry mends
            else:
                status, self._was_up = response.status_code, True
                with suppress(ValueError, LookupError, TypeError, AttributeError):
                    if response.is_success:
                        return parse(response.json())
                problem = f"answered {status} ({self._quoted(response.text)})"
                wait = max(wait, _retry_after(response)) if wait and status in _RETRIED else None
            if wait is None or wait > LONGEST_WAIT:
                break
            progress(Notice("retry", f"{self.url} {problem}. Trying again in {wait:.0f} s.", True))
            self._resume_at = max(self._resume_at, time.monotonic() + wait)
        remedy = f"Check {KEY}" if status in (401, 403) else "Check the server, its URL and model"
        failure = ServerError(f"{self.url} {problem}. {remedy}. Answers so far are kept.")
        failure.status = status
        raise failure

    def _quoted(self, text: str) -> str:
        """Some servers repeat the key in their errors."""
        return normalize(text.replace(self._key, "***") if self._key else text)[:300]


def _retry_after(response: httpx2.Response) -> float:
    """The header has seconds or a date."""
    value = response.headers.get("Retry-After", "0")
    with suppress(ValueError):
        return float(value)
    with suppress(ValueError):
        return parsedate_to_datetime(value).timestamp() - time.time()
    return 0
