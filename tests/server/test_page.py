"""The web page, in Chromium. Its clock is a fake, which a test winds on instead of waiting."""

import re
import sys
from typing import get_args

import pytest
from helpers import write_tsv
from playwright.sync_api import expect

from hanyeong.server import limits
from hanyeong.server.refusals import Cause
from hanyeong.server.service import Model
from hanyeong.translation.options import DecodeOptions

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>"
PHONE = {"width": 360, "height": 700}
ENGLISH = {"비가 와요.": "It rains.", "고마워요.": "Thank you.", "네": "Yes"}
KOREAN = {"It rains.": "비가 옵니다.", "Thank you.": "고맙습니다."}


@pytest.fixture
def both(scripted):
    """Real translators in both directions, whose engines look each sentence up."""
    to_english = scripted(lambda text: [ENGLISH.get(text, "Other."), "Second.", "Third."])
    to_korean = scripted(lambda text: KOREAN.get(text, "다른 말."), "en-ko", formal=99, polite=99)
    return {"ko-en": Model("a", to_english), "en-ko": Model("b", to_korean)}


def visit(page, server):
    page.clock.install()
    page.goto(server.url)
    expect(page.locator("#to")).not_to_be_empty()
    return page.locator("#source"), page.locator("#target")


def press(page, name):
    page.get_by_role("button", name=name).click()


def hold(page, pattern):
    """Requests get no answer, as from a server that hangs."""
    held = []
    page.route(pattern, lambda route: held.append(route))
    return held


def change_replies(page, pattern, change):
    page.route(pattern, lambda route: route.fulfill(json=change(route.fetch().json())))


def test_typing_translates_and_the_attention_view_opens_by_keyboard(page, server):
    source, target = visit(page, server)
    source.press_sequentially("비가 와요.")
    expect(target).to_have_text("It is raining.")
    expect(page.locator("#alternatives li").first).to_be_visible()
    expect(page.locator("#swap")).to_be_disabled()
    expect(page.get_by_label("Speech level")).to_be_hidden()

    for key in ("Tab", "Tab", "Tab", "Enter"):  # Clear, Copy, and then the view
        page.keyboard.press(key)
    reply = server.post("/explain", json={"q": "비가 와요.", "source": "ko", "target": "en"}).json()
    read = [piece.removeprefix("▁") for piece in reply["sourcePieces"]]
    expect(page.locator("#source-pieces li")).to_have_text(read)
    expect(page.locator("#ribbons g")).to_have_count(len(reply["targetPieces"]))
    expect(page.locator("#differs")).to_be_hidden()

    # A piece stays chosen while the focus goes on to the menu of heads.
    for key in ("Tab", "ArrowRight", "Tab", "Tab"):
        page.keyboard.press(key)
    page.get_by_label("Head").select_option(label="2")
    row = reply["attention"][0][1][1]
    most = f"{read[row.index(max(row))]} ({max(row):.0%})"
    expect(page.locator("#reading")).to_contain_text(f"looked most at {most}")

    # The view follows the cursor, and fits a phone.
    page.set_viewport_size(PHONE)
    source.fill("비가 와요. 내일 만나자.")
    expect(page.locator("#target-pieces")).to_contain_text(re.compile("^S"))  # See you
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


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


# Typed text is never lost


def test_the_direction_follows_the_text_until_one_is_chosen(page, start, both):
    source, target = visit(page, start(both))
    source.fill("Thank you.")
    expect(target).to_have_text("고맙습니다.")
    expect(page.locator("#from :checked")).to_have_text("English (auto)")
    source.fill("123")
    expect(target).to_have_text("123")
    expect(page.locator("#to")).to_have_text("Korean")

    page.get_by_label("Translate from").select_option("ko")
    source.fill("It rains.")
    expect(page.locator("#warnings")).to_contain_text("looks like English")
    press(page, "Swap")
    expect(target).to_have_text("비가 옵니다.")
    expect(source).to_have_value("It rains.")


def test_swap_and_clear_can_be_undone(page, start, both):
    source, target = visit(page, start(both))
    source.fill("비가 와요.")
    expect(target).to_have_text("It rains.")
    press(page, "Swap")
    expect(target).to_have_text("비가 옵니다.")
    page.keyboard.press("ControlOrMeta+z")
    expect(source).to_have_value("비가 와요.")
    expect(page.locator("#undo")).to_be_hidden()

    press(page, "Clear")
    source.fill("고마워요.")
    for earlier in ("비가 와요.", "고마워요."):  # Undo keeps what it replaces, too
        press(page, "Undo")
        expect(source).to_have_value(earlier)


