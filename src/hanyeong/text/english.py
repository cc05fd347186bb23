"""The forms of English words: plurals, and a or an.

The libraries that were tried go wrong on a glossary's kind of words: inflect takes two seconds to
import and gives "an URL", "APIS" and "settingss"; pluralizer gives "viri" and "Germen".
"""

import re

# The noun of "point of sale" is point, and that of "field (database)" is field.
_HEAD = re.compile(r"\b(\w+)(?:(?<!out) of .+|-in-law| ?\([^()]*\))?$")
_UNCHANGED = """
    advice aircraft baggage beef bread cash clothing data deer electricity equipment evidence
    feedback firmware fish furniture garbage hardware health homework information knowledge luggage
    mail malware media metadata middleware milk money music police pork progress research rice sheep
    software spacecraft staff storage traffic trash water weather
"""
_IRREGULAR = """
    appendix/appendices axis/axes bacterium/bacteria child/children criterion/criteria foot/feet
    goose/geese louse/lice matrix/matrices medium/media mouse/mice nucleus/nuclei ox/oxen
    person/people phenomenon/phenomena quiz/quizzes radius/radii stimulus/stimuli tooth/teeth
    vertex/vertices
"""
_PLURALS = {word: word for word in _UNCHANGED.split()}
_PLURALS |= {form: pair.split("/")[1] for pair in _IRREGULAR.split() for form in pair.split("/")}
_ENDINGS = [  # the first that matches decides
    (re.compile(f"{pattern}$"), ending)
    for pattern, ending in (
        (r"((?:^|[^aeiou])[^aeiou]ese|(?<![aeiou])men|women|children|people|menus|emus)", r"\1"),
        (r"(hu|ger|ro|sha|talis|otto|cai)man", r"\1mans"),
        (r"man", "men"),
        (r"child", "children"),
        (r"sis", "ses"),
        (r"(ss|us|^(?:alias|atlas|bias|canvas|gas|iris|lens))", r"\1es"),
        (r"s", "s"),  # a plural already, or a word such as series
        (r"(epoch|stomach|monarch|tech)", r"\1s"),
        (r"([xz]|[cs]h|hero|echo|potato|tomato|veto|torpedo)", r"\1es"),
        (r"(kni|wi|^li)fe", r"\1ves"),
        (r"(cal|hal|el|wol|lea|loa|thie|scar)f", r"\1ves"),
        (r"([^aeiou]|qu)y", r"\1ies"),
        (r"", "s"),
    )
]

_VERBS = {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go"}
_NOT_VERBS = re.compile(r".*(?:[sui]s|wards|times)|as|its|always|perhaps|besides|whereas")

_FIRST_WORD = re.compile(r"[A-Z]+(?![a-zà-ÿ])|[A-ZÀ-Ý]?[a-zà-ÿ]+|\d+(?:,\d{3})*")
_SPOKEN_WITH_VOWEL = re.compile(
    r"h(?:our|onest|onou?r|eir)|x(?![aeiouy])|yt"
    r"|(?!e[uw]|on(?:ce|e(?!r))|uni(?![mn]|d(?!ir)|gn)|unanim|u[bcfklrstv][aeiou]|unary|uk|ut[cf]|url|usb|u[iu])"
    r"[aeiouà-öù-ü]"
)
_VOWEL_LETTERS = "aefhilmnorsx"  # those whose names begin with a vowel
_READ_AS_WORD = re.compile(  # NASA, RAM and SMART, but not FAQ, LED, HTML or SDK
    r"(?!FAQ|LED|HIV|SUV|SOS|SEO|ROI|HID|MIT|SEC)"
    r"(?:[FHLMNRS]|[FS]L|FR|S[CHKMNPTW]R?)[AEIOUY][A-Z]+|[AEIOU][A-Z]{4,}|ONE"
)
_READ_AS_LETTERS = re.compile(
    r"(?!str|src|std|mrs?$)[b-df-hj-np-tv-xz]+|[a-z]"
)  # html, mp3, f-string


def plural(term: str) -> str:
    """The plural of a noun phrase, in its own capitals. A plural or a mass noun stays as it is."""
    if not (head := _HEAD.search(term)) or not "a" <= head[1][-1].lower() <= "z":
        return term  # Windows 11, C++, or a word in another script
    word, lower = head[1], head[1].lower()
    if re.search("[A-Z]{2}e?s$", word):  # CPUs
        return term
    if word[-1].isupper():  # APIs, OSes
        form = word + ("es" if word[-1] == "S" else "s")
    else:
        rule, ending = next(each for each in _ENDINGS if each[0].search(lower))
        form = _PLURALS.get(lower) or rule.sub(ending, lower, count=1)
        shared = next(n for n in range(len(word), -1, -1) if form.startswith(lower[:n]))
        form = word[:shared] + form[shared:]
    return term[: head.start()] + form + term[head.end(1) :]


def plural_verb(word: str) -> str:
    """The form for a plural subject of a verb in -s: contains gives contain, and isn't aren't."""
    verb, negation = re.sub("n['’]t$", "", word), word[-3:] if word[-1] == "t" else ""
    if verb in _VERBS:
        return _VERBS[verb] + negation
    if _NOT_VERBS.fullmatch(verb):
        return word
    if len(verb) > len("dies") and verb.endswith("ies"):
        return verb.removesuffix("ies") + "y"
    return re.sub("(ss|sh|(?<!ca)ch|x|zz|cus|echo|go|do)es$|s$", r"\1", verb)


def article(text: str) -> str | None:
    """A or an, by how the text's first word is spoken. None if it begins with a sign."""
    if not (match := _FIRST_WORD.match(text)):
        return None
    word = match[0]
    if word[0].isdigit():  # eight, eleven and eighteen, but a hundred and ten
        digits = word.replace(",", "")
        is_teen = digits.startswith(("11", "18")) and (len(digits) % 3 == 2 or len(word) == 4)
        has_vowel = digits[0] == "8" or is_teen
    elif _READ_AS_LETTERS.fullmatch(word.lower()) or (
        word.isupper() and not _READ_AS_WORD.fullmatch(word)
    ):
        has_vowel = word[0].lower() in _VOWEL_LETTERS
    else:
        has_vowel = bool(_SPOKEN_WITH_VOWEL.match(word.lower()))
    return "an" if has_vowel else "a"
