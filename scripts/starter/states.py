"""Frames for how things are: identity, likes, qualities, feelings and weather."""

import words as w
from english import article, clause
from grammar import SKIP, Draw, Pair, frame
from korean import FORMAL, PLAIN, copula, link, modifier

POINTERS = [("이", "this"), ("그", "that"), ("저", "that")]


def be(d: Draw, subject: Pair, noun: Pair, tense: str = "present", ask: bool = False) -> Pair:
    ko = copula(noun[0], d.level, tense, ask) + ("?" if ask else "")
    return f"{subject[0]} {ko}", clause(subject[1], f"be {noun[1]}", tense, ask=ask)


def is_or_is_not(d: Draw, subject: Pair, noun: Pair, ask: bool) -> Pair:
    if ask or d.chance(0.7):
        return be(d, subject, noun, ask=ask)
    ko = d.end(f"{noun[0]}(이) 아니다", state=True)
    return f"{subject[0]} {ko}", clause(subject[1], f"be {noun[1]}", negative=True)


def graded(d: Draw, quality: Pair, bad: bool = False) -> Pair:
    """Sometimes add "very" or the like. Only a bad point can be "a little" so."""
    ko, en = d.pick(w.DEGREES if bad else w.DEGREES[:3]) if d.chance(0.45) else ("", "")
    *rest, last = quality[0].split()
    return " ".join([*rest, ko, last]), f"be {en} {quality[1]}"


def described(d: Draw, subject: Pair, quality: Pair, tense: str, ask: bool, bad: bool) -> Pair:
    negative = not ask and d.chance(0.2)
    ko, en = (quality[0], f"be {quality[1]}") if ask or negative else graded(d, quality, bad)
    return d.say(subject, ko, en, tense, ask=ask, negative=negative)


def this(d: Draw) -> Pair:
    if d.level in (FORMAL, PLAIN):
        return d.pick([("이것은", "this"), ("그것은", "that"), ("저것은", "that")])
    return d.pick(
        [("이거", "this"), ("이건", "this"), ("이것은", "this"), ("그거", "that"), ("저거", "that")]
    )


def what(d: Draw) -> str:
    return "무엇" if d.level == FORMAL else "뭐"


def ask_with(d: Draw, subject: Pair, word: Pair) -> Pair:
    return be(d, subject, word, ask=True)[0], f"{word[1]} is {subject[1]}"


@frame(300)
def identity(d: Draw) -> Pair:
    ask, noun = d.chance(0.2), d.pick(w.STUDENTS * 2 + w.ROLES + w.NATIONALITIES)
    subject = d.subject(ask=ask) if ask or d.chance(0.7) else d.i(dropped=0)
    if noun in w.NATIONALITIES and subject[1].endswith(("brother", "sister")):
        subject = d.i(dropped=0)
    if noun not in w.NATIONALITIES and d.chance(0.12):
        return be(d, subject, noun, "past", ask)
    return is_or_is_not(d, subject, noun, ask)


@frame(40)
def ambition(d: Draw) -> Pair:
    ko, en = d.pick(w.ROLES)
    return d.say(d.i(), f"{ko}(이) 되고 싶다", f"want to be {en}")


@frame(170)
def this_is(d: Draw) -> Pair:
    (ko, en), ask = d.pick(w.THINGS), d.chance(0.2)
    owned = not ask and d.chance(0.5)
    return is_or_is_not(
        d, this(d), (f"{d.my()} {ko}", f"my {en}") if owned else (ko, article(en)), ask
    )


@frame(46)
def what_is(d: Draw) -> Pair:
    personal = [("이름이", "your name"), ("취미가", "your hobby"), ("직업이", "your job")]
    ko, en = d.pick(personal)
    if d.chance(0.3):
        return ask_with(d, (ko[:-1] + "(은)", en), (what(d), "what"))
    if d.chance(0.2):
        ko, en = d.pick(POINTERS)
        return ask_with(d, (f"{ko} 사람은", f"{en} person"), ("누구", "who"))
    return ask_with(d, (ko, en) if d.chance(0.5) else this(d), (what(d), "what"))


