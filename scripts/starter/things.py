"""Frames for having, place, prices, numbers and the time."""

import words as w
from activities import PLACES
from english import article
from grammar import Draw, Pair, frame
from korean import CASUAL, POLITE
from states import POINTERS, ask_with, be, day, this


@frame(280)
def have(d: Draw) -> Pair:
    ask = d.chance(0.25)
    (ko, en), when, tense = d.pick(w.OWNED), ("", ""), "present"
    if d.chance(0.35):
        (ko, en), (*when, tense) = d.pick(w.PLANS), day(d)
        tense = "past" if tense == "past" else "present"
    negative = not ask and d.chance(0.4)
    return d.say(
        d.subject(ask=ask),
        f"{when[0]} {ko}(이) 있다",
        f"have {en} {when[1]}",
        tense,
        ask=ask,
        negative=negative,
    )


@frame(70)
def need(d: Draw) -> Pair:
    (ko, en), ask = d.pick(w.NEEDS), d.chance(0.25)
    tense = d.pick(["present"] * 3 + ["past"])
    return d.say(d.subject(ask=ask), f"{ko}(이) 필요하다", f"need {en}", tense, ask=ask, state=True)


@frame(200)
def located(d: Draw) -> Pair:
    if d.chance(0.6):
        thing, mark, side = (
            d.pick([*w.THINGS, ("고양이", "cat")]),
            d.pick(w.FURNITURE),
            d.pick(w.POSITIONS),
        )
    else:
        (thing, other), side = d.two(w.BUILDINGS), d.pick(w.SIDES)
        mark = (other[0], f"the {other[1]}")
    ko, en = f"{mark[0]} {side[0]}에", f"{side[1]} {mark[1]}"
    if d.chance(0.5):
        return d.say((f"{thing[0]}(은)", f"the {thing[1]}"), f"{ko} 있다", f"be {en}")
    return d.say(
        (ko, "there"), f"{thing[0]}(이) 있다", f"be {article(thing[1])} {en}", ask=d.chance(0.2)
    )


@frame(110)
def whereabouts(d: Draw) -> Pair:
    place = d.pick(
        ["집", "집", "학교", "회사", "도서관", "방", "부엌", "공원", "서울", "여기", "밖"]
    )
    ask, tense = d.chance(0.2), d.pick(["present", "present", "past"])
    subject, negative = d.subject(ask=ask), not ask and d.chance(0.2)
    return d.say(
        subject, f"{place}에 있다", f"be {PLACES[place]}", tense, ask=ask, negative=negative
    )


@frame(130)
def where_is(d: Draw) -> Pair:
    ko, en = d.pick(w.BUILDINGS + w.THINGS[:6] + [("화장실", "bathroom")] * 5)
    owned = (ko, en) in w.THINGS
    ko = (
        (f"{d.my()} " if owned else "")
        + ko
        + d.pick(["(이)", "(은)"] + [""] * (d.level in (POLITE, CASUAL)))
    )
    subject = (ko, f"{'my' if owned else 'the'} {en}")
    if owned or d.chance(0.4):
        return (
            f"{ko} {d.end(d.pick(['어디에', '어디']) + ' 있다', ask=True)}",
            f"where is {subject[1]}",
        )
    return ask_with(d, subject, ("어디", "where"))


@frame(150)
def price(d: Draw) -> Pair:
    (ko, en), (here, pointer) = (
        d.pick(w.THINGS[:3] + w.THINGS[6:9] + w.THINGS[10:12]),
        d.pick(POINTERS),
    )
    subject = this(d) if d.chance(0.4) else (f"{here} {ko}(은)", f"{pointer} {en}")
    if d.chance(0.5):
        return ask_with(d, subject, ("얼마", "how much"))
    amount = d.pick(w.PRICES[:3] if "pen" in subject[1] or "note" in subject[1] else w.PRICES[3:])
    return be(d, subject, (f"{amount[0]} 원", f"{amount[1]} won"))


@frame(50)
def order(d: Draw) -> Pair:
    give = "주세요" if d.polite else "줘"
    if d.chance(0.4):
        (ko, en), number = d.pick(w.FOODS[:5]), d.pick(w.NUMBERS[:3])
        vessel = "cup" if en in ("coffee", "green tea") else "glass"
        vessel += "" if number[1] == "one" else "s" if vessel == "cup" else "es"
        return f"{ko} {number[0]} 잔 {give}", f"please give me {number[1]} {vessel} of {en}"
    ko, en = d.pick(w.ORDERS * 3 + [(ko, f"some {en}") for ko, en in w.FOODS])
    return f"{ko} {d.pick(['', '좀'])} {give}", f"please give me {en}"


@frame(90)
def count(d: Draw) -> Pair:
    ko, counter, en = d.pick(
        [("사과", "개", "apple"), ("책", "권", "book"), ("표", "장", "ticket"), ("펜", "개", "pen")]
    )
    number = d.pick(w.NUMBERS[:6])
    en = f"{number[1]} {en}{'' if number[1] == 'one' else 's'}"
    if d.chance(0.5):
        return d.say(d.i(), f"{ko}(이) {number[0]} {counter} 있다", f"have {en}")
    return d.say(d.subject(), f"{ko}(을) {number[0]} {counter} 사다", f"buy {en}", "past")


@frame(45)
def clock(d: Draw) -> Pair:
    (ko, en), now = d.pick(w.NUMBERS), d.pick([("", ""), ("지금", "now")])
    return be(d, (now[0], "it"), (f"{ko} 시", f"{en} o'clock {now[1]}"))


@frame(60)
def weekday(d: Draw) -> Pair:
    ko, en, tense = d.pick(
        [
            ("오늘은", "today", "present"),
            ("내일은", "tomorrow", "present"),
            ("어제는", "yesterday", "past"),
        ]
    )
    if d.chance(0.15):
        return be(d, (ko, en), (f"{d.my()} 생일", "my birthday"), tense)
    return be(d, (ko, en), d.pick(w.DAYS), tense)


@frame(45)
def age(d: Draw) -> Pair:
    subject = d.subject()
    ko, en = d.pick(w.AGES + (w.NUMBERS[8:] if "younger" in subject[1] else []))
    return be(d, subject, (f"{ko} 살", f"{en} years old"))
