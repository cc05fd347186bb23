"""Models by name, from a mock hub on loopback. Each case is a process, since the hub's client
reads its address on import."""

import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import marian
import pytest
from helpers import run

import hanyeong

NAME = "someone/opus-mt-ko-en"


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    root = tmp_path_factory.mktemp("hub")
    marian.build(root / NAME, safetensors=False)
    (root / "someone/t5").mkdir()
    (root / "someone/t5/config.json").write_text('{"model_type": "t5"}')
    return root


@pytest.fixture
def hub(models):
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.asked.append(self.path)
            name, _, file = self.path[1:].partition("/resolve/")
            file = models / name / file.partition("/")[2]
            body = file.read_bytes() if file.is_file() else b""
            self.send_response(200 if file.is_file() else 404 if file.parent.is_dir() else 401)
            if not file.is_file():
                known = (models / name).is_dir()
                self.send_header("X-Error-Code", "EntryNotFound" if known else "RepoNotFound")
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def dead_port():
    with socket.socket() as held:  # ours, and nothing listens on it
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def translate(name, port, home, cache="cache"):
    env = {
        "HF_ENDPOINT": f"http://127.0.0.1:{port}",
        "HF_HOME": str(home / "hf"),
        "HF_HUB_CACHE": str(home / "hf/hub"),
        "HF_HUB_OFFLINE": "0",
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": "1",
        "HANYEONG_CACHE": str(home / cache),
        "NO_PROXY": "127.0.0.1",
        "no_proxy": "127.0.0.1",
    }
    done = run("translate", name, "비가 와요.", env=env)
    return done.returncode, done.stdout.decode().strip(), done.stderr.decode()


def test_a_model_is_fetched_once(hub, models, dead_port, tmp_path, monkeypatch):
    monkeypatch.setenv("HANYEONG_CACHE", str(tmp_path / "local"))
    expected = hanyeong.Translator.load(models / NAME).translate("비가 와요.").text
    status, text, errors = translate(NAME, hub.server_port, tmp_path)
    assert (status, text) == (0, expected), errors
    assert f"Converted {NAME}" in errors
    assert "%|" not in errors  # the client draws no bars of its own

    hub.asked.clear()
    assert translate(NAME, hub.server_port, tmp_path)[:2] == (0, expected)
    assert not hub.asked
    # Without a network, what the hub's client has kept is enough to convert again.
    assert translate(NAME, dead_port, tmp_path, cache="other")[:2] == (0, expected)


@pytest.mark.parametrize(
    ("name", "words"),
    [("someone/nothing", "nor as a model on the Hugging Face hub"), ("someone/t5", "type 't5'")],
)
def test_an_unknown_name_or_another_architecture(name, words, hub, tmp_path):
    status, _, errors = translate(name, hub.server_port, tmp_path)
    assert status == 2 and name in errors and words in errors and "Traceback" not in errors
    assert all(path.endswith("config.json") for path in hub.asked if "/resolve/" in path)


def test_no_network(dead_port, tmp_path):
    status, _, errors = translate(NAME, dead_port, tmp_path)
    assert status == 2 and "Check the connection" in errors and "Traceback" not in errors


def test_a_mistaken_path_is_not_sent_to_the_hub(hub, tmp_path, monkeypatch):
    (tmp_path / "models").mkdir()
    monkeypatch.chdir(tmp_path)
    for name in ["models/typo", "./other/typo"]:
        status, _, errors = translate(name, hub.server_port, tmp_path)
        assert status == 2 and "does not exist. " in errors
    assert not hub.asked
