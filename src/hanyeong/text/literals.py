"""Finding what must pass through a translation unchanged."""

import re

from hanyeong.text.particles import is_particle, split_particle

PRIVATE_USE = "\ue000-\uf8ff\U000f0000-\U000ffffd\U00100000-\U0010fffd"
_PICTURES = (
    "\u231a\u231b\u23e9-\u23f3\u23f8-\u23fa\u25fd\u25fe\u2600-\u2775\u2794-\u27bf"
    "\u2b05-\u2b07\u2b1b\u2b1c\u2b50\u2b55\U0001f000-\U0001f0ff\U0001f170-\U0001faff"
)
# A keycap, a picture, or a sign such as © that asks to be drawn as one; then what modifies it.
EMOJI = (
    f"(?:[0-9#*]\ufe0f?\u20e3|[{_PICTURES}]|[©®\u203c-\u3299]\ufe0f)"
    f"(?:[\ufe0e\ufe0f\U000e0020-\U000e007f]|\u200d[\u2194\u2195{_PICTURES}])*+"
)
_DOMAINS = r"\.(?:com|org|net|edu|gov|io|kr)(?![A-Za-z0-9_(])"
_FOREIGN = r"[^\W\x00-\x7f]"
_ADDRESS = rf"""
    (?: [A-Za-z0-9._~:/?#@!$&*+,;=%'-]++
      | \([!-'*-~]*+\) | (?<=_)\([^\s()]*+\) | \[[\w:]*+\](?!\() | \{{\w++\}}
      | {_FOREIGN}++(?=/|[_=&?\#+%-]\w|_\(|\.[a-z])  # a Korean name inside the address
    )*+
    (?P<tail>(?<![A-Za-z)]){_FOREIGN}++)?
"""
_LITERAL = re.compile(
    rf"""
    ```(?:(?!```).)++``` | (?<!`)``(?!`)(?:(?!``).)++`` | (?<!`)`[^`\n]++`
    | (?<![A-Za-z0-9])(?:mailto:)?[A-Za-z0-9][A-Za-z0-9._%+-]{{0,63}}+
      @(?:[A-Za-z0-9-]{{1,63}}+\.){{1,8}}[A-Za-z]{{2,24}}
    | (?P<url>
        (?<![A-Za-z0-9])
        (?: (?i:(?:https?|s?ftp|file|wss?|ssh|git)://(?=[\w/\[{{])|www\.(?=\w))
          | (?<![.@-])[a-z0-9-]{{1,63}}+(?:\.[a-z0-9-]{{1,63}}+){{0,4}}?{_DOMAINS}
        ){_ADDRESS})
    | \{{\{{[^{{}}\n]{{1,80}}+\}}\}}
    | [$%]?\{{[\w.$\[\]-]{{0,80}}+(?:![rsa])?(?::[^{{}}\s]{{0,40}}+)?\}}
    | (?<!\d)%(?:
        (?:\d\d?\$|\(\w{{1,80}}\))?[-+\#]?\d{{0,3}}(?:\.\d\d?)?(?:ll?|z)?[sSdifuxXegcr@] | [1-9] | %
      )(?![A-Za-z0-9])
    | (?:{EMOJI})++
    | [{PRIVATE_USE}]
    """,
    re.VERBOSE,
)
_HINT = re.compile(r"[`@{%.:\u20e3-\u2b55\ue000-\U0010ffff](?<![.:](?![\w/]))")


def find_literals(text: str) -> list[tuple[int, int]]:
    """The spans of URLs, e-mail addresses, emoji, `code`, placeholders and private characters."""
    if not _HINT.search(text):
        return []
    return [
        (match.start(), match.start() + len(_url(match)) if match["url"] else match.end())
        for match in _LITERAL.finditer(text)
    ]


def without_literals(text: str) -> str:
    """The text with a space for each literal."""
    if not (spans := find_literals(text)):
        return text
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _url(match: re.Match[str]) -> str:
    """The address, less the particle or punctuation that belongs to the sentence."""
    url, tail = match["url"], match["tail"]
    if tail:
        head = url.removesuffix(tail)
        is_prose = is_particle(tail) or head[-1] in ",;!'*"
        url = head if is_prose else head + split_particle(tail)[0]
    return url.rstrip(".,;:!?*'~")
