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
from helpers import command, write_tsv
from typer.testing import CliRunner

from hanyeong import SettingsError
from hanyeong.cli import app
from hanyeong.server import run


def invoke(*arguments):
    return CliRunner().invoke(app, ["serve", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def loggers(monkeypatch):
    """Takes back the handler that the server puts on them."""
    for logger in map(logging.getLogger, ("uvicorn", "asyncio")):
        monkeypatch.setattr(logger, "handlers", [])
        monkeypatch.setattr(logger, "propagate", True)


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


def test_a_failure_is_logged_without_the_text(start, echoes, loggers, capsys):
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
    trained, monkeypatch, loggers, host, bound, options, warned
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


def test_a_taken_port_is_refused_with_a_free_one(trained):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        with pytest.raises(SettingsError, match="another program has it") as refused:
            invoke(trained, "--port", taken.getsockname()[1])
        other = int(re.search(r"Try --port (\d+)", str(refused.value))[1])
        socket.create_server(("127.0.0.1", other)).close()


def test_the_memory_and_the_glossary_are_the_servers(trained, tmp_path):
    memory = write_tsv(tmp_path / "memory.tsv", [("비가 와요.", "Rain is falling.")])
    glossary = write_tsv(tmp_path / "terms.tsv", [("한영", "Hanyeong"), ("서버", "server")])
    line = command("serve", trained, "--port=0", "--memory", memory, "--glossary", glossary)
    with subprocess.Popen(line, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            url = next(m[0] for said in process.stderr if (m := re.search(r"http://\S+", said)))
            languages = {"source": "ko", "target": "en"}

            def translate(q, **fields):
                return requests.post(f"{url}/translate", json={"q": q} | languages | fields).json()

            found = translate("비가 와요. 내일 만나자.", sentences=True)["sentences"]
            assert [(each["translation"], each["origin"]) for each in found] == [
                ("Rain is falling.", "memory"),
                ("See you tomorrow.", "model"),
            ]
            assert translate(["한영", "서버"])["translatedText"] == ["Hanyeong", "server"]
            mixed = translate(["한영", "서버"], glossary={"서버": "host"})
            assert mixed["translatedText"] == ["Hanyeong", "host"]

            write_tsv(memory, [("비가 와요.", "It rains.")])
            files = {"file": ("a.md", "# 비가 와요.\n\n서버\n")}
            reply = requests.post(f"{url}/translate_file", data=languages, files=files).json()
            assert requests.get(reply["translatedFileUrl"]).text == "# It rains.\n\nserver\n"
        finally:
            process.kill()


def test_mistakes_are_found_before_serving(trained):
    for option, message in (
        (trained, "both translate"),
        ("--beam=0", "beam"),
        ("--host=", "empty"),
    ):
        with pytest.raises(SettingsError, match=message):
            invoke(trained, option, "--port=0")
