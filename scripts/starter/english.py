"""English agreement, tenses, negation and questions.

A predicate is a phrase that starts with a bare verb, such as "wash ~ hands". The tilde stands for
the subject's possessive.
"""

import re

IRREGULAR = """
    buy:bought come:came cut:cut do:did drink:drank drive:drove eat:ate find:found forget:forgot
    get:got give:gave go:went have:had know:knew learn:learned leave:left lose:lost make:made
    meet:met read:read ride:rode run:ran see:saw sell:sold send:sent sing:sang sit:sat sleep:slept
    speak:spoke swim:swam take:took teach:taught wear:wore write:wrote hurt:hurt draw:drew
"""
PAST = dict(entry.split(":") for entry in IRREGULAR.split())
DOUBLED = ("cut", "forget", "get", "run", "sit", "swim", "shop")
POSSESSIVES = {"I": "my", "you": "your", "we": "our", "they": "their", "he": "his", "she": "her"}
WOMEN = ("mom", "sister", "Sujin")
PLURALS = ("we", "you", "they", "shoes", "pants", "glasses", "clothes", "eyes", "legs")
CONTRACTED = {"am": "am not", "will": "won't", "can": "can't"}


def article(noun: str) -> str:
    return ("an " if noun[0] in "aeiou" else "a ") + noun


def inflect(predicate: str, form: str) -> str:
    """Put the verb in its "s", "ed" or "ing" form."""
    verb, space, rest = predicate.partition(" ")
    if form == "ed" and verb in PAST:
        verb = PAST[verb]
    elif form == "s" and verb == "have":
        verb = "has"
    elif form != "ing" and re.search("[^aeiou]y$", verb):
        verb = verb[:-1] + ("ies" if form == "s" else "ied")
    elif form == "s":
        verb += "es" if verb.endswith(("o", "ch", "sh", "ss", "x")) else "s"
    elif verb in DOUBLED:
        verb += verb[-1] + form
    else:
        verb = re.sub("(?<!e)e$", "", verb) + form
    return verb + space + rest


def possessive(subject: str) -> str:
    return POSSESSIVES.get(subject, "her" if subject.endswith(WOMEN) else "his")


def clause(
    subject: str, predicate: str, tense: str = "present", negative: bool = False, ask: bool = False
) -> str:
    """Join a subject and a predicate. The tense may also be "can"."""
    predicate = predicate.replace("~", possessive(subject))
    if tense == "progressive":
        predicate, tense = "be " + inflect(predicate, "ing"), "present"
    plural = subject.endswith(PLURALS)
    third = not plural and subject != "I"
    if tense in ("future", "can"):
        auxiliary = "will" if tense == "future" else "can"
    elif predicate.split()[0] == "be":
        predicate = predicate[3:]
        if tense == "past":
            auxiliary = "were" if plural else "was"
        else:
            auxiliary = "are" if plural else "is" if third else "am"
    elif negative or ask:
        auxiliary = "did" if tense == "past" else "does" if third else "do"
    elif tense == "past":
        return f"{subject} {inflect(predicate, 'ed')}"
    else:
        return f"{subject} {inflect(predicate, 's') if third else predicate}"
    if negative:
        auxiliary = CONTRACTED.get(auxiliary, auxiliary + "n't")
    words = (auxiliary, subject, predicate) if ask else (subject, auxiliary, predicate)
    return " ".join(words).strip()
