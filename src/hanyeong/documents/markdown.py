"""Markdown and MDX, in three steps: finding the blocks, reading their inline markup, and writing.

The parser tells neither where a block's text is in the file nor where its inline rules match, so
the first two steps find that out.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from hanyeong.documents import anchors, dialects, front_matter
from hanyeong.documents.html import TEMPLATE, Elements, is_block, write_html
from hanyeong.documents.joining import join
from hanyeong.documents.markup import (
    Chunk,
    Inline,
    Kind,
    Source,
    Token,
    alone_on_line,
    gather,
    paragraphs,
)
from hanyeong.documents.protocol import Input, Section, Translations
from hanyeong.errors import CorpusError
from hanyeong.text.sentences import LINE_END

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token as Parsed

MAX_DEPTH = 64  # of lists; the parser counts two levels for each
MAX_LAZY_LINES = 50  # of a quote, that lack their >

_ADDRESS = re.compile(r"(?:https?://|\bwww\.)[!#-;=?-~]*[A-Za-z\d/=_#-]")
_SPECIAL = re.compile(
    r"[\\`*\[\]<~|]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|=(?==)"
    r"|\{(?=[{%#.:]|\Z)|\$(?![\s\d])|(?<!\w):(?=[a-z][a-z\d_+-]*:)|(?<!\S)#(?=#*\Z)"
)
_KINDS: dict[int, Kind] = {1: "open", -1: "close", 0: "placeholder"}  # by a token's nesting
_TAGS = {"em": "em", "strong": "strong", "s": "del"}
_STARTS_BLOCK = re.compile(r"\A(?:\d+(?=[.)](?: |\Z))|(?=[#>+=:-]|!!!|\?\?\?|///))")
_LABEL = re.compile(r"[\d.)#>+-]+ ")


def read(file: Input) -> Iterator[Section]:
    text = file.read_text()
    start = front_matter.length(text)
    body = Source(text[start:], Source(text[:start]).line(start))
    parser = _Parser(file.name, body, is_mdx=file.format == "mdx")
    head, chunks = list(front_matter.chunks(text[:start])), list(_blocks(body, parser))

    def write(translations: Translations) -> bytes:
        written = anchors.relink(body.text, join(chunks, translations), parser.outline)
        return (join(head, translations) + written).encode()

    yield Section(list(paragraphs([*head, *chunks])), write)


class _Parser:
    """The parser, and what it knows of one file, such as its reference definitions."""

    def __init__(self, name: str, body: Source, is_mdx: bool) -> None:
        self.is_mdx = is_mdx
        self._md = _markdown_it(is_mdx)
        self._env: dict[str, Any] = {"name": name, "first_line": body.line(0)}

    def blocks(self, text: str) -> list["Parsed"]:
        return self._md.parse(text, self._env)

    def inline(self, text: str) -> list["Parsed"]:
        return self._md.inline.parse(_masked(text), self._md, self._env, [])

    def outline(self, text: str) -> anchors.Outline:
        """The text of each heading, and the lines that are code."""
        outline = anchors.Outline([], set())
        for index, token in enumerate(tokens := self.blocks(text)):
            if token.type == "heading_open":
                parts = self.inline(tokens[index + 1].content)
                shown = (part for part in parts if part.type not in ("image", "html_inline"))
                outline.headings.append("".join(part.content for part in shown))
            elif token.type in ("fence", "code_block") and token.map:
                outline.code_lines.update(range(*token.map))
        return outline


class _Excerpt(Source):
    """Lines of a file, without the quote marks and indents before them."""

    def __init__(self, file: Source, lines: list[tuple[int, int]]) -> None:
        super().__init__("\n".join(file.raw(*line) for line in lines), file.line(lines[0][0]))
        self._file, self._lines = file, lines

    def raw(self, start: int, end: int) -> str:
        return self._file.raw(self._in_file(start), self._in_file(end))

    def _in_file(self, position: int) -> int:
        index = bisect_right(self.line_starts, position) - 1
        return self._lines[index][0] + position - self.line_starts[index]


def _blocks(file: Source, parser: _Parser) -> Iterator[Chunk]:
    seen = file.text.replace("\0", "\ufffd")  # as the parser sees it
    ends = [*(match.start() for match in LINE_END.finditer(seen)), len(seen)]
    tokens = parser.blocks(file.text)
    elements, done = Elements(parser.is_mdx), 0
    for index, token in enumerate(tokens):
        if token.type not in ("inline", "html_block") or not (token.map and token.content.strip()):
            continue
        in_cell = token.type == "inline" and tokens[index - 1].tag in ("th", "td")
        content = token.content.replace("|", r"\|") if in_cell else token.content
        lines = []
        for number, line in enumerate(content.rstrip("\n").split("\n"), token.map[0]):
            line = line.lstrip(" \t")
            find = seen.find if in_cell else seen.rfind
            start = find(line, max(done, file.line_starts[number]), ends[number])
            lines.append((start, start + len(line)))
        source = _Excerpt(file, lines)
        yield file.raw(done, lines[0][0])
        done = lines[-1][1]
        if token.type == "html_block" or not elements.translating:
            first, *rest = elements.inlines(source, 0, len(source.text))
            # The first tag is what makes this HTML, so it stays where it is.
            inlines = alone_on_line([replace(first, kind="border"), *rest], is_block)
            yield from gather(inlines, write_html)
        else:
            inlines = alone_on_line(_inlines(source, parser), _is_block)
            yield from gather(inlines, partial(_write, parser))
    yield file.text[done:]


def _is_block(inline: Inline) -> bool:
    is_tag = inline.kind in ("open", "close") and inline.moved is None  # HTML, that is
    return is_tag or (is_block(inline) and inline.tag not in ("code_inline", "autolink", "word"))


@cache
def _markdown_it(is_mdx: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    md = MarkdownIt("commonmark", {"maxNesting": 2 * MAX_DEPTH + 4})
    md.enable(["table", "strikethrough"])
    md.validateLink = lambda url: True  # type: ignore[method-assign]  # nothing is rendered
    dialects.add(md, is_mdx)
    md.block.ruler.before("admonition", "limits", _limits, {"alt": ["blockquote"]})
    rules = md.inline.ruler
    for name, rule in zip(rules.get_active_rules(), rules.getRules(""), strict=True):
        if name != "text":
            rules.at(name, partial(_record_position, name, rule))
    return md.disable("inline")  # `parse` then gives the blocks alone


def _limits(state: "StateBlock", line: int, end: int, is_lazy_line: bool) -> bool:
    """Runs before each block, and is asked whether each line without a > ends its quote.

    The parser looks for a quote's end anew for each quote, so it must not look far. Past its own
    limit on depth, it would skip the rest of the file.
    """
    if state.level > 2 * MAX_DEPTH:
        raise CorpusError(
            f"{state.env['name']}, line {state.env['first_line'] + line:,}: lists and quotes are "
            f"nested more than {MAX_DEPTH} deep, which is the limit. Indent this part less."
        )
    state.env["lazy"] = state.env["lazy"] + 1 if is_lazy_line else 0
    return bool(state.env["lazy"] > MAX_LAZY_LINES)


def _record_position(
    name: str, rule: Callable[..., bool], state: "StateInline", silent: bool
) -> bool:
    """Run an inline rule, and note in its tokens where it matched."""
    start, count = state.pos, len(state.tokens) + bool(state.pending)
    if not rule(state, silent):
        return False
    new = state.tokens[count:] or (state.tokens[-1:] if name == "newline" else [])
    if silent or not new:
        return True
    if name in ("emphasis", "strikethrough"):  # a token for each marker, to be paired later
        for token in new:
            token.meta["at"] = (start, start := start + len(token.content))
    elif name in ("link", "image"):
        middle = state.md.helpers.parseLinkLabel(state, start + (name == "image"))
        new[0].meta["at"] = (start, start + 1)
        new[-1].meta["at"] = (middle if name == "link" else start, state.pos)
        new[-1].meta["label"] = (start + 1 + (name == "image"), middle)
    else:
        new[-1].meta["at"] = (start, state.pos)
        if name == "autolink":  # its three tokens count as one
            new[-1].type, new[-1].nesting = "autolink", 0
    return True


def _inlines(source: Source, parser: _Parser) -> list[Inline]:
    inlines: list[Inline] = []
    elements, done = Elements(parser.is_mdx), 0
    for token in parser.inline(source.text):
        if "at" not in token.meta or token.type in ("text", "softbreak"):
            continue
        start, end = token.meta["at"]
        # The parser keeps only the inner marker of each **.
        start, end = start - (token.type == "strong_open"), end + (token.type == "strong_close")
        while token.type == "hardbreak" and start > done and source.text[start - 1] == " ":
            start -= 1
        inlines += _text(source, done, start, elements.translating)
        if token.type == "html_inline":
            inlines += elements.inlines(source, start, end)
        elif not elements.translating:
            inlines.append(source.inline("placeholder", start, end))
        elif token.tag == "attributes" and inlines and inlines[-1].kind not in ("text", "open"):
            last, more = inlines.pop(), source.raw(start, end)  # they must touch their element
            moved = last.moved and [*last.moved, more]
            inlines.append(replace(last, raw=[*last.raw, more], moved=moved))
        else:
            inlines.append(_markup(token, source, start, end))
        done = end
    return [*inlines, *_text(source, done, len(source.text), elements.translating)]


def _text(source: Source, start: int, end: int, translating: bool) -> Iterator[Inline]:
    if not translating:
        yield source.inline("placeholder", start, end)
        return
    for match in _ADDRESS.finditer(source.text, start, end):  # escaping would spoil these
        yield from source.words(start, match.start())
        yield source.inline("placeholder", *match.span())
        start = match.end()
    yield from source.words(start, end)


def _markup(token: "Parsed", source: Source, start: int, end: int) -> Inline:
    if token.type == "text_special":
        return replace(source.inline("text", start, end), text=token.content)
    if token.type == "hardbreak":
        return source.inline("break", start, end, "hardbreak")
    tag = token.tag if token.nesting or token.type == "extension" else token.type
    inline = source.inline(token.meta.get("kind", _KINDS[token.nesting]), start, end, tag)
    moved = source.text[start:end]
    if "label" in token.meta:
        first, last = token.meta["label"]
        if source.text[last:end] in ("]", "][]"):  # the text was also the reference's name
            moved = f"{source.text[start:last]}][{source.text[first:last]}]"
        elif token.type == "image" and [child.type for child in token.children or ()] == ["text"]:
            alt = gather(source.words(first, last), _write_alt)
            raw: list[Chunk] = [source.raw(start, first), *alt, source.raw(last, end)]
            return replace(inline, raw=raw)
    return replace(inline, moved=[moved.replace("\n", " ")])


def _write_alt(tokens: list[Token], _: str) -> str:
    return _escape(tokens[0].text, is_mdx=False)


def _escape(text: str, is_mdx: bool) -> str:
    text = _SPECIAL.sub(r"\\\g<0>", text)
    return re.sub(r"(\\.)|([{}])", lambda m: m[1] or f"\\{m[2]}", text) if is_mdx else text


def _masked(text: str) -> str:
    """Hide the spaces in templates, so that `[a]({{ site.url }}/b)` is read as a link."""
    return re.sub(TEMPLATE, lambda match: match[0].replace(" ", "."), text)


def _write(parser: _Parser, tokens: list[Token], source: str) -> str:
    # What started no block in the source needs no escape, such as the 1. of a heading.
    label = found[0] if (found := _LABEL.match(source)) else ""
    if label and tokens[0].text.startswith(label):
        first = tokens[0].text.removeprefix(label)
        rest = [Token("text", first), *tokens[1:]] if first else tokens[1:]
        return label + _write(parser, rest, "")
    tokens = [_escape_token(tokens, index, parser.is_mdx) for index in range(len(tokens))]
    if len(tokens) > 1 and not _reads_back(tokens, parser):
        tokens = [_as_html(tokens, index) for index in range(len(tokens))]
    return "".join(token.text for token in tokens)


def _escape_token(tokens: list[Token], index: int, is_mdx: bool) -> Token:
    if tokens[index].kind != "text":
        return tokens[index]
    text = _escape(tokens[index].text, is_mdx)
    if index == 0:
        text = _STARTS_BLOCK.sub(r"\g<0>\\", text)
        if is_mdx and text.startswith(("import ", "export ")):  # this would be JavaScript
            text = f"&#{ord(text[0])};{text[1:]}"
    elif text[0] in "(:" and tokens[index - 1].tag == "word":
        text = f"\\{text}"
    if text[-1] == "!" and index + 1 < len(tokens) and tokens[index + 1].text[0] == "[":
        text = f"{text[:-1]}\\!"  # or the link would become an image
    return Token("text", text)


def _is_emphasis(token: Token) -> bool:
    return token.tag in _TAGS and token.text[0] != "<"


def _reads_back(tokens: list[Token], parser: _Parser) -> bool:
    """Whether the markup parses in its new place. For example, `**"this"**은` is not emphasis."""
    text = "".join(token.text for token in tokens)
    if "~~~" in text:  # parsers disagree about it
        return False
    blocks = parser.blocks(_masked(text))
    if [block.type for block in blocks] != ["paragraph_open", "inline", "paragraph_close"]:
        return False
    # Each piece of markup must be found exactly where it was written.
    found = {
        token.meta["at"][0] - (token.type == "strong_open"): token
        for token in parser.inline(text)
        if "at" in token.meta and token.type != "text"
    }
    position = 0
    for token in tokens:
        length, parsed = len(token.text), found.get(position)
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
    """Markup as HTML, which is valid anywhere. An invisible <wbr> separates placeholders."""
    token = tokens[index]
    if _is_emphasis(token):
        slash, attributes = "/" if token.kind == "close" else "", token.text.lstrip("*_~")
        return token._replace(text=f"<{slash}{_TAGS[token.tag]}>{attributes}")
    kept = ("placeholder", "marker")
    if token.kind in kept and (tokens[index - 1].kind in kept if index else token.text[0] == "<"):
        return token._replace(text=f"<wbr/>{token.text}")
    return token
