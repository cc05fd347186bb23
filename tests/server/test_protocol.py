import json
import re
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import get_args

import pytest
from helpers import PAIRS

from hanyeong.server import limits
from hanyeong.server.refusals import Cause

MANUAL = Path(__file__).parents[2] / "docs/serving.md"
FIELDS = {"q": "비가 와요.", "source": "ko", "target": "en"}
JSON = {"Content-Type": "application/json"}


def refusal(response, status=400):
    assert (response.status_code, list(response.json())) == (status, ["error", "code", "fields"])
    return response.json()["error"]


@pytest.mark.parametrize(
    "sent",
    [
        {"json": FIELDS},
        {"json": FIELDS | {"source": "ko-KR", "target": "EN_us", "unknown": 1}},
        {"json": FIELDS | {"format": None, "alternatives": "", "style": "", "api_key": "spare"}},
        {"data": FIELDS},
        {"params": FIELDS},
        {"files": {name: (None, value) for name, value in FIELDS.items()}},
        {"data": "q=비가 와요.&source=ko&target=en".encode()},  # curl -d, with nothing escaped
        {"data": json.dumps(FIELDS, ensure_ascii=False).encode("utf-8-sig")},
        {"data": iter([json.dumps(FIELDS).encode()]), "headers": JSON},  # chunked
    ],
)
def test_every_way_to_send_the_fields_gives_the_same_reply(server, sent):
    assert server.post("/translate", **sent).json() == {"translatedText": "It is raining."}


def test_a_reply_is_what_the_translator_gives(server, models):
    text = "비가 와요.\n\n내일 만나자."
    expected = models["ko-en"].translator.translate(text, n_best=3)
    reply = server.translate(text, alternatives=2).json()
    assert reply["translatedText"] == expected.text == "It is raining.\n\nSee you tomorrow."
    assert reply["alternatives"] == [other.text for other in expected.alternatives] != []


def test_sentences_come_as_the_translator_cut_them(server, models):
    text = "- 비가 와요. 내일 만나자.\n12"
    found = server.translate(text, sentences=True).json()["sentences"]
    assert [(each["source"], each["translation"], each["origin"]) for each in found] == [
        ("비가 와요.", "It is raining.", "model"),
        ("내일 만나자.", "See you tomorrow.", "model"),
    ]
    expected = [each.confidence for each in models["ko-en"].translator.translate(text).sentences]
    assert [each["confidence"] for each in found] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("kind", ["data", "params", "files"])
def test_a_repeated_q_is_a_list(server, kind):
    fields = [("q", "비가 와요."), ("q", ""), ("q", "내일 만나자."), *list(FIELDS.items())[1:]]
    sent = [(name, (None, value)) for name, value in fields] if kind == "files" else fields
    reply = server.post("/translate", **{kind: sent}).json()
    assert reply == {"translatedText": ["It is raining.", "", "See you tomorrow."]}


@pytest.mark.parametrize(
    ("text", "language", "translated_into"),
    [
        ("I had 김치 for lunch", "en", ["ko"]),
        ("The word 사랑해요 means that I love you.", "en", ["ko"]),
        ("Kubernetes Deployment를 삭제합니다.", "ko", ["en"]),
        ("https://example.com/a/long/path 참고", "ko", ["en"]),
        ("<div class='message'>네</div>", "ko", ["en"]),
        ("This is the first line of the text, and it is long.\n감사", "en", ["en", "ko"]),
        ("12", "en", ["en", "ko"]),
        ("これは日本語です。", "en", ["en", "ko"]),  # so that it is not said to be English already
    ],
)
def test_detect_and_translate_agree(start, echoes, text, language, translated_into):
    server = start(echoes)
    [detected] = server.post("/detect", json={"q": text}).json()
    assert detected["language"] == language
    for target in ("en", "ko"):
        reply = server.translate(text, source="auto", target=target).json()
        assert reply["detectedLanguage"] == detected
        assert (reply["translatedText"] != text) == (target in translated_into)


def test_a_warning_carries_what_it_names(server):
    [warning] = server.translate("비가 와요 750.").json()["warnings"]
    assert (warning["code"], warning["fields"]["numbers"]) == ("number", "750")
    assert "750" in warning["message"]


@pytest.mark.parametrize("path", ["/", "/static/page.js", "/docs", "/openapi.json", "/nothing"])
def test_every_reply_forbids_other_hosts_and_framing(server, path):
    headers = server.get(path).headers
    policy = headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy and "frame-ancestors 'none'" in policy
    assert ("unsafe-inline" in policy) == (path == "/docs")
    assert headers["X-Content-Type-Options"] == "nosniff"


def test_html_keeps_its_tags(server):
    reply = server.translate("<p>비가 와요.</p>", format="html").json()
    assert reply["translatedText"] == "<p>It is raining.</p>"


