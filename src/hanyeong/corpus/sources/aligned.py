"""Finding the text files that are the two sides of one line-aligned corpus."""

import re
from collections import defaultdict
from itertools import islice

from hanyeong.corpus.sources.file import File
from hanyeong.errors import CorpusError
from hanyeong.text.scripts import Language, has_both_languages, language_of

Unit = tuple[File] | tuple[File, File]  # one file, or a Korean file and its English one

_TAGS = "ko_kr|en_us|korean|english|kor|eng|ko|kr|en|source|target|src|tgt|trg"
_TAG = re.compile(f"(?<![a-z])({_TAGS})(?![a-z])|한국어|한글|국문|원문|영어|영문|번역문")


def is_plain_text(file: File) -> bool:
    return file.suffix in ("", ".txt", ".text") or bool(_TAG.fullmatch(file.suffix[1:]))


def pair_up(files: list[File]) -> list[Unit]:
    """The files in their order, with each Korean text file joined by its English one."""
    texts = [file for file in files if is_plain_text(file)]
    by_name = defaultdict(list)
    for file in texts:
        by_name[_TAG.sub("", file.name.lower())].append(file)
    english: dict[File, File] = {}
    for group in by_name.values():
        english |= _match(group)
    # Two files that the user named belong together whatever they are called.
    taken = {*english, *english.values()}
    english |= _match([file for file in texts if file.named and file not in taken])
    partners = set(english.values())
    return [
        (file, english[file]) if file in english else (file,)
        for file in files
        if file not in partners
    ]


def _match(files: list[File]) -> dict[File, File]:
    if len(files) < 2:
        return {}
    languages = {file: _language(file) for file in files}
    korean = [file for file in files if languages[file] == "ko"]
    english = [file for file in files if languages[file] == "en"]
    return {korean[0]: english[0]} if len(korean) == len(english) == 1 else {}


def _language(file: File) -> Language | None:
    """The language of a file that has only one."""
    try:
        lines = [line.strip() for line in islice(file.lines(), 500) if line.strip()]
    except CorpusError:
        if file.named or _TAG.search(file.name.rpartition("/")[2].lower()):
            raise
        return None
    if 2 * sum(has_both_languages(line.split("\t")) for line in lines) > len(lines):
        return None
    found = [language_of(line) for line in lines]
    if 2 * found.count("ko") > found.count("en"):
        return "ko"
    return "en" if "en" in found else None
