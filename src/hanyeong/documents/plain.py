"""Plain text: one line out for each line in, as soon as it arrives."""

from collections.abc import Iterable, Iterator
from functools import partial
from io import BufferedIOBase

from hanyeong.documents.protocol import Input, Section, Segment, Translations
from hanyeong.events import Progress
from hanyeong.text.streams import arriving_lines


def read(file: Input) -> Iterator[Section]:
    with file.open() as stream:
        assert isinstance(stream, BufferedIOBase)
        for section in sections(arriving_lines(stream, file.name, file.encoding, file.progress)):
            yield section
            if file.size and stream.seekable():
                place = section.segments[-1].place
                file.progress(Progress("Translating", stream.tell(), file.size, place))


def sections(windows: Iterable[list[str]]) -> Iterator[Section]:
    count = 0
    for lines in windows:
        segments = [Segment(line, f"line {n:,}") for n, line in enumerate(lines, count + 1)]
        yield Section(segments, partial(_write, lines))
        count += len(lines)


def _write(lines: list[str], translations: Translations) -> bytes:
    return "".join(f"{translations[line]}\n" for line in lines).encode()
