"""Frames for one action: tenses, times, places, questions, wishes and requests."""

from dataclasses import replace

from activities import PLACES, Activity
from english import clause, inflect
from grammar import SKIP, Draw, Pair, frame
from korean import CASUAL, FORMAL, PLAIN, POLITE, infinitive, link, modifier, negate
from words import COMPANIONS, DAYS, NUMBERS, TIMES, TRANSPORT

DATED = "daily often once"


def add(a: Activity, ko: str, en: str) -> Activity:
    """Add an adverbial: first in Korean, last in English."""
    return replace(a, ko=f"{ko} {a.ko}", en=f"{a.en} {en}", habit=f"{a.habit} {en}")


def dated(d: Draw, a: Activity, tense: str) -> Activity:
    times = [time for tags, times in TIMES[tense].items() if a.has(tags) for time in times]
    if a.has("trip") and not a.has("event"):
        times = TIMES[tense]["trip course"]
    if a.has("event") and d.chance(0.25):
        ko, en = d.pick(DAYS)
        times = [(f"{ko}에", f"on {en}")]
    return add(a, *d.pick(times)) if times else a


def tense_for(d: Draw, a: Activity) -> str:
    if a.has("mishap"):
        return "past"
    tenses = ["past", "past", "future"]
    if a.has("daily often course") or not a.has("instant"):
        tenses += ["present", "present"]
    if not a.has("instant trip"):
        tenses += ["progressive"]
    return d.pick(tenses)


@frame(430)
def statement(d: Draw) -> Pair:
    a = d.activity()
    return d.do(d.subject(a), a, tense_for(d, a))


@frame(360)
def denial(d: Draw) -> Pair:
    a = d.activity()
    tense = tense_for(d, a)
    if tense == "progressive" or a.has("brief once"):
        tense = "past"
    return d.do(d.subject(a), a, tense, negative=True)


@frame(330)
def question(d: Draw) -> Pair:
    a = d.activity()
    return d.do(d.subject(a, ask=True), a, tense_for(d, a), ask=True)


@frame(600)
def on_a_date(d: Draw) -> Pair:
    a, tense, ask = d.activity(without="mishap"), d.pick(["past", "future"]), d.chance(0.2)
    subject = d.subject(a, ask)
    negative = not ask and not a.has("brief") and d.chance(0.15)
    if a.verb[0] == "앉다" and tense == "future":
        return SKIP
    return d.do(subject, dated(d, a, tense), tense, ask=ask, negative=negative)


@frame(160)
def present_with_a_time(d: Draw) -> Pair:
    """Korean uses the present for now and for plans, where English uses the progressive."""
    if d.chance(0.5):
        a = dated(d, d.activity("event"), "future")
        if "요일" in a.ko:
            return d.do(d.subject(a), a, "future")
        tense = "present"
    else:
        a = add(d.activity(without="instant mishap trip"), "지금", "now")
        tense = d.pick(["present", "progressive"])
    subject = d.subject(a)
    return d.say(subject, a.ko, a.en, tense)[0], clause(subject[1], a.en, "progressive")


@frame(330)
def habit(d: Draw) -> Pair:
    a = d.activity("daily often")
    options = [("자주", "often {}"), ("가끔", "sometimes {}")]
    if a.has("daily"):
        options += [("매일", "{} every day")] * 2
    if a.has("daily") and a.has("hour"):
        options += [("아침에", "{} in the morning"), ("저녁에", "{} in the evening")]
    if a.has("fun") and not a.has("trip"):
        options += [("주말마다", "{} every weekend")]
    ko, en = d.pick(options)
    subject = d.subject(a)
    korean, english = d.say(subject, f"{ko} {a.ko}", a.habit)
    return korean, f"{subject[1]} {en.format(english.removeprefix(subject[1]))}"


@frame(340)
def at_a_place(d: Draw) -> Pair:
    while not (a := d.activity()).places:
        pass
    place, tense, ask = d.pick(a.places), tense_for(d, a), d.chance(0.15)
    a = add(a, f"{place}에서", PLACES[place])
    if tense in TIMES and d.chance(0.4):
        a = dated(d, a, tense)
    return d.do(d.subject(a, ask), a, tense, ask=ask)


