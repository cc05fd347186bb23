"""gettext's PO and POT. Each empty msgstr is filled, and marked fuzzy unless it was approved.

polib would wrap every line anew, reorder comments and misread octal escapes, so it only escapes.
"""

import re
from collections.abc import Iterator
from functools import partial

from hanyeong.documents.localization import edits
from hanyeong.documents.localization.edits import Edit, Target
from hanyeong.documents.localization.messages import Message
from hanyeong.documents.markup import Source
from hanyeong.documents.protocol import Input, Section

_STRING = re.compile(r'"((?:[^"\\\r\n]|\\[^\r\n])*+)"')
_STRINGS = r'(?:\s*+"(?:[^"\\\r\n]|\\[^\r\n])*+")++'
_MSGSTR = re.compile(rf"\s*+msgstr(?:\[\d+\])?({_STRINGS})")
_COMMENTS = re.compile(r"(?:\s*+#[^\r\n]*+)*+\s*+")
_ENTRY = re.compile(
    # Comments above an obsolete entry (#~) are that entry's. Flags go above the old msgid (#|).
    r"(?:(?:\s*+#(?!~)[^\r\n]*+)*+\s*+#~[^\r\n]*+)*+"
    r"(?P<comments>(?:\s*+#(?!\|)[^\r\n]*+)*+\s*+)"
    rf"(?P<previous>{_COMMENTS.pattern})(?:msgctxt(?P<context>{_STRINGS})\s*+)?"
    rf"msgid(?P<id>{_STRINGS})(?:\s*+msgid_plural(?P<plural>{_STRINGS}))?"
    rf"(?P<forms>(?:\s*+msgstr(?:\[\d+\])?{_STRINGS})++)"
)
_ESCAPES = re.compile(r'(?:\\(?:[0-3]?[0-7]{1,2}|x[\dA-Fa-f]{2}|[abfnrtv"\\]))+')
_FLAGS = re.compile(r"(?<![^\r\n])#,([^\r\n]*)")
_NUMBERS_ARGUMENTS = re.compile(r"[ ,](?:c|objc|php|perl|javascript|java-printf|awk)-format")
_PLURAL_FORMS = {"ko": "nplurals=1; plural=0;", "en": "nplurals=2; plural=(n != 1);"}
_MAX_FORMS = 6  # Arabic has so many
_CREDITS = ("translator-credits", "translator_credits", "Your names", "Your emails")


def read(file: Input) -> Iterator[Section]:
    source = Source(file.read_text())
    newline = edits.line_end(source.text)
    entries = list(_entries(file, source))
    header = next((e for e in entries if not (e["context"] or _decode(e["id"]))), None)
    old = _decode(header["forms"]) if header else ""
    new, forms = _header(file, old, any(entry["plural"] for entry in entries))
    msgstr = f"msgstr {_encode(new, newline)}"
    if header:
        header_edit = Edit(*header.span("forms"), newline + msgstr)
    else:
        header_edit = Edit(0, 0, f'msgid ""{newline}{msgstr}{newline}{newline}')
    targets = [target for entry in entries for target in _target(source, entry, forms, newline)]
    yield edits.section(source.text, targets, [header_edit] if new != old else [])


def _entries(file: Input, source: Source) -> Iterator[re.Match[str]]:
    done = 0
    while entry := _ENTRY.match(source.text, done):
        yield entry
        done = entry.end()
    rest = _COMMENTS.match(source.text, done)
    if rest and rest.end() < len(source.text):
        cause = "an entry needs a msgid and a msgstr, each in double quotes"
        raise edits.invalid(file, source.line(rest.end()), "PO", cause)


def _header(file: Input, header: str, has_plurals: bool) -> tuple[str, int]:
    """The header with what a template lacks, and its number of plural forms."""
    source, target = edits.languages(file)
    fields = {key.lower(): text.strip() for key, text in re.findall(r"(?m)^(.*?):(.*)", header)}
    language = fields.get("language", "").replace("LANGUAGE", "")
    edits.check_language(file, "Language", language, target)
    edits.check_language(file, "X-Source-Language", fields.get("x-source-language"), source)
    changes = {} if language else {"Language": target}
    if not fields.get("content-type", "").lower().endswith("charset=utf-8"):
        changes["Content-Type"] = "text/plain; charset=UTF-8"
    declared = re.search(rf"nplurals\s*=\s*([1-{_MAX_FORMS}])\b", fields.get("plural-forms", ""))
    if not declared and (has_plurals or "plural-forms" in fields):
        changes["Plural-Forms"] = _PLURAL_FORMS[target]
    for key, text in changes.items():
        header, count = re.subn(rf"(?im)^{key}:.*", f"{key}: {text}", header)
        if not count:
            header = f"{header.rstrip()}\n{key}: {text}\n".lstrip()
    return header, int(declared[1]) if declared else 1 if target == "ko" else 2


def _target(source: Source, entry: re.Match[str], forms: int, newline: str) -> Iterator[Target]:
    texts = [_decode(entry["id"])]
    if not texts[0] or texts[0] in _CREDITS:
        return
    if entry["plural"]:
        # Korean's only form is for any number, so it translates the plural, which shows the number.
        plural = _decode(entry["plural"])
        texts = [plural] if forms == 1 else [*texts, *[plural] * (forms - 1)]
    old = [strings if _decode(strings) else "" for strings in _MSGSTR.findall(entry["forms"])]
    old += [""] * (len(texts) - len(old))
    place = f"line {source.line(entry.start('id')):,}"
    can_number = bool(_NUMBERS_ARGUMENTS.search(entry["comments"]))
    empty = [text for text, strings in zip(texts, old, strict=False) if not strings]
    if empty:
        while len(old) > len(texts) and not old[-1]:
            old.pop()
        messages = [Message([text], place, can_number, key_marks="_&") for text in empty]
        yield Target(messages, partial(_fill, entry, old, newline, messages))


def _fill(
    entry: re.Match[str], old: list[str], newline: str, messages: list[Message], texts: list[str]
) -> Iterator[Edit]:
    # One approved text cannot be both an English singular and its plural.
    if len(set(texts)) < len(texts) or not all(message.is_approved for message in messages):
        yield from _mark_fuzzy(entry, newline)
    new, lines = iter(texts), []
    for index, strings in enumerate(old):
        keyword = f"msgstr[{index}]" if entry["plural"] else "msgstr"
        lines.append(newline + keyword + (strings or f" {_encode(next(new, ''), newline)}"))
    yield Edit(*entry.span("forms"), "".join(lines))


def _mark_fuzzy(entry: re.Match[str], newline: str) -> Iterator[Edit]:
    flags = list(_FLAGS.finditer(entry.string, entry.start("comments"), entry.end("previous")))
    if not flags:
        yield Edit(entry.end("comments"), entry.end("comments"), f"#, fuzzy{newline}")
    elif not any("fuzzy" in re.split(r"[\s,]", line[1]) for line in flags):
        yield Edit(flags[-1].start(1), flags[-1].start(1), " fuzzy,")


def _decode(strings: str) -> str:
    def unescape(match: re.Match[str]) -> str:
        data = match[0].encode().decode("unicode_escape").encode("latin-1")  # \355 is one byte
        return data.decode(errors="replace")

    return _ESCAPES.sub(unescape, "".join(_STRING.findall(strings)))


def _encode(text: str, newline: str) -> str:
    """A string for each line, as gettext writes them."""
    from polib import escape

    lines = re.findall(r".*\n|.+", text)
    return newline.join(
        f'"{escape(line)}"' for line in (lines if len(lines) == 1 else ["", *lines])
    )
