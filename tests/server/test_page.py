"""The web page, in Chromium."""

import re
import sys

import pytest
from playwright.sync_api import expect

from hanyeong.server import limits

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>"


@pytest.fixture(autouse=True)
def patience():
    expect.set_options(timeout=30_000)  # a busy machine is no failure


def visit(page, server):
    page.goto(server.url)
    expect(page.locator("#from")).not_to_be_empty()
    return page.locator("#source"), page.locator("#target")


def test_typing_translates_and_the_attention_view_opens_by_keyboard(page, server):
    source, target = visit(page, server)
    source.press_sequentially("비가 와요.")
    expect(target).to_have_text("It is raining.")
    expect(page.locator("#alternatives li").first).to_be_visible()
    expect(page.locator("#swap")).to_be_disabled()
    expect(page.get_by_role("radiogroup")).to_be_hidden()

    for key in ("Tab", "Tab", "Tab", "Enter"):  # Clear, Copy, and then the view
        page.keyboard.press(key)
    reply = server.post("/explain", json={"q": "비가 와요.", "source": "ko", "target": "en"}).json()
    read = [piece.removeprefix("▁") for piece in reply["sourcePieces"]]
    expect(page.locator("#source-pieces li")).to_have_text(read)
    expect(page.locator("#ribbons g")).to_have_count(len(reply["targetPieces"]))

    expect(page.locator("#differs")).to_be_hidden()

    page.get_by_label("Head").select_option(label="2")
    page.locator("summary").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    row = reply["attention"][0][1][1]
    most = f"{read[row.index(max(row))]} ({max(row):.0%})"
    expect(page.locator("#reading")).to_contain_text(f"looked most at {most}")

    # The view follows the cursor, and fits a phone.
    page.set_viewport_size({"width": 340, "height": 700})
    source.fill("비가 와요. 내일 만나자.")
    expect(page.locator("#target-pieces")).to_contain_text(re.compile("^S"))  # See you
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_hangul_is_translated_while_it_is_being_composed(page, start, echoes):
    source, target = visit(page, start(echoes))
    source.focus()
    page.evaluate("window.ended = 0; addEventListener('compositionend', () => ended++)")
    keyboard = page.context.new_cdp_session(page)

    def compose(text):
        caret = {"selectionStart": len(text), "selectionEnd": len(text)}
        keyboard.send("Input.imeSetComposition", {"text": text, **caret})

    page.keyboard.insert_text("안")
    for stage, shown in (("ㄴ", "안"), ("녀", "안녀"), ("녕", "안녕")):
        compose(stage)
        expect(target).to_have_text(f"any: {shown}")
    assert (source.input_value(), page.evaluate("ended")) == ("안녕", 0)


def test_swap_speech_level_and_copy(page, start, echoes):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    source, target = visit(page, start(echoes))
    source.fill("네")
    expect(target).to_have_text("any: 네")
    page.get_by_role("button", name="Swap the languages").click()
    expect(page.locator("#from")).to_have_text("English")
    expect(source).to_have_value("any: 네")
    source.fill("Go")
    expect(page.locator("#styles label")).to_have_text(["Any", "Formal", "Polite", "Casual"])
    page.get_by_role("radio", name="Formal").check()
    expect(target).to_have_text("formal: Go")
    page.keyboard.press("ArrowRight")
    expect(target).to_have_text("polite: Go")
    page.get_by_role("button", name="Copy").click()
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "polite: Go"

    page.get_by_role("button", name="Swap the languages").click()  # English has no speech level
    expect(target).to_have_text("any: polite: Go")


def test_markup_stays_text_and_the_page_speaks_korean(page, start, echoes):
    source, target = visit(page, start(echoes))
    source.fill(f"warn {MARKUP}")
    expect(target).to_have_text(f"any: warn {MARKUP}")
    expect(page.locator("#warnings")).to_have_text(f"Mind warn {MARKUP}")
    expect(page.locator("#alternatives li").first).to_have_text(f"2: warn {MARKUP}")
    expect(page.locator("#model")).to_have_text("Model: <img src=x onerror=alert(1)>")
    assert page.locator("body script, main img, footer img").count() == 0

    page.get_by_role("button", name="한국어").click()
    expect(page.locator("#warnings")).to_contain_text("나누어 번역")
    page.reload()
    expect(page.locator("#from")).to_have_text("한국어")
    expect(page.locator("html")).to_have_attribute("lang", "ko")


def test_the_translators_own_warnings_come_in_korean(page, server):
    source, _ = visit(page, server)
    page.get_by_role("button", name="한국어").click()
    source.fill("비가 와요 750. 내일 {name} 만나자.")
    expect(page.locator("#warnings")).to_contain_text("숫자가 바뀌거나 빠졌습니다: 750")
    expect(page.locator("#warnings")).to_contain_text("문장 끝에 붙였습니다: {name}")


def test_markup_in_a_subword_stays_text(page, server):
    reply = {"sourcePieces": [MARKUP], "targetPieces": [MARKUP], "probabilities": [1]}
    reply["translatedText"] = MARKUP
    page.route("**/explain", lambda route: route.fulfill(json=reply | {"attention": [[[[1]]]]}))
    visit(page, server)[0].fill("네")
    page.locator("summary").click()
    page.locator("#target-pieces button").click()
    for part in ("#source-pieces", "#target-pieces", "#reading"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    assert page.locator("body script, main img").count() == 0
    expect(page.locator("#differs")).to_be_visible()  # it is not what /translate gave


def test_a_slow_answer_to_older_text_is_not_shown(page, start, echoes):
    source, target = visit(page, start(echoes))
    held = []
    page.route("**/translate", lambda route: held.append(route))
    with page.expect_request("**/translate"):
        source.fill("하나")
    source.fill("둘")
    with page.expect_request("**/translate"):
        held[0].continue_()
    expect(target).to_be_empty()
    held[1].continue_()
    expect(target).to_have_text("any: 둘")


def test_a_key_a_busy_server_and_a_long_text_are_explained(page, start, echoes):
    source, target = visit(page, start(echoes, key="secret"))
    alert = page.get_by_role("alert")
    source.fill("네")
    expect(alert).to_contain_text("API key")
    page.route("**/translate", lambda route: route.fulfill(status=429, json={"error": ""}), times=1)
    page.get_by_label("API key").fill("secret")
    expect(alert).to_contain_text("busy")
    expect(target).to_have_text("any: 네")
    expect(alert).to_be_empty()
    source.fill("가" * (limits.CHARACTERS + 1))
    expect(alert).to_contain_text("10,000 characters")
    expect(target).to_be_empty()


def test_without_torch_the_attention_view_says_why_it_is_missing(page, start, echoes, monkeypatch):
    monkeypatch.delitem(sys.modules, "hanyeong.workflows.explain", raising=False)
    monkeypatch.setitem(sys.modules, "torch", None)
    source, target = visit(page, start(echoes))
    source.fill("네")
    page.locator("summary").click()
    expect(page.locator("#inside-status")).to_contain_text("needs PyTorch, which is not installed")
    expect(target).to_have_text("any: 네")


def test_the_docs_show_every_route_and_can_call_one(page, server):
    errors = []  # whatever the security policy blocks is logged as one
    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    page.goto(f"{server.url}/docs")
    paths = server.get("/openapi.json").json()["paths"]
    expect(page.locator(".opblock-summary-path")).to_have_text(list(paths))
    page.get_by_text("/translate", exact=True).click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    reply = page.locator(".live-responses-table")
    expect(reply).to_contain_text('"translatedText": "It is raining."')
    assert errors == []
