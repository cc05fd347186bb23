import http.client
import json
import logging
import os
import re
import signal
import socket
import subprocess
import sys
from unittest.mock import MagicMock

import pytest
import requests
from helpers import command
from typer.testing import CliRunner

from hanyeong import SettingsError
from hanyeong.cli import app
from hanyeong.server import run


def invoke(*arguments):
    return CliRunner().invoke(app, ["serve", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def root_logger(monkeypatch):
    """Takes back the handler that the server puts on it."""
    monkeypatch.setattr(logging.root, "handlers", [])


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_finishes_the_open_request_and_nothing_is_logged(trained, name):
    line = command("serve", trained, "--port=0", without=["torch", "matplotlib", "sacrebleu"])
    env, stop = os.environ | {"HANYEONG_API_KEY": "k3y"}, signal.Signals[name]
    with subprocess.Popen(
        line, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as server:
        try:
            port = int(re.search(rb"http://127\.0\.0\.1:(\d+)", server.stdout.readline())[1])
            url = f"http://127.0.0.1:{port}/translate"
            fields = {"q": "비가 와요.", "source": "ko", "target": "en"}
            keyed = fields | {"api_key": "k3y"}
            assert requests.post(url, params=fields).status_code == 403
            broken = {"Content-Type": "multipart/form-data; boundary=x"}
            assert requests.post(url, data=b"private", headers=broken).status_code == 400
            missing = requests.post(url.replace("translate", "explain"), params=keyed)
            assert missing.status_code == 501 and "needs torch" in missing.json()["error"]

            body = json.dumps(keyed).encode()
            idle, slow = (http.client.HTTPConnection("127.0.0.1", port, 60) for _ in range(2))
            slow.request("POST", "/translate", body[:5], {"Content-Length": str(len(body))})
            idle.request("GET", "/health")
            idle.getresponse().read()
            server.send_signal(stop)
            assert idle.sock.recv(1) == b""  # the server has begun to stop
            slow.send(body[5:])
            assert json.load(slow.getresponse()) == {"translatedText": "It is raining."}
            assert (server.stdout.read(), server.wait()) == (b"", 128 + stop)
        finally:
            server.kill()


def test_a_failure_is_logged_without_the_text(start, echoes, root_logger, capsys):
    run._log_without_text()
    server, text = start(echoes), "fail " + "비밀"[::-1]
    failed = server.translate(text)
    assert (failed.status_code, failed.json()["code"]) == (500, "failed")
    assert server.translate("네").ok
    log = capsys.readouterr().err
    assert "RuntimeError" in log and "in translate" in log
    assert "밀비" not in log + failed.text


@pytest.mark.parametrize(
    ("host", "bound", "options", "warned"),
    [
        ("localhost", "127.0.0.1", [], False),
        ("::1", "::1", [], False),
        ("0.0.0.0", "0.0.0.0", [], True),
        ("::", "::", [], True),
        ("localhost", "192.168.0.2", [], True),  # the address counts, not the name
        ("0.0.0.0", "0.0.0.0", ["--api-key=k"], False),
    ],
)
def test_listening_elsewhere_without_a_key_warns(
    trained, monkeypatch, root_logger, host, bound, options, warned
):
    # Only the socket and uvicorn are stand-ins, so that no real port is open to other machines.
    sockets, create_app = MagicMock(), MagicMock()
    sockets.create_server().__enter__().getsockname.return_value = (bound, 7)
    monkeypatch.setattr(run, "socket", sockets)
    monkeypatch.setattr(run, "create_app", create_app)
    monkeypatch.setattr(run, "create_server", MagicMock())
    shown = invoke(trained, f"--host={host}", "--port=7", *options).stderr
    assert sockets.create_server.call_args.args == ((host, 7),)
    assert "Serving ko-en" in shown and ("there is no key" in shown) == warned
    _, access = create_app.call_args.args
    assert access.loopback == (bound in ("127.0.0.1", "::1"))


def test_mistakes_are_found_before_serving(trained):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(SettingsError, match="Cannot listen on"),
    ):
        invoke(trained, "--port", taken.getsockname()[1])
    for option, message in (
        (trained, "both translate"),
        ("--beam=0", "beam"),
        ("--host=", "empty"),
    ):
        with pytest.raises(SettingsError, match=message):
            invoke(trained, option, "--port=0")