def test_swap_keeps_a_text_that_is_not_translated_yet(page, start, both):
    source, target = visit(page, start(both))
    source.fill("비가 와요.")
    expect(target).to_have_text("It rains.")
    hold(page, "**/translate")
    source.fill("비가 와요. 고마워요.")
    press(page, "Swap")
    expect(page.locator("#to")).to_have_text("Korean")
    expect(source).to_have_value("비가 와요. 고마워요.")


def test_a_reload_and_back_keep_the_text_and_the_choices(page, start, echoes):
    server = start(echoes)
    source, target = visit(page, server)
    page.get_by_label("Translate from").select_option("en")
    page.get_by_label("Speech level").select_option("polite")
    source.fill("Go")
    page.reload()
    expect(target).to_have_text("polite: Go")
    page.goto(f"{server.url}/static/icon.svg")
    page.go_back()
    expect(target).to_have_text("polite: Go")
    expect(page.locator("#from")).to_have_value("en")
    expect(page.locator("#style")).to_have_value("polite")


# A server that fails


def test_a_hung_server_is_waited_for_aloud_and_the_old_text_is_not_copied(page, start, both):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    source, target = visit(page, start(both))
    source.fill("비가 와요.")
    expect(page.locator("#copy")).to_be_enabled()
    held = hold(page, "**/translate")
    with page.expect_request("**/translate"):
        source.fill("고마워요.")
    page.clock.fast_forward(3000)
    expect(page.locator("#error")).to_have_text("Waiting for the server…")
    expect(page.locator("#copy")).to_be_disabled()

    with page.expect_event("requestfailed"):  # so the server can drop its work
        press(page, "Try again")
    while len(held) < 2:
        page.evaluate("0")
    held[1].continue_()
    expect(target).to_have_text("Thank you.")
    expect(page.locator("#error")).to_be_empty()
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 600)
    press(page, "Copy")
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "Thank you."


def test_a_slow_answer_does_not_replace_a_newer_one(page, start, both):
    source, target = visit(page, start(both))
    page.route("**/translate", lambda _: None, times=1)
    with page.expect_request("**/translate") as older:
        source.fill("비가 와요.")
    with page.expect_event("requestfailed", lambda request: request == older.value):
        source.fill("고마워요.")
    expect(target).to_have_text("Thank you.")


def test_a_key_is_asked_for_even_after_a_restart(page, start, both):
    before, after = start(both), start(both, key="secret")
    source, target = visit(page, before)
    expect(page.get_by_label("API key")).to_be_hidden()

    def pass_on(route):
        route.fulfill(response=route.fetch(url=route.request.url.replace(before.url, after.url)))

    page.route(re.compile("/(translate|info)$"), pass_on)
    source.fill("네")
    expect(page.locator("#error")).to_contain_text("needs an API key")
    page.get_by_label("API key").fill("secrex")
    expect(page.locator("#error")).to_have_text("That API key is wrong.")
    page.get_by_label("API key").fill("secret ")
    expect(target).to_have_text("Yes")


def test_the_page_recovers_from_each_failure(page, start, both):
    server, error = start(both), page.locator("#error")
    page.clock.install()
    page.route("**/info", lambda route: route.abort())
    page.goto(server.url)
    expect(error).to_contain_text("does not answer")
    source, target = page.locator("#source"), page.locator("#target")
    source.fill("네")
    page.unroute("**/info")
    page.clock.fast_forward(1500)
    expect(target).to_have_text("Yes")

    busy = {"error": "", "code": "busy"}
    for reply, words in [
        ({"status": 500, "json": {"detail": "no error field"}}, "HTTP 500"),
        ({"status": 200, "body": "<html>a proxy's page"}, "HTTP 200"),
        ({"status": 429, "json": busy}, "busy"),
    ]:
        page.route("**/translate", lambda route, _, reply=reply: route.fulfill(**reply))
        source.fill(f"비가 와요. {reply['status']}")
        expect(error).to_contain_text(words)
    page.unroute("**/translate")
    page.clock.fast_forward(1500)
    expect(target).to_have_text("It rains. 429")
    expect(error).to_be_empty()

    source.fill("가" * (limits.CHARACTERS + 1))
    expect(error).to_contain_text("10,000 characters")
    expect(target).to_be_empty()


# What is shown


def test_unsure_and_remembered_sentences_are_marked_where_they_stand(page, start, both, tmp_path):
    memory = write_tsv(tmp_path / "memory.tsv", [("고마워요.", "Much obliged.")])
    source, target = visit(page, start(both, options=DecodeOptions(memory=[memory])))

    def doubt_the_last(reply):
        for sentence, confidence in zip(reply["sentences"], (0.99, 1, 0.3), strict=False):
            sentence["confidence"] = confidence
        return reply

    change_replies(page, "**/translate", doubt_the_last)
    source.fill("비가 와요. 고마워요.\n- 비가 와요.")
    expect(target.locator("mark")).to_have_text(["Much obliged.", "It rains."])
    expect(target.locator("mark.memory")).to_have_text("Much obliged.")
    assert target.inner_text() == "It rains. Much obliged.\n- It rains."
    assert target.evaluate("node => node.lastChild.className") == "unsure"
    expect(page.locator(".legend")).to_contain_text("Low confidence", use_inner_text=True)

    page.locator("summary").click()
    source.evaluate("box => { box.setSelectionRange(9, 9); box.click(); }")
    expect(page.locator("#inside-status")).to_contain_text("came from the translation memory")