@frame(240)
def with_someone(d: Draw) -> Pair:
    a = d.activity("with")
    ko, en = d.pick([c for c in COMPANIONS if not a.has("young") or c[0] not in ("엄마", "가족")])
    particle = d.pick(
        ["(과)", "(과) 함께"] if d.level in (FORMAL, PLAIN) else ["하고", "(이랑)", "(과) 같이"]
    )
    a, tense = add(a, ko + particle, f"with {en}"), tense_for(d, a)
    return d.do(d.i(), dated(d, a, tense) if tense in TIMES and d.chance(0.4) else a, tense)


@frame(70)
def by_transport(d: Draw) -> Pair:
    a, (ko, en) = d.activity("where", without="trip"), d.pick(TRANSPORT)
    return d.do(d.subject(a), add(a, f"{ko}(으로)", f"by {en}"), d.pick(["present", "past"]))


@frame(130)
def at_an_hour(d: Draw) -> Pair:
    ko, en, first, last = d.pick(
        [
            ("일어나다", "get up", 5, 9),
            ("자다", "go to bed", 9, 12),
            ("학교에 가다", "go to school", 7, 9),
            ("집에 오다", "come home", 3, 10),
            ("점심을 먹다", "eat lunch", 1, 2),
            ("저녁을 먹다", "eat dinner", 6, 8),
        ]
    )
    tense = d.pick(["present", "past", "future"])
    if d.chance(0.2):
        korean, english = d.say(d.you(), f"몇 시에 {ko}", en, tense, ask=True)
        return korean, f"what time {english}"
    hour = d.pick(NUMBERS[first - 1 : last])
    return d.say(d.subject(), f"{hour[0]} 시에 {ko}", f"{en} at {hour[1]} o'clock", tense)


@frame(70)
def for_hours(d: Draw) -> Pair:
    a, (ko, en) = d.activity("long"), d.pick(NUMBERS[1:4])
    return d.do(d.subject(a), add(a, f"{ko} 시간 동안", f"for {en} hours"), "past")


@frame(260)
def ask_for_the_object(d: Draw) -> Pair:
    a = d.activity("what who where")
    if a.has("what"):
        ko, en = "무엇을" if d.level == FORMAL else d.pick(["뭐", "뭘", "무엇을"]), "what"
    elif a.has("who"):
        ko, en = "누구에게" if "에게" in a.ko else "누구를", "who"
    else:
        ko, en = d.pick(["어디에", "어디"]), "where"
    verb = ("하다", "do") if en == "what" and d.chance(0.2) else a.verb
    a, tense = replace(a, ko=f"{ko} {verb[0]}", en=verb[1]), tense_for(d, a)
    if tense in TIMES and d.chance(0.5):
        a = dated(d, a, tense)
    subject = d.subject(a, ask=True)
    ongoing = tense == "present" and verb[1] not in ("teach", "wear")
    english = clause(subject[1], a.en, "progressive" if ongoing else tense, ask=True)
    english = english.replace("look for", "find") if tense == "past" else english
    return d.say(subject, a.ko, a.en, tense, ask=True)[0], f"{en} {english}"


@frame(250)
def ask_about_circumstances(d: Draw) -> Pair:
    a = d.activity("event duty course", without="brief bare")
    options = [("왜", "why {}"), ("언제", "when {}")]
    options += [("어디에서", "where {}"), ("어디서", "where {}")] * bool(a.places)
    options += [("누구와", "who {} with")] * a.has("with") + [("어떻게", "how {}")] * a.has("where")
    ko, en = d.pick(options)
    tense = d.pick(["past", "past"] + ["future"] * (ko != "왜") + ["present"] * a.has("daily"))
    negative = ko == "왜" and tense == "past" and a.has("duty") and d.chance(0.6)
    korean, english = d.do(d.you(), add(a, ko, ""), tense, ask=True, negative=negative)
    return korean, en.format(english)


@frame(50)
def who_did_it(d: Draw) -> Pair:
    a = d.activity("favor", without="bare")
    return "누가 " + d.end(a.ko, "past", ask=True), clause("who", a.en.replace("~", "the"), "past")


@frame(330)
def want(d: Draw) -> Pair:
    a, ask = d.activity("want fun"), d.chance(0.25)
    tense = d.pick(["present"] * 4 + ["past"])
    ko, negative = a.ko[:-1] + "고 싶다", not ask and d.chance(0.2)
    subject = d.you() if ask else d.i()
    korean = d.end(negate(ko, short=False) if negative else ko, tense, ask, state=True)
    return f"{subject[0]} {korean}", clause(subject[1], f"want to {a.en}", tense, negative, ask)