def test_auto_finds_the_korean_in_a_document_that_is_mostly_english(server):
    english = "<p>This is the first paragraph of the page, and it is the longer of the two.</p>"
    reply = server.translate(f"{english}<p>비가 와요.</p>", source="auto", format="html").json()
    assert reply["translatedText"] == f"{english}<p>It is raining.</p>"


def test_with_a_list_each_field_is_a_list(start, echoes):
    reply = (
        start(echoes).translate(["예를 warn", "Yes", "12"], source="auto", alternatives=1).json()
    )
    assert reply["translatedText"] == ["any: 예를 warn", "Yes", "any: 12"]
    assert reply["alternatives"] == [["2: 예를 warn"], [], ["2: 12"]]
    assert reply["detectedLanguage"] == [
        {"confidence": 33.3, "language": "ko"},
        {"confidence": 100, "language": "en"},
        {"confidence": 0, "language": "en"},
    ]
    codes = [[warning["code"] for warning in warnings] for warnings in reply["warnings"]]
    assert codes == [["in-parts"], ["same-language"], []]


def test_style_and_glossary_reach_the_translator_from_a_form(start, echoes):
    fields = {"q": "Tea", "source": "en", "target": "ko", "style": "formal"}
    start(echoes).post("/translate", data=fields | {"glossary": '{"tea": "차"}'})
    [call] = echoes["en-ko"].translator.calls
    assert (call["style"], call["glossary"]) == ("formal", {"tea": "차"})


def test_a_glossary_is_never_a_file_on_the_server(server, corpus):
    for glossary in (str(corpus), json.dumps(str(corpus)), [str(corpus)]):
        assert "Invalid glossary" in refusal(server.translate("네", glossary=glossary))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"q": ""}, "q is missing or empty"),
        ({"q": []}, "Invalid q: it is empty"),
        ({"q": 5}, "Invalid q"),
        ({"q": ["네", None]}, "Invalid q"),
        ({"q": "\ud800"}, "not a JSON object"),
        ({"q": "가" * (limits.CHARACTERS + 1)}, "over the limit of 10,000"),
        ({"q": ["가" * limits.CHARACTERS] * 21}, "over the limit of 200,000"),
        ({"q": ["가"] * (limits.TEXTS + 1)}, "over the limit of 128"),
        ({"source": None}, "source is missing"),
        ({"target": "fr"}, "fr is not supported"),
        ({"source": "en", "target": "ko"}, "en-ko is not supported"),
        ({"format": "pdf"}, "Invalid format"),
        ({"alternatives": limits.ALTERNATIVES + 1}, "Invalid alternatives"),
        ({"alternatives": -1}, "Invalid alternatives"),
        ({"style": "rude"}, "Invalid style"),
        ({"style": "formal"}, "Korean"),  # the translator's own refusal
        ({"glossary": {str(n): "a" for n in range(limits.GLOSSARY_TERMS + 1)}}, "Invalid glossary"),
        ({"glossary": {"가": "a" * (limits.TERM_CHARACTERS + 1)}}, "Invalid glossary"),
    ],
)
def test_a_bad_field_is_named(server, fields, message):
    assert message in refusal(server.post("/translate", json=FIELDS | fields))


def test_a_request_at_every_limit_is_taken(start, echoes):
    texts = ["😀" * (limits.CHARACTERS - limits.TEXTS + 1), *["가"] * (limits.TEXTS - 1)]
    glossary = {str(n): "가" * limits.TERM_CHARACTERS for n in range(limits.GLOSSARY_TERMS)}
    reply = start(echoes).translate(texts, glossary=glossary, alternatives=limits.ALTERNATIVES)
    assert len(reply.json()["translatedText"]) == limits.TEXTS


@pytest.mark.parametrize(
    "sent",
    [
        {"data": b"{", "headers": JSON},
        {"data": b"[1]", "headers": JSON},
        {"data": b'{"q":' + b"[" * 100_000, "headers": JSON},
        {"data": "q=비&source=ko&target=en".encode("cp949")},
        {"data": "q=%BA%F1&source=ko&target=en"},
        {"data": b"junk", "headers": {"Content-Type": "multipart/form-data; boundary=x"}},
        {"data": b"junk", "headers": {"Content-Type": "multipart/form-data"}},
        {"files": {"q": ("a.txt", b"text")}},
        {},
    ],
)
def test_an_unreadable_body_gets_400(server, sent):
    assert refusal(server.post("/translate", **sent))


def test_other_errors_have_the_same_shape(server):
    assert refusal(server.get("/nothing"), 404) and refusal(server.get("/translate"), 405)


def status_after(server, header, body=b""):
    """The status that comes while the request's body is still unfinished."""
    with socket.create_connection(("127.0.0.1", server.port), timeout=20) as connection:
        head = f"POST /translate HTTP/1.1\r\nHost: localhost\r\n{header}\r\n\r\n"
        connection.sendall(head.encode() + body)
        return int(connection.recv(100).split()[1])