@frame(25)
def name(d: Draw) -> Pair:
    return be(d, (f"{d.my()} 이름은", "my name") if d.chance(0.7) else d.i(0), d.pick(w.NAMES))


@frame(130)
def home(d: Draw) -> Pair:
    (ko, en), ask = d.pick(w.HOMES), d.chance(0.2)
    subject = d.subject(ask=ask)
    if d.chance(0.3):
        return d.say(subject, f"{ko}에서 오다", "come", "past", ask=ask)[0], clause(
            subject[1], f"be from {en}", ask=ask
        )
    tense = d.pick(["present", "present", "past", "future"])
    return d.say(subject, f"{ko}에 살다", f"live in {en}", tense, ask=ask)


@frame(60)
def speak(d: Draw) -> Pair:
    (ko, en), ask = d.pick(w.LANGUAGES), d.chance(0.3)
    subject = d.subject(ask=ask)
    if d.chance(0.5):
        return d.say(subject, f"{ko}(을) 잘하다", f"speak {en} well", ask=ask)
    return f"{subject[0]} {d.end(f'{ko}(을) 할 수 있다', ask=ask)}", clause(
        subject[1], f"speak {en}", "can", ask=ask
    )


@frame(380)
def like(d: Draw) -> Pair:
    (ko, en), ask = d.pick(w.LIKES), d.chance(0.25)
    tense = d.pick(["present"] * 7 + ["past"])
    if not ask and d.chance(0.12):
        return d.say(d.subject(), f"{ko}(을) 싫어하다", f"hate {en}", tense)
    if not ask and d.chance(0.15):
        return d.say(d.subject(), f"{ko}(을) 아주 좋아하다", f"like {en} very much", tense)
    negative = not ask and d.chance(0.25)
    return d.say(
        d.subject(ask=ask), f"{ko}(을) 좋아하다", f"like {en}", tense, ask=ask, negative=negative
    )


@frame(50)
def love(d: Draw) -> Pair:
    ko, en = d.pick(w.LOVED)
    return d.say(
        d.subject(), f"{ko}(을) 사랑하다", f"love {en}", d.pick(["present"] * 4 + ["past"])
    )


@frame(80)
def know(d: Draw) -> Pair:
    (ko, en), ask = d.pick(w.KNOWN), d.chance(0.25)
    negative = not ask and d.chance(0.5)
    tense = d.pick(["present", "present", "past"]) if negative else "present"
    return d.say(
        d.subject(ask=ask), f"{ko}(을) 알다", f"know {en}", tense, ask=ask, negative=negative
    )


@frame(470)
def quality(d: Draw) -> Pair:
    nouns, good, bad = d.pick(w.QUALITIES)
    (ko, en), point, (here, pointer) = d.pick(nouns), d.pick(good + bad), d.pick(POINTERS[:2])
    if d.chance(0.55):
        subject, tense = (f"{ko}(이)", f"the {en}"), d.pick(["present", "present", "past"])
    else:
        subject, tense = (f"{here} {ko}(은)", f"{pointer} {en}"), "present"
    korean, english = described(d, subject, point, tense, d.chance(0.15), point in bad)
    return korean, english.replace(" so ", " too ") if point in bad else english


@frame(150)
def two_qualities(d: Draw) -> Pair:
    nouns, good, bad = d.pick(w.QUALITIES)
    (ko, en), first = d.pick(nouns), d.pick(good)
    second = d.pick([point for point in good + bad if point != first])
    if (first[1], second[1]) in w.CLASHES:
        return SKIP
    ending, joiner = ("지만", "but") if second in bad else ("고", "and")
    subject = (f"이 {ko}(은)", f"this {en}")
    return d.say(
        subject, f"{first[0][:-1]}{ending} {second[0]}", f"be {first[1]} {joiner} {second[1]}"
    )


