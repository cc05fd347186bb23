"""Finding what must pass through a translation unchanged."""

import re
from collections.abc import Callable
from functools import lru_cache

from hanyeong.text.icu import ARGUMENT
from hanyeong.text.particles import is_particle, split_particle
from hanyeong.text.scripts import EMOJI, HANGUL, PRIVATE_USE
from hanyeong.text.tokenizer import Tokenizer

Span = tuple[int, int]
Finder = Callable[[str], list[Span]]

_DOMAINS = r"\.(?:com|org|net|edu|gov|io|kr)(?![A-Za-z0-9_(])"
_FOREIGN = r"[^\W\x00-\x7f]"
_ADDRESS = rf"""
    (?: [A-Za-z0-9._~:/?#@!$&*+,;=%'-]++
      | \([!-'*-~]*+\) | (?<=_)\([^\s()]*+\) | \[[\w:]*+\](?!\() | \{{\w++\}}
      | {_FOREIGN}++(?=/|[_=&?\#+%-]\w|_\(|\.[a-z])  # a Korean name inside the address
    )*+
    (?P<tail>(?<![A-Za-z)]){_FOREIGN}++)?
"""
# A space may end a path, so it is inside one only in names like 바탕 화면 and Program Files.
_FOLDER = r"(?:(?:바탕|내|새)\ \w++|\w++(?:\ [A-Z(][\w()]*+){1,3}+|[\w.$~-]++)\\++"
_PATH = rf"""
    (?:[A-Z]:|%[A-Za-z_]++%|(?<!\S)\.\.?(?!\\[nrt]))\\++(?:{_FOLDER})*+ | (?<!\\)\\\\(?:{_FOLDER})++
    | (?<![^\s("'“‘=])(?: (?:~|\.\.?)/ | /(?=[A-Za-z_.]\w|\w++/)
        | (?=[\w.-]{{1,80}}+/[A-Za-z0-9_/-]{{1,200}}+\.[a-z]{{1,5}}(?![A-Za-z.]))[A-Za-z_.] )
"""
_PLACEHOLDER = r"""
    \{\{\{[^{}\n]{1,200}+\}\}\} | \{\{[^{}\n]{1,200}+\}\}
    | [$%\#]?\{(?:[\w.$\[\]-]{0,80}+(?:![rsa])?(?::[^{}\s]{0,40}+)?|\#|\ [$-][\w-]++\ )\}
    | \{\ ?\w++,\ ?(?:number|date|time|spellout|ordinal|duration)\b[^{}\n]*+\} | '[{}]'
    | <%=(?:(?!<%|%>).)*+%> | \$t\([^()\n]++\) | (?:\\[nrt])++
    | (?<!\d)%(?:
        [A-Z_]{2,40}+% | \#@\w++@ | [1-9](?!\d|\$[a-z@]|\.\d) | % | -?[A-Za-z]
        | (?:\d\d?\$|\(\w{1,80}\)|<\w{1,80}>)?[-+\#,]?\d{0,3}(?:\.\d\d?)?(?:ll?|z)?[sSdifuxXegcr@]
      )(?![A-Za-z0-9])
    | (?<![A-Za-z0-9])\$(?a:[A-Za-z_]\w*+)\$?
    | (?<![^\s("'“‘\[]):(?a:[\w+-]++:(?:`[^`\n]++`)?|[A-Za-z_]\w++)  # :bulb: and :name
    | \[(?=[A-Z_]*+\d|[A-Z]++_)[A-Z][A-Z0-9_]++\]  # [X15X]
"""
# Tags, colour codes and a template's statements. They stand for no word, and their order matters.
_FORMATTING = r"""
    \{%(?:(?!\{%|%\}).)*+%\} | <%(?!=)(?:(?!<%|%>).)*+%>
    | </?[a-z0-9][A-Za-z0-9:-]*+(?:=[^<>\s]++|(?:\ [a-z:-]++=(?:"[^"<>]*+"|'[^'<>]*+'))*+)\ ?/?>
    | \[(?:[0-9A-Fa-f]{6}(?:[0-9A-Fa-f]{2})?|-|/[a-z]++|[biu]|(?:color|size|url)=[^\[\]\s]++)\]
    | (?:\x1b|\\(?:e|033|x1b))\[[\d;]*+m | §[0-9a-fk-or](?!\d) | \|c[0-9A-Fa-f]{8} | \|r(?![a-z])
    | \\[A-Za-z]\[\d++\]
"""
_MENTION = rf"""
    (?<![\w@\#&])(?: \#[0-9A-Fa-f]{{6}}(?![A-Za-z0-9])
      | (?:@:?|\#)(?a:[A-Za-z_]\w*+(?:[.-]\w++)*+) | [@\#]{_FOREIGN}\w*+ )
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
          | {_PATH}
        ){_ADDRESS})
    | {ARGUMENT} | {_PLACEHOLDER} | {_FORMATTING} | {_MENTION}
    | (?:{EMOJI})++
    | [{PRIVATE_USE}]
    """,
    re.VERBOSE,
)
FORMATTING = re.compile(_FORMATTING, re.VERBOSE)
_MAY_HAVE_LITERAL = re.compile(
    r"[`@{}%.:$#<\[/\\|§\x1b\u20e3-\u2b55\ue000-\U0010ffff](?<![.:](?![\w/+-]))"
)

# Identifiers: names that are copied letter for letter, such as os.path, MAX_SIZE and Hettinger.
_WORD = re.compile(r"(?<![\wÀ-ɏ.])[A-Za-z_]\w*+(?:[./-]\w++)*+(?![À-ɏ])(?:\(\))?", re.ASCII)
_IN_ENGLISH = re.compile(r"_|\(\)|\w\w\.[a-z]\w")  # not e.g., Ph.D or YouTube, which is 유튜브
_IN_KOREAN = re.compile(r"_|\(\)|\w\w\.|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|\w\w\d")
_RARE = 3  # subwords; a model often misspells a word of so many


def find_literals(text: str) -> list[Span]:
    """The spans of addresses, paths, `code`, placeholders, formatting codes, mentions and emoji."""
    if not _MAY_HAVE_LITERAL.search(text):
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


def identifier_finder(tokenizer: Tokenizer) -> Finder:
    """Finds the spans of code names and, in Korean, of any rare word in Latin letters."""

    @lru_cache(maxsize=2**14)
    def is_copied(word: str) -> bool:
        return bool(_IN_KOREAN.search(word)) or len(tokenizer.encode(word)) >= _RARE

    def find(text: str) -> list[Span]:
        wanted = is_copied if HANGUL.search(text) else _IN_ENGLISH.search
        return [word.span() for word in _WORD.finditer(text) if wanted(word[0])]

    return find


def _url(match: re.Match[str]) -> str:
    """The address, less the particle or punctuation that belongs to the sentence."""
    url, tail = match["url"], match["tail"]
    if tail:
        head = url.removesuffix(tail)
        is_prose = is_particle(tail) or head[-1] in ",;!'*"
        url = head if is_prose else head + split_particle(tail)[0]
    return url.rstrip(".,;:!?*'~")
