"""The YAML or TOML at the top of a site's page. Readers see only its title and description."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from hanyeong.documents.markup import Chunk, Source, Token, gather

_BLOCK = re.compile(
    r"(---|\+\+\+)[ \t]*(?:\r\n?+|\n)(?![\r\n]).*?(?<=[\r\n])(?:\1|\.\.\.)[ \t]*(?=[\r\n]|\Z)", re.S
)
# A value runs on over the indented lines after it.
_FIELD = re.compile(
    r"(?<=[\r\n])(?:title|description)[ \t]*[:=]([^\r\n]*+(?:[\r\n]++[ \t][^\r\n]*+)*+)"
)


def length(text: str) -> int:
    """How many characters at the start of `text` are front matter."""
    return match.end() if (match := _BLOCK.match(text)) else 0


def chunks(text: str) -> Iterator[Chunk]:
    source, done = Source(text), 0
    for field in _FIELD.finditer(text):
        if found := _string(field[1]):
            start, end = field.start(1) + found[0], field.start(1) + found[1]
            yield text[done:start]
            yield from gather([source.inline("text", start, end, text=found[2])], _write)
            done = end
    yield text[done:]


def _string(value: str) -> tuple[int, int, str] | None:
    """Its start, its end and its text, if the value is a string. TOML's read as YAML's do."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError
    from ruamel.yaml.tokens import ScalarToken

    try:
        _, token = islice(YAML(typ="safe", pure=True).scan(value), 2)
    except YAMLError:
        return None
    if not isinstance(token, ScalarToken):
        return None
    return token.start_mark.index, len(value[: token.end_mark.index].rstrip()), token.value


def _write(tokens: list[Token], _: str) -> str:
    return json.dumps(tokens[0].text, ensure_ascii=False)  # a string in YAML and in TOML