@frame(110)
def can(d: Draw) -> Pair:
    a, ask = d.activity("skill"), d.chance(0.3)
    subject, negative = d.subject(a, ask), not ask and d.chance(0.3)
    ko = d.end(link(a.ko, "ㄹ 수 없다" if negative else "ㄹ 수 있다"), ask=ask)
    return f"{subject[0]} {ko}", clause(subject[1], a.habit, "can", negative, ask)


@frame(110)
def cannot(d: Draw) -> Pair:
    a, past = d.activity(DATED, "duty fun"), d.chance(0.5)
    subject, tense = d.i(), "past" if past else "present"
    a = dated(d, a, "past" if past else "future")
    ko = d.end(negate(a.ko, d.chance(0.7), "못"), tense)
    english = clause("I", a.en, "can", negative=True)
    return f"{subject[0]} {ko}", english.replace("can't", "couldn't") if past else english


@frame(220)
def must(d: Draw) -> Pair:
    a, tense = d.activity("duty"), d.pick(["present"] * 3 + ["past"])
    subject = d.subject(a)
    if a.has(DATED) and d.chance(0.4):
        a = dated(d, a, "past" if tense == "past" else "future")
    ko = infinitive(a.ko) + (
        "야 되다" if d.level in (POLITE, CASUAL) and d.chance(0.4) else "야 하다"
    )
    return d.say(subject, ko, f"have to {a.en}", tense)


@frame(70)
def may_i(d: Draw) -> Pair:
    a = d.activity("may")
    return d.end(infinitive(a.ko) + "도 되다", ask=True), clause("I", a.en, "can", ask=True)


@frame(220)
def suggest(d: Draw) -> Pair:
    a = d.activity("with")
    if d.chance(0.4):
        a = add(a, "같이", "together")
    if d.chance(0.4):
        a = dated(d, a, "future")
    en = a.en.replace("~", "our")
    if d.chance(0.4):
        return link(a.ko, "ㄹ까요?" if d.polite else "ㄹ까?"), f"shall we {en}"
    return link(a.ko, "ㅂ시다") if d.polite else a.ko[:-1] + "자", f"let's {en}"


@frame(60)
def please(d: Draw) -> Pair:
    a = d.activity("favor")
    ko = infinitive(a.ko) + (" 주세요" if d.polite else " 줘")
    return ko.replace("(을)", " 좀") if d.chance(0.4) else ko, "please " + a.en.replace("~", "your")


def command(ko: str) -> str:
    """The polite imperative, with the honorific verbs that it calls for."""
    for plain, honorific in (("먹다", "들다"), ("자다", "주무시다")):
        if ko.endswith(plain):
            ko = ko.removesuffix(plain) + honorific
    return ko[:-2] + "세요" if ko.endswith("주무시다") else link(ko, "세요")


@frame(45)
def instruct(d: Draw) -> Pair:
    a = d.activity("duty may", without="once")
    return command(a.ko), "please " + a.en.replace("~", "your")


@frame(50)
def forbid(d: Draw) -> Pair:
    a = d.activity("stop")
    en = "don't " + a.habit.replace("~", "your")
    return (a.ko[:-1] + "지 마세요", f"please {en}") if d.polite else (a.ko[:-1] + "지 마", en)


@frame(130)
def like_doing(d: Draw) -> Pair:
    a, ask = d.activity("fun"), d.chance(0.25)
    ko = modifier(a.ko) + (" 것을" if d.level in (FORMAL, PLAIN) else d.pick([" 것을", " 걸"]))
    return d.say(d.subject(ask=ask), f"{ko} 좋아하다", f"like {inflect(a.habit, 'ing')}", ask=ask)


@frame(80)
def intend(d: Draw) -> Pair:
    a = dated(d, d.activity("event"), "future")
    return d.say(d.i(), link(a.ko, "려고 하다"), f"plan to {a.en}")


@frame(70)
def me_too(d: Draw) -> Pair:
    a = d.activity("daily often")
    korean, english = d.do(("저도" if d.polite else "나도", "I"), a, tense_for(d, a))
    return korean, f"{english} too"