def test_a_large_body_is_refused_before_its_end(server):
    size = limits.BODY_BYTES + 1
    assert status_after(server, f"Content-Length: {size}") == 413
    assert status_after(server, "Transfer-Encoding: chunked", b"%x\r\n" % size + b"a" * size) == 413


def test_a_stalled_body_is_given_up(server, monkeypatch):
    monkeypatch.setattr(limits, "BODY_SECONDS", 0.01)
    assert status_after(server, "Content-Length: 10", b"q=") == 408


@pytest.mark.parametrize(
    "sent", [b"", b"POST /trans", b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\nGET /hea"]
)
def test_a_connection_without_a_whole_header_is_closed(server, monkeypatch, sent):
    monkeypatch.setattr(limits, "HEADER_SECONDS", 0.2)
    with socket.create_connection(("127.0.0.1", server.port), timeout=4) as connection:
        connection.sendall(sent)
        while connection.recv(1000):  # it raises if the server keeps the connection open
            pass


def test_a_request_may_take_longer_than_its_header(start, echoes, monkeypatch):
    monkeypatch.setattr(limits, "HEADER_SECONDS", 0.5)
    server, echo = start(echoes), echoes["ko-en"].translator
    assert server.get("/health").ok
    translate = echo.translate
    echo.translate = lambda *texts, **options: time.sleep(0.7) or translate(*texts, **options)
    assert server.translate("네").ok


def test_concurrent_clients_each_get_their_own_answer(server):
    with ThreadPoolExecutor(16) as pool:
        replies = pool.map(lambda pair: server.translate(pair[0]).json(), PAIRS * 2)
    assert [reply["translatedText"] for reply in replies] == [en for _, en in PAIRS * 2]


def test_explain_gives_pieces_and_attention(server):
    reply = server.post("/explain", json=FIELDS).json()
    assert "".join(reply["targetPieces"]).replace("▁", " ").strip() == "It is raining.[EOS]"
    assert len(reply["probabilities"]) == len(reply["targetPieces"])
    [[first_head, _]] = reply["attention"]
    assert [len(row) for row in first_head] == [len(reply["sourcePieces"])] * len(first_head)
    assert [sum(row) for row in first_head] == pytest.approx([1] * len(first_head), abs=0.01)
    two = server.post("/explain", json=FIELDS | {"q": "비가 와요. 내일 만나자."}).json()
    assert [warning["code"] for warning in two["warnings"]] == ["first-sentence"]
    for length, message in ((limits.EXPLAINED_CHARACTERS + 1, "limit"), (100, "tokens")):
        assert message in refusal(server.post("/explain", json=FIELDS | {"q": "뷁" * length}))


def test_the_manual_lists_every_error_code():
    rows = re.findall(r"^\| \d{3}[^|]*\| ([^|]+)", MANUAL.read_text(encoding="utf-8"), re.MULTILINE)
    assert set(re.findall(r"`(.+?)`", "".join(rows))) == set(get_args(Cause))


def test_the_manual_states_every_limit():
    from hanyeong.workflows.explain import MOST_TOKENS

    rows = {
        "A request's body": ["BODY_BYTES"],
        "Time for the headers to arrive": ["HEADER_SECONDS"],
        "Time for the body to arrive": ["BODY_SECONDS"],
        "`q`": ["CHARACTERS", "TEXTS", "TOTAL_CHARACTERS"],
        "A file": ["UPLOAD_BYTES", "TOTAL_CHARACTERS"],
        "Translated files that are kept": ["DOWNLOAD_MINUTES", "DOWNLOAD_BYTES"],
        "Files that wait or run": ["WAITING_FILES"],
        "`alternatives`": ["ALTERNATIVES"],
        "`glossary`": ["GLOSSARY_TERMS", "TERM_CHARACTERS"],
        "`q` for `/explain`": ["EXPLAINED_CHARACTERS", "MOST_TOKENS"],
        "Translations that wait or run": ["WAITING_REQUESTS", "WAITING_CHARACTERS"],
        "Explanations that wait or run": ["WAITING_EXPLANATIONS"],
    }
    values = {name: value for name, value in vars(limits).items() if name.isupper()}
    values["MOST_TOKENS"] = MOST_TOKENS
    assert {name for names in rows.values() for name in names} == values.keys()
    manual = MANUAL.read_text(encoding="utf-8")
    table = manual.partition("## Limits")[2].partition("\n## ")[0]
    _, *cells = re.findall(r"^\| (.+?) \| (.+?) \|", table, re.MULTILINE)
    stated = {what: re.findall(r"\d+(?:,\d{3})*", limit) for what, limit in cells}
    assert stated == {what: [f"{values[name]:,}" for name in names] for what, names in rows.items()}
