"""Real servers on loopback, each in a thread of the test's own process."""

import contextlib
import threading

import pytest
import requests

from hanyeong import Notice, Translation
from hanyeong.events import ignore
from hanyeong.server.access import Access
from hanyeong.server.app import create_app
from hanyeong.server.run import create_server, listen
from hanyeong.server.service import Model, Service
from hanyeong.translation.options import DecodeOptions
from hanyeong.translation.results import Alternative


class Client:
    def __init__(self, port):
        self.port, self.url = port, f"http://127.0.0.1:{port}"

    def request(self, method, path, **options):
        return requests.request(method, self.url + path, timeout=100, **options)

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, **options):
        return self.request("POST", path, **options)

    def translate(self, q, headers=None, **fields):
        fields = {"q": q, "source": "ko", "target": "en"} | fields
        return self.post("/translate", json=fields, headers=headers)


class Echo:
    """Stands in for a translator where a test must see what the server asks of it."""

    def __init__(self, direction, styles=()):
        self.direction, self.styles, self.calls = direction, styles, []

    def prepare(self, options, *_):
        return options

    def translate(self, texts, *, n_best, style, **options):
        self.calls.append({"texts": texts, "n_best": n_best, "style": style, **options})
        if any("fail" in text for text in texts):
            raise RuntimeError(f"cannot translate {texts}")
        return [
            Translation(
                text,
                f"{style or 'any'}: {text}",
                0.0,
                tuple(Alternative(f"{rank}: {text}", 0.0) for rank in range(2, n_best + 1)),
                (Notice("in-parts", f"Mind {text}", True),) * ("warn" in text),
            )
            for text in texts
        ]


@contextlib.contextmanager
def running(models, options=None, **access):
    service = Service(models.values(), options or DecodeOptions())
    server = create_server(create_app(service, Access(**access)))
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield Client(listener.getsockname()[1])
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def models(trained):
    return {"ko-en": Model.load(str(trained), DecodeOptions(), "auto", "cpu", ignore)}


@pytest.fixture(scope="module")
def server(models):
    """The trained ko-en model, with the default settings."""
    with running(models) as client:
        yield client


@pytest.fixture
def echoes():
    """Stand-ins for both directions."""
    return {
        "ko-en": Model("<img src=x onerror=alert(1)>", Echo("ko-en")),
        "en-ko": Model("to-korean", Echo("en-ko", ("formal", "polite", "casual"))),
    }


@pytest.fixture
def start():
    """`start(models, **access)` gives the client of a server that lasts as long as the test."""
    with contextlib.ExitStack() as stack:
        yield lambda models, **access: stack.enter_context(running(models, **access))
