"""A MODEL as the teacher, and a mock of a chat server on this computer."""

import json
import socket
import subprocess
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import PAIRS, command, messages, run, snapshot, write_tsv

import hanyeong
from hanyeong import CorpusError, ModelError, SettingsError, read_corpus, synthesize
from hanyeong.synthesis import chat
from hanyeong.synthesis.server import CONCURRENCY

KOREAN = [ko for ko, _ in PAIRS]
KNOWN = dict(PAIRS) | {en: ko for ko, en in PAIRS} | {"안녕하세요.": "Hello."}
RAIN = "비가 와요."


def reply(text, ending="stop"):
    return 200, {"choices": [{"message": {"content": text}, "finish_reason": ending}]}, {}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.respond(200, {"data": [{"id": name} for name in self.server.models]}, {})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        sentence = body["messages"][-1]["content"]
        self.server.asked.append(sentence)
        self.server.requests.append((self.path, self.headers, body))
        if response := self.server.script(sentence):  # else the connection just closes
            self.respond(*response)

    def respond(self, status, body, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(chat, "WAITS", (0.001, 0.001))
    monkeypatch.delenv(chat.KEY, raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.asked, server.requests, server.models = [], [], ["big"]
        server.script = lambda sentence: reply(KNOWN[sentence])
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def text(tmp_path):
    def write(*lines, name="text.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes("\r\n".join(lines).encode(encoding))
        return tmp_path / name

    return write


@pytest.fixture
def output(tmp_path):
    return tmp_path / "made" / "pairs.tsv"


def test_a_model_teaches_without_torch(trained, text, output):
    first = text(" ".join(KOREAN[:3]), "", "This is English.", RAIN, encoding="cp949")
    second = text(*KOREAN[3:], "가" * 2001, name="more.txt", encoding="utf-16")
    done = run("synthesize", trained, first, second, "-o", output, without=["torch"])
    assert done.returncode == 0, done.stderr.decode()
    assert b"Dropped 3: duplicate 1, wrong-language 1, too-long 1." in done.stderr
    assert list(read_corpus(output.parent)) == PAIRS  # the journal is not taken for a corpus


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".jsonl", ".xlsx"])
def test_english_is_back_translated_into_any_format(server, text, output, suffix):
    output, events = output.with_suffix(suffix), []
    result = synthesize(server.url, text(*(en for _, en in PAIRS)), output, progress=events.append)
    assert (result.pairs, result.dropped) == (len(PAIRS), {})
    assert list(read_corpus(output)) == PAIRS
    assert messages(events, "sending") == [
        f"The text will be sent to big at {server.url}/v1, on this computer."
    ]
    path, headers, body = server.requests[0]
    assert (path, body["model"], headers["Authorization"]) == ("/v1/chat/completions", "big", None)
    assert "English into Korean" in body["messages"][0]["content"]


def test_a_killed_run_resumes_without_asking_twice(server, text, output):
    """The server answers five sentences, and holds the requests that follow."""
    held, release = threading.Semaphore(0), threading.Event()

    def script(sentence):
        if sentence in KOREAN[:5] or release.is_set():
            return reply("Sure! Rain." if sentence == RAIN else KNOWN[sentence])
        held.release()
        release.wait(100)

    server.script, source = script, text(*KOREAN)
    with subprocess.Popen(command("synthesize", server.url, source, "-o", output)) as process:
        try:
            assert all(held.acquire(timeout=100) for _ in range(CONCURRENCY))
            with pytest.raises(CorpusError, match="Another run"):
                synthesize(server.url, source, output)
        finally:
            process.kill()
    assert len(server.asked) == 5 + CONCURRENCY
    assert not output.exists()
    release.set()
    with output.with_name("pairs.tsv.journal").open("ab") as journal:
        journal.write('\n{"sentence": "내'.encode()[:-1])  # as if the kill had cut a write short
    for expected in (KOREAN[5:], []):
        server.asked.clear()
        assert synthesize(server.url, source, output).dropped == {"chatter": 1}
        assert sorted(server.asked) == sorted(expected)
        assert list(read_corpus(output)) == [pair for pair in PAIRS if pair[0] != RAIN]


@pytest.mark.parametrize(
    ("sentence", "response", "expected"),
    [
        (RAIN, reply('"It is raining."\n'), "It is raining."),
        (RAIN, reply("<think>\nRain.\n</think>\nIt is raining."), "It is raining."),
        ("물론이죠, 가요.", reply("Sure, let's go."), "Sure, let's go."),
        ("번역이 틀렸다.", reply("The translation is wrong."), "The translation is wrong."),
        ("못 도와줘.", reply("I can't help you."), "I can't help you."),
        (RAIN, reply("It is", "length"), "cut-off"),
        (RAIN, reply("Here is the translation: It is raining."), "chatter"),
        (RAIN, reply("English: It is raining."), "chatter"),
        (RAIN, reply("It is raining.\n\nAnything else?"), "chatter"),
        (RAIN, reply("비가 와요. = It is raining."), "chatter"),
        (RAIN, reply("I'm sorry, but I can't assist with that."), "chatter"),
        (RAIN, reply("**It is raining.**"), "chatter"),
        (RAIN, reply("Oh no! Stay dry. Take an umbrella."), "chatter"),
        ("It is raining.", reply("번역: 비가 와요."), "chatter"),
        (RAIN, reply(RAIN), "copy"),
        (RAIN, reply(None), "too-short"),
        (RAIN, reply("下雨了。"), "wrong-script"),
        ("What time is it?", reply("It is 12:00 PM."), "wrong-script"),
        (RAIN, reply("It is \ud800."), "garbled"),
        ("사과 25개를 샀다.", reply("I bought 52 apples."), "number"),
        ("https://example.com/a 를 보세요.", reply("See https://example.com/b now."), "literal"),
        (RAIN, (400, {"error": "filtered"}, {}), "rejected"),
        (RAIN, (500, {"error": "cannot parse the output"}, {}), "rejected"),
    ],
)
def test_a_reply_is_kept_or_dropped(server, text, output, sentence, response, expected):
    server.script = lambda asked: response if asked == sentence else reply(KNOWN[asked])
    if " " in expected:
        synthesize(server.url, text(sentence), output)
        assert list(read_corpus(output)) == [(sentence, expected)]
    else:
        with pytest.raises(CorpusError, match=rf"No pair was kept \({expected} 1\)"):
            synthesize(server.url, text(sentence), output)
        assert not output.exists()
        assert f'"fault": "{expected}"' in output.with_suffix(".tsv.journal").read_text("utf-8")


def test_a_term_may_come_back_in_the_plural(server, text, output):
    server.script = lambda _: reply("The children are playing.")
    result = synthesize(server.url, text("아이들이 놀아요."), output, glossary={"아이": "child"})
    assert (result.pairs, result.dropped) == (1, {})


def test_the_glossary_and_the_style_are_asked_for_and_checked(server, text, output, tmp_path):
    source = text("It is raining.", "We live in Seoul.", "Open the window.", "What time is it?")
    terms = write_tsv(tmp_path / "terms.tsv", [("서울", "Seoul"), ("시각", "time")])
    result = synthesize(server.url, source, output, glossary=terms, style="polite")
    assert (result.pairs, result.dropped) == (2, {"style": 1, "term": 1})
    prompts = {
        b["messages"][1]["content"]: b["messages"][0]["content"] for *_, b in server.requests
    }
    assert all("해요체" in prompt for prompt in prompts.values())
    assert [sentence for sentence in prompts if "서울" in prompts[sentence]] == [
        "We live in Seoul."
    ]

    server.asked.clear()
    output.unlink()
    synthesize(server.url, source, output, glossary={"Seoul": "서울"}, style="polite")
    assert server.asked == ["What time is it?"]


def test_passing_faults_are_retried(server, text, output, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(chat, "WAITS", (0.001,) * 20)
    monkeypatch.setattr(chat, "TIMEOUT", 0.5)
    faults = [lambda: (503, "loading", {}), lambda: None, lambda: release.wait(100) and None]
    server.script = lambda sentence: faults.pop()() if faults else reply(KNOWN[sentence])
    events = []
    assert synthesize(server.url, text(RAIN), output, progress=events.append).pairs == 1
    release.set()
    assert "ReadTimeout" in messages(events, "retry")[0]
    assert len(server.asked) >= 4


def test_retry_after_is_honoured(server, text, output):
    times = []

    def script(sentence):
        times.append(time.monotonic())
        return reply(KNOWN[sentence]) if times[1:] else (429, "busy", {"Retry-After": "1"})

    server.script = script
    synthesize(server.url, text(RAIN), output)
    assert times[1] - times[0] > 0.9  # a slow machine only makes it longer


@pytest.mark.parametrize(
    ("response", "words", "requests"),
    [
        ((401, {"error": "sk-secret is wrong"}, {}), f"401.*is wrong.*Check {chat.KEY}", 1),
        ((400, {"error": "no such parameter"}, {}), "400.*no such parameter", 2),
        ((200, "<html>", {}), "200.*<html>", 1),
        ((307, "", {"Location": "/elsewhere"}), "307", 1),
        ((429, "busy", {}), "429", 3),
        ((429, "quota", {"Retry-After": formatdate(time.time() + 86400, usegmt=True)}), "quota", 1),
    ],
    ids=["key", "request", "no-api", "redirect", "busy", "quota"],
)
def test_a_lasting_fault_ends_the_run(server, text, output, monkeypatch, response, words, requests):
    monkeypatch.setenv(chat.KEY, "sk-secret\n")
    server.script, events = lambda asked: reply("See you.") if "내일" in asked else response, []
    source = text(RAIN, "내일 만나자.")
    with pytest.raises(ModelError, match=words) as error:
        synthesize(server.url, source, output, progress=events.append)
    assert len(server.asked) == requests + 1
    assert server.requests[0][1]["Authorization"] == "Bearer sk-secret"
    assert "secret" not in f"{error.value}{events}{snapshot(output.parent).values()}"

    server.script, server.asked = lambda asked: reply(KNOWN[asked]), []
    assert synthesize(server.url, source, output).pairs == 2
    assert server.asked == [RAIN]


def test_a_server_that_is_not_there_is_not_waited_for(text, output):
    with socket.socket() as deaf, pytest.raises(ModelError, match="did not answer"):
        deaf.bind(("127.0.0.1", 0))
        url, events = f"http://127.0.0.1:{deaf.getsockname()[1]}", []
        synthesize(url, text(RAIN), output, progress=events.append)
    assert not messages(events, "retry")


def test_only_the_jobs_own_output_is_replaced(server, text, output):
    def refused(words, source, target=output, **options):
        before = snapshot(source.parent)
        with pytest.raises(SettingsError, match=words):
            synthesize(server.url, source, target, **options)
        assert snapshot(source.parent) == before

    source = text(RAIN)
    refused("would replace the input", source, source)
    refused("did not write it", source, write_tsv(source.with_name("mine.tsv"), PAIRS))
    text("My diary", name="new.tsv.journal")
    refused("not hanyeong's journal", source, source.with_name("new.tsv"))
    assert not server.asked

    synthesize(server.url, source, output)
    more = text(KOREAN[0], name="more.txt")
    refused("other text", more)
    refused("another teacher model", source, teacher_model="small")
    assert synthesize(server.url, [source, more], output).pairs == 2
    assert server.asked == [RAIN, KOREAN[0]]
    write_tsv(output, [(RAIN, "It rains.")])  # the user's correction
    refused("did not write it", source)


def test_mistakes_are_refused_before_anything_is_asked(server, trained, text, output):
    korean, english = text(RAIN), text("It is raining.", name="en.txt")
    server.models = ["big", "small"]
    for words, teacher, source, options in [
        ("Give --teacher-model.*big, small", server.url, korean, {}),
        ("no password", server.url.replace("//", "//me:secret@"), korean, {}),
        ("is Korean.*is English", server.url, [korean, english], {}),
        ("no Korean or English", server.url, text("雨です。", name="ja.txt"), {}),
        ("already holds pairs", server.url, text(f"{RAIN}\tRain.", name="both.txt"), {}),
        ("not plain text", server.url, text(RAIN, name="page.html"), {}),
        ("no file", server.url, RAIN, {}),
        ("becomes English", server.url, korean, {"style": "polite"}),
        ("no style", server.url, english, {"style": "kind"}),
        ("translates into English", trained, english, {}),
        ("is for a server", trained, korean, {"teacher_model": "big"}),
    ]:
        with pytest.raises(hanyeong.HanyeongError, match=words):
            synthesize(teacher, source, output, **options)
    assert not (server.asked or output.parent.exists())
