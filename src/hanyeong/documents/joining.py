"""Writing paragraphs back: each as its translation, with its markup around the right words."""

from collections.abc import Iterable, Iterator

from hanyeong.documents.markup import (
    Chunk,
    Inline,
    Node,
    Paragraph,
    Span,
    Token,
    paragraphs,
    raw_chunks,
)
from hanyeong.documents.placing import Phrase, find_phrases
from hanyeong.documents.protocol import Section, Translations
from hanyeong.events import Notice
from hanyeong.text.normalize import normalize

_EMPTY = Notice("untranslated", "The translation was empty, so the source was kept.", True)


def section(chunks: Iterable[Chunk]) -> Section:
    """A whole document that is text."""
    whole = list(chunks)
    return Section(list(paragraphs(whole)), lambda translations: join(whole, translations).encode())


def join(chunks: Iterable[Chunk], translations: Translations) -> str:
    """The text of `chunks`, with each paragraph translated and its markup in place."""
    return "".join(each if isinstance(each, str) else _write(each, translations) for each in chunks)


def is_changed(paragraph: Paragraph, translations: Translations) -> bool:
    return _translation(paragraph, translations) != normalize(paragraph.text)


def _translation(paragraph: Paragraph, translations: Translations) -> str:
    marked = paragraph.approved or [translations[paragraph.text]]
    return normalize("".join(item for item in marked if isinstance(item, str)))


def _write(paragraph: Paragraph, translations: Translations) -> str:
    text = _translation(paragraph, translations)
    if not text:
        paragraph.warnings.append(_EMPTY)
    if not (text and is_changed(paragraph, translations)):
        return join(raw_chunks(paragraph.nodes), translations)
    if paragraph.approved and paragraph.has_approved_tags:
        marked = paragraph.approved
    else:
        marked = list(_mark(paragraph, translations, text, paragraph.nodes, 0, len(paragraph.text)))
    paragraph.marked = marked
    source = "".join(chunk for chunk in raw_chunks(paragraph.nodes) if isinstance(chunk, str))
    return paragraph.write(_tokens(paragraph, translations, marked), source)


def _mark(
    paragraph: Paragraph,
    translations: Translations,
    text: str,
    nodes: list[Node],
    start: int,
    end: int,
) -> Iterator[str | Inline]:
    """`text`, which translates the paragraph from `start` to `end`, with the tags of `nodes`."""

    def wrap(words: str, span: Span) -> list[str | Inline]:
        inside = _mark(paragraph, translations, words, span.inside, span.start, span.end)
        return [span.open, *inside, span.close]

    def words_of(phrase: str) -> str:
        return " ".join("".join(c for c in phrase if c not in paragraph.placeholders).split())

    spans = [node for node in nodes if isinstance(node, Span)]
    if len(spans) == 1 and (spans[0].start, spans[0].end) == (start, end):
        yield from wrap(text, spans[0])
        return
    phrases = []
    for span in spans:
        source = paragraph.text[span.start : span.end]
        shares = ((index - start) / (end - start) for index in (span.start, span.end))
        phrases.append(Phrase(source, normalize(translations[source]), *shares))
    placed, left_over = [], []
    matches = find_phrases(text, phrases, paragraph.placeholders) if spans else []
    for span, phrase, (found, is_match) in zip(spans, phrases, matches, strict=True):
        if found:
            placed.append((found, span))
        else:
            left_over += [" ", *wrap(words_of(phrase.translation) or words_of(phrase.source), span)]
        if not is_match:
            how = "placed by position" if found else "added at the end"
            shown = words_of(phrase.source)[:60]
            message = f"“{shown}” was not found in the translation, so its markup was {how}."
            paragraph.warnings.append(Notice("markup", message, True))
    done = 0
    for (first, last), span in sorted(placed, key=lambda each: each[0]):
        yield from [text[done:first], *wrap(text[first:last], span)]
        done = last
    yield from [text[done:], *left_over]


def _tokens(
    paragraph: Paragraph, translations: Translations, marked: Iterable[str | Inline]
) -> list[Token]:
    """Put each placeholder back once, even if the translation drops or repeats it."""
    unused = dict(paragraph.placeholders)
    markers = (inline for inline in paragraph.placeholders.values() if inline.kind == "marker")
    items: list[str | Inline] = []
    for item in marked:
        if isinstance(item, Inline):
            items.append(item)
        else:
            items += [unused.pop(c, "") if c in paragraph.placeholders else c for c in item]
    tokens: list[Token] = []
    characters: list[str] = []
    for item in [*items, *unused.values(), Inline("border", [])]:
        if isinstance(item, str):
            characters.append(item)
            continue
        inline = next(markers) if item.kind == "marker" else item
        # The model saw a space on each side of this kind.
        text = "".join(characters).rstrip(" " if inline.kind == "space" else "")
        text = text.lstrip(" " if tokens and tokens[-1].kind == "space" else "")
        markup = join(inline.moved or inline.raw, translations)
        tokens += [Token("text", text), Token(inline.kind, markup, inline.tag)]
        characters.clear()
    return [token for token in tokens if token.text]