@pytest.mark.parametrize("size", [{"width": 1280, "height": 720}, PHONE], ids=["desk", "phone"])
def test_with_forty_lines_the_warnings_and_the_tools_stay_in_sight(page, start, both, size):
    page.set_viewport_size(size)
    source, _ = visit(page, start(both))
    source.fill("".join(f"I have {number} cats.\n" for number in range(100, 140)))
    expect(page.locator("#warnings li")).to_have_count(40)
    page.evaluate("scrollTo(0, 0)")
    for part in ("#warnings", "#clear", "#copy", "#styles"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    levels = page.get_by_label("Speech level").locator("option")
    expect(levels).to_have_text(["Any", "Formal · 갑니다", "Polite · 가요"])


@pytest.mark.parametrize(("beam", "shown"), [(1, []), (2, ["Second."]), (4, ["Second.", "Third."])])
def test_alternatives_never_widen_the_beam(page, start, both, beam, shown):
    source, target = visit(page, start(both, options=DecodeOptions(beam=beam)))
    source.fill("네")
    expect(target).to_have_text("Yes")
    assert page.locator("#alternatives li").all_inner_texts() == shown


def test_markup_stays_text(page, start, echoes):
    source, target = visit(page, start({"ko-en": echoes["ko-en"]}))
    source.fill(f"warn {MARKUP}")
    expect(target).to_have_text(f"any: warn {MARKUP}")
    expect(page.locator("#warnings")).to_have_text(f"Mind warn {MARKUP}")
    expect(page.locator("#alternatives li").first).to_have_text(f"2: warn {MARKUP}")
    expect(page.locator("#model")).to_have_text("Model: <img src=x onerror=alert(1)>")
    assert page.locator("body script, main img, footer img").count() == 0


def test_the_korean_page_has_korean_warnings_and_errors(page, server):
    source, _ = visit(page, server)
    press(page, "한국어")
    page.reload()
    expect(page.locator("html")).to_have_attribute("lang", "ko")
    source.fill("비가 와요 750. 내일 {name} 만나자.")
    expect(page.locator("#warnings")).to_contain_text("숫자가 바뀌거나 빠졌습니다: 750")
    expect(page.locator("#warnings")).to_contain_text("끝에 덧붙인 부분: {name}")

    failures = [
        {"status": 400, "code": code, "error": "English", "fields": {"limit": 9}}
        for code in get_args(Cause)
    ]
    script = "async all => all.map((await import('/static/words.js')).sayFailure)"
    for words in page.evaluate(script, failures):
        assert re.search("[가-힣]", words) and "HTTP 400" not in words


# The attention view


def explain_with(page, read, written):
    """Open the view, and answer /explain with these pieces."""
    reply = {"sourcePieces": read, "targetPieces": written, "probabilities": [1] * len(written)}
    reply |= {"translatedText": "Other.", "attention": [[[[0.1] * len(read)] * len(written)]]}
    page.route("**/explain", lambda route: route.fulfill(json=reply))
    page.locator("summary").click()


def test_the_server_cuts_the_sentence_that_is_explained(page, start, both):
    source, _ = visit(page, start(both))
    explain_with(page, ["a"], ["b"])
    for text, word, sentence in [
        ("Hi there. Dr. Smith is  in the U.S. Army. Go.", "U.S", "Dr. Smith is in the U.S. Army."),
        ("네. 2024. 3. 5. 회의가 있어요. 네.", "회의", "2024. 3. 5. 회의가 있어요."),
        (
            "네.\n“https://example.com/?q=1 을 여세요”",
            "example",
            "https://example.com/?q=1 을 여세요",
        ),
    ]:
        place = text.index(word)
        with page.expect_request(lambda r, s=sentence: "explain" in r.url and s in r.post_data):
            source.fill(text)
            source.evaluate(f"box => {{ box.setSelectionRange({place}, {place}); box.click(); }}")
        expect(page.locator("#view")).to_be_visible()
    expect(page.locator("#differs")).to_be_visible()  # the made-up explanation lacks the URL


@pytest.mark.parametrize("count", [30, 100])
def test_a_long_sentence_needs_no_scrolling_sideways(page, start, both, count):
    visit(page, start(both))[0].fill("네")
    explain_with(page, ["▁함수"] * count, ["▁the"] * count)
    expect(page.locator("#ribbons g")).to_have_count(count)
    assert page.locator("#drawing").evaluate("node => node.scrollWidth <= node.clientWidth")


def test_markup_in_a_subword_stays_text(page, start, both):
    visit(page, start(both))[0].fill("네")
    explain_with(page, [MARKUP], [MARKUP])
    page.locator("#target-pieces button").click()
    for part in ("#source-pieces", "#target-pieces", "#reading"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    assert page.locator("body script, main img").count() == 0


def test_without_torch_the_attention_view_says_why_it_is_missing(page, start, both, monkeypatch):
    monkeypatch.delitem(sys.modules, "hanyeong.workflows.explain", raising=False)
    monkeypatch.setitem(sys.modules, "torch", None)
    source, target = visit(page, start(both))
    source.fill("네")
    page.locator("summary").click()
    expect(page.locator("#inside-status")).to_contain_text("needs PyTorch, which is not installed")
    expect(target).to_have_text("Yes")


# Files


def drop(page, **files):
    """As from a file manager. A name's _ is its dot."""
    script = """files => {
        const dataTransfer = new DataTransfer();
        for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
        return dataTransfer;
    }"""
    named = [[name.replace("_", "."), text] for name, text in files.items()]
    page.dispatch_event("#source", "drop", {"dataTransfer": page.evaluate_handle(script, named)})


def download(page):
    with page.expect_download() as started:
        page.get_by_role("link", name="Download").click()
    return started.value.suggested_filename, started.value.path().read_text(encoding="utf-8")


def test_a_dropped_or_chosen_file_is_translated(page, start, both, tmp_path):
    source, _ = visit(page, start(both))
    source.fill("네")
    drop(page, 비_md="# 비가 와요.\n\n`코드`\n")
    assert download(page) == ("비_en.md", "# It rains.\n\n`코드`\n")
    expect(source).to_have_value("네")

    (tmp_path / "a.txt").write_text("Thank you.\n")
    with page.expect_file_chooser() as chooser:
        press(page, "Choose a file")
    chooser.value.set_files(tmp_path / "a.txt")
    expect(page.locator("#file-warnings")).to_contain_text("looks like English")
    press(page, "Into Korean instead")
    assert download(page) == ("a_ko.txt", "고맙습니다.\n")


def test_a_files_warnings_come_in_korean_with_their_place(page, start, both):
    visit(page, start(both))
    press(page, "한국어")
    drop(page, a_txt="네\n사과 750개\n")
    expect(page.locator("#file-warnings")).to_have_text("2행: 숫자가 바뀌거나 빠졌습니다: 750")


def test_a_file_that_cannot_be_translated_says_why(page, start, both):
    change_replies(page, "**/info", lambda info: info | {"uploadLimit": 1000})
    visit(page, start(both))
    for files, words in [
        ({"a_exe": "네"}, "Cannot translate a.exe"),
        ({"a_docx": "네"}, "a.docx"),
        ({"a_txt": "네", "b_txt": "네"}, "one file at a time"),
        ({"a_txt": "네" * 400}, "over the limit of 0.001 MB"),
    ]:
        drop(page, **files)
        expect(page.locator("#file-error")).to_contain_text(words)
        expect(page.locator("#download")).to_be_hidden()


# The API's page


def try_out(page, path):
    route = page.locator(".opblock", has=page.get_by_text(path, exact=True))
    route.get_by_text(path, exact=True).click()
    route.get_by_role("button", name="Try it out").click()
    return route, route.get_by_role("button", name="Execute")


def test_the_docs_examples_work_on_the_server_that_shows_them(page, start, both, tmp_path):
    server = start({"en-ko": both["en-ko"]})
    errors = []  # a refusal, or whatever the security policy blocks, is logged as one
    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    page.goto(f"{server.url}/docs")
    paths = server.get("/openapi.json").json()["paths"]
    expect(page.locator(".opblock-summary-path")).to_have_text(list(paths))

    route, execute = try_out(page, "/translate")
    for kind in paths["/translate"]["post"]["requestBody"]["content"]:
        route.get_by_label("Request content type").select_option(kind)
        with page.expect_response("**/translate") as reply:
            execute.click()
        assert reply.value.json().get("translatedText") == "다른 말.", reply.value.json()

    route, execute = try_out(page, "/translate_file")
    (tmp_path / "a.txt").write_text("Thank you.")
    route.locator("input[type=file]").set_input_files(tmp_path / "a.txt")
    with page.expect_response("**/translate_file") as reply:
        execute.click()
    assert reply.value.ok, reply.value.json()
    assert errors == []

    hold(page, "**/translate_file")
    with page.expect_request("**/translate_file"):
        execute.click()
    expect(execute).to_be_disabled()  # so a slow reply cannot replace a newer one