@frame(90)
def what_kind(d: Draw) -> Pair:
    nouns, good, _ = d.pick(w.QUALITIES[:3])
    (ko, en), (point, gloss) = d.pick(nouns), d.pick(good)
    before = modifier(point) if point.endswith("있다") else link(point, "ㄴ")
    verb = {"movie": ("보다", "watch"), "book": ("읽다", "read"), "novel": ("읽다", "read")}.get(
        en, ("사다", "buy")
    )
    return d.say(
        d.subject(), f"{before} {ko}(을) {verb[0]}", f"{verb[1]} {article(f'{gloss} {en}')}", "past"
    )


@frame(50)
def how_is(d: Draw) -> Pair:
    (ko, en), tense = d.pick(d.pick(w.QUALITIES)[0]), d.pick(["present", "past"])
    korean, english = d.say((f"{ko}(은)", f"the {en}"), "어떻다", "be", tense, ask=True)
    return korean, f"how {english}"


@frame(300)
def feeling(d: Draw) -> Pair:
    ask, tense, point = d.chance(0.2), d.pick(["present", "present", "past"]), d.pick(w.FEELINGS)
    ko, en = described(
        d, d.you() if ask else d.i(0.55), point, tense, ask, point[1] not in ("happy", "full")
    )
    if d.chance(0.25) and not ko.startswith(("나는", "저는", "너는")):
        day = (
            ("어제", "yesterday")
            if tense == "past"
            else d.pick([("오늘", "today"), ("지금", "now")])
        )
        return f"{day[0]} {ko}", f"{en} {day[1]}"
    return ko, en


@frame(90)
def character(d: Draw) -> Pair:
    return d.say(d.other(), *graded(d, d.pick(w.CHARACTER)))


@frame(80)
def ache(d: Draw) -> Pair:
    (ko, en), ask = d.pick(w.BODY), d.chance(0.25)
    subject, tense = (
        (f"{ko}(이)", f"{'your' if ask else 'my'} {en}"),
        d.pick(["present", "present", "past"]),
    )
    if not ask and d.chance(0.3):
        return d.say(subject, "많이 아프다", "hurt a lot", tense, state=True)
    return d.say(subject, "아프다", "hurt", tense, ask=ask, state=True)


def day(d: Draw) -> tuple[str, str, str]:
    today, yesterday = ("오늘", "today", "present"), ("어제", "yesterday", "past")
    undated = [("", "", "present"), ("", "", "past")]
    return d.pick([today, today, yesterday, ("내일", "tomorrow", "future"), *undated])


@frame(230)
def weather(d: Draw) -> Pair:
    (ko, en, tense), point = day(d), d.pick(w.WEATHER + w.WEATHER[:1] * 2)
    ask = tense != "future" and d.chance(0.15)
    subject = (f"{ko}{'(은)' if ko and d.chance(0.3) else ''} 날씨가", "the weather")
    korean, english = described(d, subject, point, tense, ask, point[1] in ("cold", "hot"))
    return korean, f"{english} {en}"


@frame(120)
def rain(d: Draw) -> Pair:
    (ko, en, tense), (sky, verb) = day(d), d.pick(w.SKIES + w.SKIES[:1])
    ask = tense != "future" and d.chance(0.2)
    negative = not ask and d.chance(0.25)
    if not negative and d.chance(0.25):
        sky, verb = sky.replace(" ", " 많이 "), f"{verb} a lot"
    if tense == "present" and d.chance(0.3):
        ko, en = d.pick([("지금", "now"), ("밖에", "outside")])
    korean, _ = d.say((ko, "it"), sky, verb, tense, ask=ask, negative=negative)
    english = clause("it", verb, "progressive" if tense == "present" else tense, negative, ask)
    return korean, f"{english} {en}"
