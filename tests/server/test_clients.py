"""Clients of LibreTranslate: one for real, and the others by what their source code sends."""

from urllib.error import HTTPError

import pytest
from libretranslatepy import LibreTranslateAPI

from hanyeong.server import limits


def test_libretranslatepy_works_unchanged(server):
    client = LibreTranslateAPI(server.url)
    assert client.translate("비가 와요.", "ko", "en") == "It is raining."
    assert client.translate("내일 만나자.", "auto", "en") == "See you tomorrow."
    assert client.detect("Good morning") == [{"confidence": 100, "language": "en"}]
    assert client.languages() == [
        {"code": "en", "name": "English", "targets": []},
        {"code": "ko", "name": "Korean", "targets": ["en"]},
    ]


def test_libretranslatepy_sends_its_key(start, models):
    url = start(models, key="열쇠").url
    assert LibreTranslateAPI(url, "열쇠").translate("비가 와요.", "ko", "en") == "It is raining."
    assert len(LibreTranslateAPI(url, "열쇠").languages()) == 2
    with pytest.raises(HTTPError, match="403"):
        LibreTranslateAPI(url, "wrong").translate("비가 와요.", "ko", "en")


def test_weblates_set_up_checks_the_key_and_gets_no_german(start, echoes):
    server, german = start(echoes, key="k"), {"source": "en", "target": "de"}
    assert server.translate(["test"], **german, api_key="k").json()["translatedText"] == [""]
    assert server.translate(["test"], **german, api_key="").status_code == 403
    assert server.translate(["Save"], **german, api_key="k").status_code == 400
    assert "de" not in [each["code"] for each in server.get("/languages").json()]


def test_weblates_batch_of_twenty_may_be_long(start, echoes):
    texts = [chr(ord("가") + n) * limits.CHARACTERS for n in range(20)]
    reply = start(echoes).translate(texts, api_key="").json()
    assert reply["translatedText"] == [f"any: {text}" for text in texts]


def test_weblates_placeholders_come_back(server):
    [text] = server.translate(["[X0X] 비가 와요 [X15X]."]).json()["translatedText"]
    assert text.count("[X0X]") == text.count("[X15X]") == 1


@pytest.mark.parametrize("key", [None, "k"])
def test_dialect_takes_the_server_for_an_instance(start, echoes, key):
    server = start(echoes, key=key)
    assert server.get("/spec").json()["info"]["title"] == "LibreTranslate"
    assert server.get("/openapi.json").json()["info"]["title"] == "hanyeong"
    settings = server.get("/frontend/settings").json()
    assert (settings["apiKeys"], settings["keyRequired"]) == (bool(key), bool(key))
    assert (settings["charLimit"], settings["suggestions"]) == (limits.CHARACTERS, False)
    assert "confidence" in server.post("/detect", data={"q": "hello", "api_key": "k"}).json()[0]
    reply = server.translate("Hello", source="auto", target="ko", api_key=key).json()
    assert (reply["translatedText"], reply["detectedLanguage"]["language"]) == ("any: Hello", "en")


def test_dialect_knows_the_errors_by_their_words(start, echoes):
    server = start({"ko-en": echoes["ko-en"]}, key="k")

    def error(q="네", api_key="k", **fields):
        return server.translate(q, api_key=api_key, **fields).json()["error"]

    assert error(api_key=None) == "Please contact the server operator to obtain an API key"
    assert error(api_key="wrong") == "Invalid API key"
    assert "is not supported" in error(target="fr")
    assert "is not supported" in error(source="en", target="ko")
    assert "exceeds character limit" in error("네" * (limits.CHARACTERS + 1))


def test_discourse_translates_a_post_from_the_language_that_it_detects(server):
    [detected] = server.post("/detect", data={"q": "비가 와요.", "api_key": ""}).json()
    fields = {"source": detected["language"], "target": "en", "format": "html", "api_key": ""}
    reply = server.post("/translate", data={"q": "<p>비가 와요.</p>"} | fields)
    assert reply.json()["translatedText"] == "<p>It is raining.</p>"
