import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote

import pytest
from corpus.corpus_files import PAIRS, read, read_aloud, refusal, tsv, zipped

from hanyeong.corpus import download
from hanyeong.events import Progress


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        if (served := self.server.files.get(unquote(self.path))) is None:
            return self.send_error(404)
        body, length = served
        tag, asked = self.server.tag, self.headers["Range"]
        start = int(asked[6:-1]) if asked and self.headers["If-Range"] == tag else 0
        self.server.starts.append(start)
        self.send_response(206 if start else 200)
        if tag:
            self.send_header("ETag", tag)
        if length is not None:
            self.send_header("Content-Length", str(length - start))
        self.end_headers()
        return self.wfile.write(body[start:])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.starts, server.tag = {}, 0, [], None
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


@pytest.mark.parametrize(("tag", "start"), [('"first"', 49), ('"changed"', 0)])
def test_a_download_resumes_unless_the_file_has_changed(server, tag, start):
    server.files["/a.zip"], server.tag = (WHOLE[:50], len(WHOLE)), '"first"'
    assert "closed after 50 bytes" in refusal(f"{server.url}/a.zip")
    whole = WHOLE if start else zipped({"b.tsv": tsv(PAIRS)})
    server.files["/a.zip"], server.tag = (whole, len(whole)), tag
    assert read(f"{server.url}/a.zip") == PAIRS
    assert server.starts == [0, start]
