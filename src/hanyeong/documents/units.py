"""From pieces to units: pairing the tags, and leaving out what is no part of a sentence."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, groupby

from hanyeong.documents.pieces import Part, Piece, Span, Unit, Write
from hanyeong.errors import CorpusError
from hanyeong.text.scripts import LETTER

_MAX_DEPTH = 24  # each level's phrase is translated again, so deeper tags are not paired
_PRIVATE_USE = (range(0xE000, 0xF900), range(0xF0000, 0xFFFFE), range(0x100000, 0x10FFFE))


@dataclass
class _Pair:
    open: Piece
    inside: list["Piece | _Pair"]
    close: Piece


_Node = Piece | _Pair


def gather(pieces: Iterable[Piece], write: Write) -> Iterator[Part]:
    """The units among `pieces`, and everything between them as it was."""
    for is_block, run in groupby(pieces, lambda piece: piece.kind == "block"):
        found = list(run)
        yield from _raw(found) if is_block else _parts(_pair_up(found), write)


def _pair_up(pieces: Iterable[Piece]) -> list[_Node]:
    nodes: list[_Node] = []
    opened: list[tuple[int, Piece]] = []
    for piece in pieces:
        tags = [each.tag for _, each in opened] if piece.kind == "close" else []
        if piece.tag in tags:
            depth = len(tags) - 1 - tags[::-1].index(piece.tag)
            index, opening = opened[depth]
            nodes[index:] = [_join(_Pair(opening, nodes[index + 1 :], piece))]
            del opened[depth:]
        elif piece.kind in ("open", "close"):
            if piece.kind == "open" and len(opened) < _MAX_DEPTH:
                opened.append((len(nodes), piece))
            nodes.append(replace(piece, kind="loose"))  # until its partner comes
        else:
            nodes.append(piece)
    return nodes


def _join(pair: _Pair) -> _Node:
    """A pair with no text in it, such as a linked image, is one atom."""
    pieces = list(_flat([pair]))
    if any(piece.text.strip() for piece in pieces):
        return pair
    kinds = {piece.kind for piece in pieces}
    moved = [part for piece in pieces for part in piece.moved or piece.raw]
    atom = Piece("atom", list(_raw(pieces)), pair.open.line, moved=moved)
    if "atom" in kinds:
        return atom
    return replace(atom, kind="break" if kinds & {"text", "break"} else "loose")


def _parts(nodes: list[_Node], write: Write) -> Iterator[Part]:
    if not any(LETTER.search(piece.text) for piece in _flat(nodes)):
        yield from _raw(nodes)
        return
    inner = [index for index, node in enumerate(nodes) if not _is_margin(node)]
    core = nodes[inner[0] : inner[-1] + 1]
    yield from _raw(nodes[: inner[0]])
    if len(core) == 1 and isinstance(pair := core[0], _Pair) and pair.open.moved is None:
        yield from chain(pair.open.raw, _parts(pair.inside, write), pair.close.raw)
    elif len(core) > 1 and _is_menu(core):
        for node in core:
            yield from _parts([node], write)
    else:
        yield _unit(core, write)
    yield from _raw(nodes[inner[-1] + 1 :])


def _is_margin(node: _Node) -> bool:
    return isinstance(node, Piece) and node.kind != "atom" and not node.text.strip()


def _is_menu(nodes: list[_Node]) -> bool:
    """Whether these are links with no word between them, and so no sentence."""
    return any(isinstance(node, _Pair) for node in nodes) and all(
        node.open.tag == "a" if isinstance(node, _Pair) else not LETTER.search(node.text)
        for node in nodes
    )


def _unit(nodes: list[_Node], write: Write) -> Unit:
    pieces = list(_flat(nodes))
    unit = Unit(pieces[0].line, list(_raw(pieces)), write)
    used = {char for piece in pieces for char in piece.text}
    unused = (char for char in map(chr, chain(*_PRIVATE_USE)) if char not in used)
    text: list[str] = []

    def add(nodes: list[_Node]) -> list[Span]:
        spans = []
        for node in nodes:
            if isinstance(node, _Pair):
                start = len(text)
                children = add(node.inside)
                start, end = start + (text[start] == " "), len(text) - (text[-1] == " ")
                spans.append(Span(node.open, node.close, start, end, children))
                continue
            shown = node.text
            if node.kind != "text":
                if not (shown := next(unused, "")):
                    raise CorpusError(f"line {unit.line} starts too long a paragraph. Divide it.")
                unit.atoms[shown] = node
            for char in f" {shown} " if node.kind == "break" else shown:
                if not char.isspace():
                    text.append(char)
                elif text and text[-1] != " ":
                    text.append(" ")
        return spans

    unit.spans = add(nodes)
    unit.text = "".join(text).rstrip()
    return unit


def _flat(nodes: Iterable[_Node]) -> Iterator[Piece]:
    for node in nodes:
        if isinstance(node, Piece):
            yield node
        else:
            yield from chain([node.open], _flat(node.inside), [node.close])


def _raw(nodes: Iterable[_Node]) -> Iterator[Part]:
    return (part for piece in _flat(nodes) for part in piece.raw)
