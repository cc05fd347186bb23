"""Frames that join two clauses, from tables of things that go together."""

from dataclasses import replace

from actions import command
from activities import ACTIVITIES, Activity
from english import clause, inflect
from grammar import SKIP, Draw, Pair, frame
from korean import infinitive, link, negate, past
from words import LIKES

# A circumstance | its English | what one does then | what one does not.
REASONS = """
배가 고프다 | I be hungry | 빵을 먹다, 라면을 먹다, 밥을 먹다, 피자를 주문하다, 김밥을 만들다 |
목이 마르다 | I be thirsty | 물을 마시다, 주스를 마시다, 녹차를 마시다 |
피곤하다 | I be tired | 쉬다, 일찍 자다, 낮잠을 자다, 택시를 타다 | 운동하다, 요리하다, 운전하다
졸리다 | I be sleepy | 커피를 마시다, 낮잠을 자다, 일찍 자다 | 운전하다
아프다 | I be sick | 병원에 가다, 약을 먹다, 쉬다 | 학교에 가다, 회사에 가다, 운동하다
심심하다 | I be bored | 영화를 보다, 게임을 하다, 책을 읽다, 친구에게 전화하다, 음악을 듣다 |
바쁘다 | I be busy | 택시를 타다, 일찍 일어나다 | 아침을 먹다, 점심을 먹다, 텔레비전을 보다
시간이 있다 | I have time | 책을 읽다, 친구를 만나다, 운동하다, 영화를 보다, 한국어를 공부하다 |
시험이 있다 | I have an exam | 공부하다, 도서관에 가다, 일찍 일어나다 | 게임을 하다
비가 오다 | it rain | 택시를 타다, 창문을 닫다, 버스를 타다 | 산책하다, 축구를 하다, 공원에 가다
눈이 오다 | it snow | 지하철을 타다, 사진을 찍다 | 운전하다, 자전거를 타다, 산에 가다
날씨가 좋다 | weather be nice | 산책하다, 공원에 가다, 자전거를 타다, 바다에 가다, 축구를 하다 |
날씨가 춥다 | weather be cold | 코트를 입다, 창문을 닫다, 녹차를 마시다 | 산책하다, 수영하다
날씨가 덥다 | weather be hot | 에어컨을 켜다, 창문을 열다, 수영하다, 아이스크림을 먹다 | 운동하다
"""
# First steps | what may follow any of them.
SEQUENCES = """
아침을 먹다, 샤워하다, 이를 닦다 | 학교에 가다, 회사에 가다, 도서관에 가다
저녁을 먹다, 숙제를 하다, 설거지를 하다 | 텔레비전을 보다, 산책하다, 책을 읽다, 게임을 하다, 자다
점심을 먹다 | 커피를 마시다, 낮잠을 자다, 산책하다, 이를 닦다, 친구를 만나다
운동하다, 축구를 하다, 수영하다, 방을 청소하다 | 샤워하다, 물을 마시다, 쉬다, 저녁을 먹다
손을 씻다 | 밥을 먹다, 요리하다, 점심을 먹다
영화를 보다, 친구를 만나다, 공부하다 | 집에 가다, 저녁을 먹다
불을 끄다, 샤워하다, 책을 읽다 | 자다
"""
# A background | what one can do meanwhile.
MEANWHILE = """
음악을 듣다, 라디오를 듣다 | 공부하다, 요리하다, 운전하다, 걷다, 방을 청소하다, 운동하다
커피를 마시다, 녹차를 마시다 | 책을 읽다, 신문을 읽다, 일하다, 친구를 기다리다
텔레비전을 보다, 뉴스를 보다 | 밥을 먹다, 저녁을 먹다, 과일을 먹다
"""
# Where one goes | to do what.
ERRANDS = """
도서관에 가다 | 책을 빌리다, 공부하다, 책을 읽다, 숙제를 하다
시장에 가다, 가게에 가다 | 과일을 사다, 고기를 사다, 우유를 사다, 꽃을 사다
백화점에 가다 | 옷을 사다, 신발을 사다, 선물을 사다, 가방을 사다
공원에 가다 | 운동하다, 산책하다, 사진을 찍다, 자전거를 타다
카페에 가다 | 친구를 만나다, 커피를 마시다, 공부하다
식당에 가다 | 점심을 먹다, 저녁을 먹다, 비빔밥을 먹다
한국에 가다, 한국에 오다 | 한국어를 배우다, 일하다, 친구를 만나다
"""

BY_NAME = {a.ko.replace("(을)", ""): a for a in ACTIVITIES}


def _named(cell: str) -> list[Activity]:
    names = [name.strip() for name in cell.split(",") if name.strip()]
    return [BY_NAME[name.replace("을 ", " ").replace("를 ", " ")] for name in names]


def _rows(table: str) -> list[list[str]]:
    return [[cell.strip() for cell in row.split("|")] for row in table.strip().splitlines()]


def two_steps(d: Draw, table: str) -> tuple[Activity, Activity]:
    first, second = d.pick(_rows(table))
    return d.pick(_named(first)), d.pick(_named(second))


