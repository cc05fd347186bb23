import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hanyeong.text.literals import find_literals, without_literals


@pytest.mark.parametrize(
    "marked",
    [
        "«{user}»님, «https://example.com/a_b?x=1»에서 «%s»를 보세요",
        "See «https://example.com/a». Or («http://example.com/b_(c)»), «www.example.com»!",
        "«https://example.com/wiki/서울»에서, «https://example.com/2024년_봄/a»를",
        "«https://example.com/»에서 «https://example.com»(공식) '«example.co.kr»'로",
        "[여기](«https://example.com/{id}») <«https://example.com»>",
        "«kim.a+b@mail.example.com»으로, «lee@example.org». «@kim» a@b",
        "«😋» 또 «👍🏽👨‍👩‍👧» «🇰🇷» «1️⃣» «❤️» «©️» © ① → ㎡",
        "«`a. b`»와 «``a`b``», «`{x}`» ` alone",
        "«{0}» «{}» «{{ name }}» «${x}» «{n:.2f}» {a b}",
        "«%1$s»«%2$d» «%(name)s» «%.2f» «%d»«%%» «%05d»개 «%1»",
        "50% of 5%d, 100%sure, 20 %discount, 3.5%",
        "«\ue000»«\ue001»굵게«\U000f0000»",
        "«%@» «%1$@» «%{x}» «%<n>d» «%#@files@» «%Y»-«%-d» «%NAME%» «$NAME$» «$user»님 «#{x}»",
        "«:name»님, («:count») «:+1:» «$t(a.b, {n: 1})» «@:a.b» «{ $n }» «{{{x}}}» «[X15X]»",
        "«{% if a > 1 %}»가«{%- endif %}» «<%= a % 2 %>» «{0,number,#.##}» «{d, date, short}»",
        "«{n, plural, one {# {a}} other {'{'}}»개, «{0,choice,0#없음|1<{0}개}» {n, plural, 가",
        "«[00FF31]»가«[-]» «§a»나«§r» «|cff00ff00»다«|r» «\x1b[31m»라 «#00ff31» «\\C[2]»",
        '«<color=#f00>»가«</color>» «<0>»나«</0>» «<a href="x">» «[b]»다«[/b]» «\\r\\n»',
        r"«C:\Users\사용자\바탕 화면\보고서.txt»를 «C:\Program Files (x86)\new»에, «\\host\a».",
        r"«/usr/bin»에서 «~/문서/가.txt», «./run» («../a») «src/main.py»를 «%APPDATA%\a\b»",
        "«@kim.lee»님, «@홍길동» «#고양이» «#python».",
        "and/or, 10:30, #1, C#, 3/4, km/h, 및/또는, $5, US$5, A/B, w/o, 참고:see, :D, a < b > c",
        "[sic] [1] [파일] [OK] <기생충> <The Host> §12 me @ home, his/her.Then 1:1",
        "It ended.community Wow. os.path",
    ],
)
def test_spans(marked):
    text = re.sub("[«»]", "", marked)
    assert [text[a:b] for a, b in find_literals(text)] == re.findall("«(.*?)»", marked)


def test_blanking():
    assert without_literals("{0}개 중 3개") == " 개 중 3개"


@given(
    st.lists(st.sampled_from([*"`{}%s1@a.()/ \\:#<>에😋\u200d\ue000", "http://", "www.", ".com"]))
)
def test_spans_are_in_order(parts):
    text, last = "".join(parts), 0
    for start, end in find_literals(text):
        assert last <= start < end <= len(text)
        last = end
