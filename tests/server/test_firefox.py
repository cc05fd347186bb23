"""The page's main path in Firefox, driven by Marionette, which Firefox has built in.

Playwright needs its own build of Firefox, or commands that Debian's does not have.
"""

import json
import os
import socket
import subprocess
import time

import pytest
from browser import PATIENCE_MS, find

PREFERENCES = {
    "marionette.port": 0,  # any that is free; Firefox names it in a file
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "dom.ipc.processPrelaunch.enabled": False,
}
TAB, ENTER, RIGHT = "\ue004", "\ue007", "\ue014"  # WebDriver's codes


def wait_until(is_true, explain):
    deadline = time.monotonic() + 3 * PATIENCE_MS / 1000
    while not is_true():
        assert time.monotonic() < deadline, explain()
        time.sleep(0.2)


class Firefox:
    """Each message is its length, a colon, and JSON."""

    def __init__(self, stream):
        self._stream = stream
        self._receive()  # a greeting
        self.call("NewSession")

    def _receive(self):
        length = b""
        while (digit := self._stream.read(1)).isdigit():
            length += digit
        return json.loads(self._stream.read(int(length)))

    def call(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        *_, error, result = self._receive()
        assert error is None, error
        return result.get("value")

    def evaluate(self, expression):
        script = f"const $ = (css) => document.querySelector(css); return {expression}"
        return self.call("ExecuteScript", script=script, args=[])

    def expect(self, expression, value):
        wait_until(lambda: self.evaluate(expression) == value, lambda: self.evaluate(expression))

    def act(self, command, css, **parameters):
        [element] = self.evaluate(f"$('{css}')").values()
        self.call(command, id=element, **parameters)

    def press(self, *keys):
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.call("PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])


@pytest.fixture
def firefox(tmp_path):
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items())
    (tmp_path / "user.js").write_text("".join(lines))
    command = [find("firefox-esr", "firefox"), "--headless", "--marionette", "--profile", tmp_path]
    port = tmp_path / "MarionetteActivePort"
    with subprocess.Popen(command, env=os.environ | {"HOME": str(tmp_path)}) as process:
        try:
            wait_until(lambda: port.exists() and port.read_text(), lambda: "It did not start.")
            address = ("127.0.0.1", int(port.read_text()))
            with socket.create_connection(address, 3 * PATIENCE_MS / 1000) as connection:
                yield Firefox(connection.makefile("rwb"))
        finally:
            process.kill()


def test_typing_the_attention_view_undo_and_a_file(server, firefox, tmp_path):
    firefox.call("Navigate", url=server.url)
    firefox.act("ElementSendKeys", "#source", text="비가 와요.")
    firefox.expect("$('#target').textContent", "It is raining.")
    assert firefox.evaluate("$('#alternatives').children.length")

    firefox.press(TAB, TAB, TAB, ENTER)  # Clear, Copy, and then the view
    reply = server.post("/explain", json={"q": "비가 와요.", "source": "ko", "target": "en"}).json()
    firefox.expect("$('#ribbons').children.length", len(reply["targetPieces"]))
    firefox.press(TAB, RIGHT)
    firefox.expect("$('#reading').textContent.split(',')[0]", "For “is”")

    firefox.act("ElementClick", "#clear")
    firefox.call("Refresh")
    firefox.act("ElementClick", "#undo")
    firefox.expect("$('#target').textContent", "It is raining.")

    (tmp_path / "a.txt").write_bytes("비가 와요.\n".encode())
    firefox.act("ElementSendKeys", "#file", text=str(tmp_path / "a.txt"))
    firefox.expect("$('#download').checkVisibility()", True)
    assert server.get(firefox.evaluate("$('#download').pathname")).text == "It is raining.\n"