def circumstance(d: Draw) -> tuple[str, str, str, Activity, bool]:
    """The Korean, its English subject and predicate, a response, and whether that is negated."""
    ko, en, does, avoids = d.pick(_rows(REASONS))
    subject, predicate = en.split(" ", 1)
    options = [(a, False) for a in _named(does)] + [(a, True) for a in _named(avoids)]
    return ko, subject.replace("weather", "the weather"), predicate, *d.pick(options)


@frame(290)
def because(d: Draw) -> Pair:
    ko, who, state, a, negative = circumstance(d)
    tense = d.pick(["past", "past", "future"])
    korean, english = d.do(("", "I"), a, tense, negative=negative)
    now = "progressive" if who == "it" else "present"
    reason = clause(who, state, "past" if tense == "past" else now)
    subject = d.i()[0] if who == "I" else ""
    if d.chance(0.35):
        stem = (past(ko) if tense == "past" else ko)[:-1]
        return f"{subject} {stem}기 때문에 {korean}", f"{english} because {reason}"
    return f"{subject} {infinitive(ko)}서 {korean}", f"{reason}, so {english}"


@frame(200)
def if_then(d: Draw) -> Pair:
    ko, who, state, a, negative = circumstance(d)
    if d.chance(0.3):
        en = ("don't " if negative else "") + a.en.replace("~", "your")
        if negative and a.verb[0] == "먹다":
            return SKIP
        advice = a.ko[:-1] + "지 마세요" if negative else command(a.ko)
        condition = clause("you" if who == "I" else who, state)
        return f"{link(ko, '면')} {advice}", f"if {condition}, please {en}"
    korean, english = d.do(("", "I"), a, "future", negative=negative)
    return f"{link(ko, '면')} {korean}", f"if {clause(who, state)}, {english}"


@frame(160)
def when(d: Draw) -> Pair:
    ko, who, state, a, negative = circumstance(d)
    korean, english = d.say(d.i(), f"{link(ko, 'ㄹ 때')} {a.ko}", a.habit, negative=negative)
    return korean, f"when {clause(who, state)}, {english}"


@frame(290)
def in_order(d: Draw) -> Pair:
    first, second = two_steps(d, SEQUENCES)
    if second.ko == "자다":
        second = replace(second, en="go to bed")
    tense = d.pick(["past", "past", "future"])
    subject = d.other(young=True) if d.chance(0.3) else d.i()
    way = d.pick(["and", "after", "before"])
    if way == "and":
        then = inflect(second.en, "ed") if tense == "past" else second.en
        return d.say(subject, f"{first.ko[:-1]}고 {second.ko}", f"{first.en} and {then}", tense)
    if way == "after":
        ko = f"{link(first.ko, 'ㄴ 후에')} {second.ko}"
        return d.say(subject, ko, f"{second.en} after {inflect(first.en, 'ing')}", tense)
    ko = f"{second.ko[:-1]}기 전에 {first.ko}"
    return d.say(subject, ko, f"{first.en} before {inflect(second.en, 'ing')}", tense)


@frame(90)
def meanwhile(d: Draw) -> Pair:
    first, second = two_steps(d, MEANWHILE)
    tense = d.pick(["past", "present"] if second.has("daily") else ["past"])
    en = f"{second.en if tense == 'past' else second.habit} while {inflect(first.en, 'ing')}"
    return d.say(d.subject(), f"{link(first.ko, '면서')} {second.ko}", en, tense)


@frame(120)
def errand(d: Draw) -> Pair:
    trip, purpose = two_steps(d, ERRANDS)
    ko, en = f"{link(purpose.ko, '러')} {trip.ko}", f"{trip.en} to {purpose.en}"
    return d.say(d.subject(), ko, en, d.pick(["past", "future"]))


@frame(90)
def wanted_but(d: Draw) -> Pair:
    a = d.activity("event", "want fun")
    lack = [("시간", "time")] * (a.verb[1] != "buy") + [("돈", "money")] * (
        a.has("trip") or a.verb[1] == "buy"
    )
    (ko, en), tense = d.pick(lack), d.pick(["present", "past"])
    wish = a.ko[:-1] + ("고 싶었지만" if tense == "past" else "고 싶지만")
    korean, english = d.say(("", "I"), f"{ko}(이) 있다", f"have {en}", tense, negative=True)
    return f"{d.i()[0]} {wish} {korean}", f"{clause('I', f'want to {a.en}', tense)}, but {english}"


@frame(80)
def likes_but(d: Draw) -> Pair:
    liked, other = d.two(d.pick([LIKES[:5], LIKES[7:12], LIKES[21:24], LIKES[25:29]]))
    ko = f"{liked[0]}(은) 좋아하지만 {other[0]}(은) " + negate("좋아하다", d.chance(0.5))
    return f"{d.i()[0]} {d.end(ko)}", f"I like {liked[1]}, but I don't like {other[1]}"


@frame(80)
def two_people(d: Draw) -> Pair:
    first, second = d.two([a for a in ACTIVITIES if a.has("hour") and "집" in a.places])
    mine, theirs = d.i(dropped=0), d.other(young=True)
    korean, english = d.do(theirs, second, "past")
    opening = clause("I", first.en, "past")
    return f"{mine[0]} {first.ko[:-1]}고 {korean}", f"{opening}, and {english}"
