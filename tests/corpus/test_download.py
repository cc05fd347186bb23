import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote

import pytest
from corpus.corpus_files import PAIRS, read, read_aloud, refusal, tsv, zipped

from hanyeong.corpus.sources import download
from hanyeong.events import Progress


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        if (served := self.server.files.get(unquote(self.path))) is None:
            return self.send_error(404)
        body, length = served
        self.send_response(200)
        if length is not None:
            self.send_header("Content-Length", str(length))
        self.end_headers()
        return self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests = {}, 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        opus = download.OPUS_URL.replace("https://object.pouta.csc.fi", server.url)
        assert opus.startswith(server.url)
        monkeypatch.setattr(download, "OPUS_URL", opus)
        monkeypatch.setenv("HANYEONG_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_url_is_downloaded_once_with_progress(server):
    body = tsv(PAIRS).encode()
    server.files["/내 말뭉치.tsv?v=1"] = body, len(body)
    url, events = f"{server.url}/내 말뭉치.tsv?v=1", []
    assert read(url, progress=events.append) == read(url) == PAIRS
    assert server.requests == 1
    assert Progress("Downloading 내_말뭉치.tsv", len(body), len(body)) in events


def test_an_open_corpus_states_its_licence(server):
    members = {
        "README": "Corpus Name: TED2020",
        "LICENSE": "Some terms",
        "TED2020.en-ko.ko": "\n".join(ko for ko, _ in PAIRS),
        "TED2020.en-ko.en": "\n".join(en for _, en in PAIRS),
        "TED2020.en-ko.xml": "<cesAlign/>",
    }
    server.files["/OPUS-TED2020/v1/moses/en-ko.txt.zip"] = zipped(members), None
    for _ in ("downloaded", "cached"):
        pairs, said = read_aloud("opus:TED2020")
        assert pairs == PAIRS
        assert "CC BY-NC-ND 4.0" in said


WHOLE = zipped({"a.tsv": tsv(PAIRS)})


@pytest.mark.parametrize(
    ("served", "cause"),
    [
        (None, "404"),
        ((WHOLE[:50], len(WHOLE)), "closed after 50 bytes"),
        ((WHOLE[:50], None), "not a whole zip"),
        ((b"<!DOCTYPE html><p>Sign in", None), "web page"),
    ],
)
def test_a_failed_download_leaves_nothing(server, tmp_path, served, cause):
    server.files["/a.zip"] = served
    assert cause in refusal(f"{server.url}/a.zip")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    server.files["/a.zip"] = WHOLE, len(WHOLE)
    assert read(f"{server.url}/a.zip") == PAIRS
