from io import BytesIO
from urllib.parse import unquote

import openpyxl
import pytest
import requests

import hanyeong
from hanyeong.server import limits


def upload(server, name, content, **fields):
    content = content.encode() if isinstance(content, str) else content
    fields = {"source": "ko", "target": "en"} | fields
    return server.post("/translate_file", data=fields, files={"file": (name, content)})


def download(response):
    return requests.get(response.json()["translatedFileUrl"], timeout=100)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "비가 와요.\n\n내일 만나자.\n".encode("cp949")),
        ("a.MD", "# 비가 와요.\n\n`코드`\n".encode("utf-8-sig")),
        ("a.srt", "1\r\n00:00:01,000 --> 00:00:02,000\r\n비가 와요.\r\n".encode("utf-16")),
        ("a.json", '{"rain": "비가 와요."}'.encode()),
        ("a.csv", "id,text\n1,비가 와요.\n".encode()),
    ],
)
def test_a_file_comes_back_as_translate_file_writes_it(server, models, tmp_path, name, content):
    source, output = tmp_path / name, tmp_path / f"out-{name}"
    source.write_bytes(content)
    hanyeong.translate_file(models["ko-en"].translator, source, output)
    assert download(upload(server, name, content, source="auto")).content == output.read_bytes()
    assert b"raining" in output.read_bytes().replace(b"\0", b"")


def test_a_workbook_gets_the_chosen_column_translated(server):
    book, content = openpyxl.Workbook(), BytesIO()
    book.active.append(["one", "two"])
    book.active.append(["내일 만나자.", "비가 와요."])
    book.save(content)
    fetched = download(upload(server, "a.xlsx", content.getvalue(), column="two"))
    _, row = openpyxl.load_workbook(BytesIO(fetched.content)).active.values
    assert row == ("내일 만나자.", "비가 와요.", "It is raining.")


def test_a_page_is_saved_under_its_name_and_never_shown(server):
    fetched = download(upload(server, "../폴더/내 글;.html", "<p>비가 와요.</p>"))
    assert fetched.text == "<p>It is raining.</p>"
    assert fetched.headers["Content-Type"] == "application/octet-stream"
    kind, name = fetched.headers["Content-Disposition"].split(";")
    assert (kind, unquote(name)) == ("attachment", " filename*=UTF-8''내 글;_en.html")


def test_a_file_in_the_wrong_language_gets_a_warning_with_its_place(server):
    [warning] = upload(server, "a.txt", "This is all in English.", source="auto").json()["warnings"]
    assert (warning["code"], warning["fields"]["place"]) == ("wrong-language", "line 1")


@pytest.mark.parametrize(
    ("name", "content", "fields", "code"),
    [
        ("a.pdf", "%PDF", {}, "unsupported-file"),
        ("a", "비가 와요.", {}, "unsupported-file"),
        ("a.docx", "not a zip", {}, "bad-input"),
        ("a.json", "{", {}, "bad-input"),
        ("a.txt", "비가 와요.", {"column": "1"}, "invalid-field"),
        ("a.txt", "비가 와요.", {"target": "ko"}, "unsupported-language"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(server, name, content, fields, code):
    refused = upload(server, name, content, **fields)
    assert (refused.status_code, refused.json()["code"]) == (400, code)


def test_a_file_is_never_a_path_on_the_server(server, corpus):
    fields = {"file": str(corpus), "source": "ko", "target": "en"}
    assert server.post("/translate_file", json=fields).json()["fields"] == {"field": "file"}


def test_a_long_file_is_refused_before_any_of_it_is_translated(start, echoes):
    lines = ("가" * 100 + "\n") * (limits.TOTAL_CHARACTERS // 100)
    assert upload(start(echoes), "a.txt", lines + "가").json()["code"] == "too-long"
    assert not echoes["ko-en"].translator.calls


def test_translated_files_are_kept_within_a_size_and_a_time(start, models, monkeypatch):
    monkeypatch.setattr(limits, "DOWNLOAD_BYTES", 2 * len("It is raining.\n"))
    server = start(models)
    replies = [upload(server, "a.txt", "비가 와요.") for _ in range(3)]
    assert [download(reply).status_code for reply in replies] == [404, 200, 200]
    monkeypatch.setattr(limits, "DOWNLOAD_MINUTES", 0)
    assert download(upload(server, "a.txt", "비가 와요.")).json()["code"] == "not-found"
