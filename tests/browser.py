"""Fixtures for tests that look at a page in headless Chromium."""

import asyncio
import contextlib
import os
import shutil
from urllib.parse import urlsplit

import pytest

PATIENCE_MS = 60_000  # a busy machine is no failure
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]


@contextlib.contextmanager
def running(loop):
    """Playwright marks its event loop as running in this thread, where `asyncio.run` then refuses
    to start. So the mark is set only while Playwright is in use."""
    asyncio._set_running_loop(loop)
    try:
        yield
    finally:
        asyncio._set_running_loop(None)


def is_local(url):
    parts = urlsplit(url)
    inline = parts.scheme in ("file", "data", "blob", "about")
    return inline or parts.hostname in ("127.0.0.1", "localhost", "::1")


def find(*programs):
    if program := next(filter(None, map(shutil.which, programs)), None):
        return program
    give_up = pytest.fail if os.environ.get("HANYEONG_REQUIRE_BROWSER") == "1" else pytest.skip
    give_up(f"No browser on PATH: install one of {', '.join(programs)}.")


@pytest.fixture(scope="session")
def browser():
    program = find("chromium", "chromium-browser", "google-chrome")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    playwright = sync_playwright().start()
    loop = asyncio.get_running_loop()
    with running(loop):
        try:
            chromium = playwright.chromium.launch(executable_path=program, args=OFFLINE)
        except BaseException:
            playwright.stop()
            raise
    yield chromium
    with running(loop):
        chromium.close()
        playwright.stop()


@pytest.fixture
def page(browser):
    """A fresh page. A script error, a dialog or a request to another machine fails the test."""
    faults = []

    def dismiss(dialog):
        faults.append(f"dialog: {dialog.message}")
        dialog.dismiss()

    def block(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    with running(browser._loop):
        context = browser.new_context(locale="en-US")
        context.set_default_timeout(PATIENCE_MS)
        context.route(lambda url: not is_local(url), block)
        opened = context.new_page()
        opened.on("pageerror", lambda error: faults.append(f"script error: {error}"))
        opened.on("dialog", dismiss)
        yield opened
        opened.unroute_all(behavior="ignoreErrors")
        context.close()
    assert not faults
