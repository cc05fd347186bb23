"""Bytes to text, in the encodings that Korean is saved in. No byte is ever replaced."""

import codecs
import io
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from hanyeong.errors import CorpusError, SettingsError
from hanyeong.events import Listener, Notice, ignore

UTF_8 = "utf-8-sig"  # reads UTF-8 with or without a byte-order mark
_CHUNK = 1 << 16
# Two cases that a general detector misjudges. A few CP949 words are valid UTF-8 too: 치킨 reads as
# "ġŲ", a word of rare letters only. And Western "don’t" is valid CP949, with one high byte.
_RARE_LETTERS = re.compile(rb"(?<![A-Za-z])(?:[\xc4-\xc8][\xa1-\xbf]){2,}(?![A-Za-z])")
_WESTERN = re.compile(rb"(?s)(?!.*[\x80-\xff]{2}).*[A-Za-z][\x80-\xff]")


def decode(data: bytes, name: str, encoding: str | None = None, progress: Listener = ignore) -> str:
    """The text of `data`. `name` is for messages. Without `encoding`, it is detected."""
    stream = io.BytesIO(data)
    with open_text(stream, name, encoding_of(stream, name, encoding, progress)) as text:
        return text.read()


def encoding_of(stream: IO[bytes], name: str, given: str | None, progress: Listener) -> str:
    """The encoding that the user gave, or else the one that the stream's first text shows."""
    if given is not None:
        return codec(given)
    sample = stream.read(_CHUNK)
    while sample and sample.isascii() and b"\0" not in sample:  # which tells nothing yet
        sample = stream.read(_CHUNK)
    sample += stream.read(_CHUNK) + stream.readline(_CHUNK)  # up to the end of a line
    encoding = _detect(sample) if sample else UTF_8
    if encoding != UTF_8:
        message = f"{name} is read as {encoding.upper()}. If that is wrong, give --encoding."
        progress(Notice("encoding", message, fields={"file": name, "encoding": encoding}))
    return encoding


def codec(encoding: str) -> str:
    """Python's name for an encoding."""
    try:
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise SettingsError(
            f"--encoding {encoding} is not known. Give a name such as utf-8, cp949 or utf-16."
        ) from None
    name = codecs.lookup(encoding).name
    return UTF_8 if name == "utf-8" else name


def _detect(sample: bytes) -> str:
    from charset_normalizer import from_bytes

    candidates = _candidates(sample)
    # No threshold, since the library finds short Korean text, such as "API를", too messy.
    matches = from_bytes(sample, cp_isolation=candidates, threshold=math.inf)
    valid = [name for match in matches for name in match.could_be_from_charset]
    if not valid:  # damaged or cut short: take the nearest, and reading will name any bad line
        valid = [min(candidates, key=lambda name: sample.decode(name, "replace").count("\ufffd"))]
    return codec("utf_8" if "utf_8" in valid else valid[0])


def _candidates(sample: bytes) -> list[str]:
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        return ["utf_32" if b"\0\0" in (sample[:2], sample[2:4]) else "utf_16"]
    if sample.count(0) > max(1, len(sample) / 20):  # in UTF-16, each space has a zero byte
        return ["utf_16_be" if sample[::2].count(0) > sample[1::2].count(0) else "utf_16_le"]
    if sample.isascii() or sample.startswith(codecs.BOM_UTF8) or _WESTERN.match(sample):
        return ["utf_8"]
    return ["cp949"] if _RARE_LETTERS.sub(b"", sample).isascii() else ["utf_8", "cp949"]


@contextmanager
def open_text(stream: IO[bytes], name: str, encoding: str, newline: str = "") -> Iterator[IO[str]]:
    """A seekable stream's text from its start. Its lines keep their ends."""
    stream.seek(0)
    text = io.TextIOWrapper(stream, encoding, newline=newline)
    try:
        yield text
    except UnicodeError:
        stream.seek(0)
        raise not_text(name, _first_bad_line(stream, encoding), encoding) from None
    finally:
        if not stream.closed:
            text.detach()  # the stream is the caller's to close


def has_lf_lines(sample: str) -> bool:
    """Whether lines end in LF or CRLF, so that a lone CR is a stray character within one."""
    return sample.count("\n") >= max(1, len(re.findall(r"\r[^\r\n]", sample)))


def not_text(name: str, line: int, encoding: str) -> CorpusError:
    return CorpusError(
        f"{name}, line {line:,}: this is not {encoding.removesuffix('-sig').upper()} text, or it "
        "mixes encodings. Save the file again as UTF-8, or name its encoding with --encoding."
    )


def _first_bad_line(stream: IO[bytes], encoding: str) -> int:
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    while piece := stream.readline(_CHUNK):
        try:
            line += decoder.decode(piece).count("\n")
        except UnicodeError:
            break
    return line
