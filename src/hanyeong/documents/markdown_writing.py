"""Writing a translated paragraph so that it parses to the markup that it had, and to no other."""

import re
from typing import Any

from hanyeong.documents.markdown_inline import INLINE, escape, masked
from hanyeong.documents.pieces import Token

_TAGS = {"em": "em", "strong": "strong", "s": "del"}
_STARTS_BLOCK = re.compile(r"\A(?:\d+(?=[.)](?: |\Z))|(?=[#>+=:-]|!!!))")


def write_markdown(env: dict[str, Any], tokens: list[Token], _: str) -> str:
    tokens = [_escaped(tokens, index) for index in range(len(tokens))]
    if len(tokens) > 1 and not _reads_back(tokens, env):
        tokens = [_as_html(tokens, index) for index in range(len(tokens))]
    return "".join(token.text for token in tokens)


def _escaped(tokens: list[Token], index: int) -> Token:
    if tokens[index].kind != "text":
        return tokens[index]
    text = escape(tokens[index].text)
    if index == 0 or tokens[index - 1].tag == "hardbreak":
        text = _STARTS_BLOCK.sub(r"\g<0>\\", text)
    elif text[0] in "(:" and tokens[index - 1].tag == "extension":
        text = f"\\{text}"
    if text[-1] == "!" and index + 1 < len(tokens) and tokens[index + 1].text[0] == "[":
        text = f"{text[:-1]}\\!"  # or the link would become an image
    return Token("text", text)


def _is_emphasis(token: Token) -> bool:
    return token.tag in _TAGS and token.text[0] != "<"


def _reads_back(tokens: list[Token], env: dict[str, Any]) -> bool:
    """Whether markup holds where it now stands: `**"this"**은`, for one, is not emphasis."""
    text = "".join("  \n" if token.tag == "hardbreak" else token.text for token in tokens)
    if "~~~" in text:  # parsers disagree about it
        return False
    blocks = INLINE.parse(masked(text), env)
    if [block.type for block in blocks] != ["paragraph_open", "inline", "paragraph_close"]:
        return False
    # Each piece of markup must be found at the very place where it was written.
    found = {
        token.meta["at"][0] - (token.type == "strong_open"): token
        for token in blocks[1].children or ()
        if "at" in token.meta and token.type != "text"
    }
    position = 0
    for token in tokens:
        length = 3 if token.tag == "hardbreak" else len(token.text)
        parsed = found.get(position + 2 * (token.tag == "hardbreak"))
        if token.kind != "text" and token.text[0] in "*_~`[]<!\\ \t\r\n":
            if parsed is None:
                return False
            if _is_emphasis(token) and parsed.type != f"{token.tag}_{token.kind}":
                return False
            if parsed.type == "code_inline" and parsed.meta["at"][1] > position + length:
                return False
        position += length
    return True


def _as_html(tokens: list[Token], index: int) -> Token:
    """The spelling that holds anywhere. An unseen <wbr> parts what would otherwise run together."""
    token = tokens[index]
    if token.tag == "hardbreak":
        return token._replace(text="<br>")
    if _is_emphasis(token):
        return token._replace(text=f"<{'/' * (token.kind == 'close')}{_TAGS[token.tag]}>")
    touches = index > 0 and tokens[index - 1].kind in ("atom", "loose")
    if token.kind in ("atom", "loose") and (touches or (index == 0 and token.text[0] == "<")):
        return token._replace(text=f"<wbr>{token.text}")
    return token
