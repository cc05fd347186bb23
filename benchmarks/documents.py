"""Whether a large docx or PO file costs in proportion to a tenth of it. Prints a Markdown table.

    python benchmarks/documents.py

The files are generated from the starter corpus. A stand-in model reverses the words, so the
figures are those of reading, placing markup and writing. Time is CPU time, the best of three.
Memory is the peak that `tracemalloc` sees, in a run of its own.
"""

import io
import random
import time
import tracemalloc
from itertools import count, cycle, islice

import docx
import polib
from common import header, row

from hanyeong.corpus import read_corpus
from hanyeong.documents import FORMATS
from hanyeong.documents.protocol import Input
from hanyeong.translation.documents import translate_section
from hanyeong.translation.results import Translation


def sentences():
    """Endless Korean sentences, no two alike. A short cycle gives each file the same lengths."""
    pairs = cycle(random.Random(0).sample(list(read_corpus("starter")), 100))
    return (f"{number}번 {pair.ko}" for number, pair in zip(count(10_000), pairs))


def make_docx(pages):
    """A page has a heading, a table and 8 paragraphs of 6 sentences. Each word is a run."""
    document, texts = docx.Document(), sentences()
    for _ in range(pages):
        document.add_heading(next(texts)).paragraph_format.page_break_before = True
        for _ in range(8):
            paragraph = document.add_paragraph()
            for index, word in enumerate(" ".join(islice(texts, 6)).split()):
                paragraph.add_run(f"{word} ").bold = index in (3, 4) or None
        for line in document.add_table(2, 3).rows:
            for cell in line.cells:
                cell.text = next(texts)
    document.save(output := io.BytesIO())
    return output.getvalue()


def make_po(entries):
    catalog = polib.POFile()
    catalog.metadata = {"Content-Type": "text/plain; charset=UTF-8"}
    for number, text in enumerate(islice(sentences(), entries)):
        catalog.append(polib.POEntry(msgid=f"%s: {text}", occurrences=[("main.c", number)]))
    return str(catalog).encode()


def reverse_words(texts):
    return [Translation(text, " ".join(text.split()[::-1]), 0.0) for text in texts]


def translate(format, data):
    """Returns the number of segments."""
    file = Input(format, len(data), lambda: io.BytesIO(data), format=format)
    return sum(len(translate_section(s, reverse_words)[1]) for s in FORMATS[format].read(file))


def measure(format, data):
    times = []
    for _ in range(3):
        start = time.process_time()
        segments = translate(format, data)
        times.append(time.process_time() - start)
    tracemalloc.start()
    translate(format, data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return segments, min(times), peak / 1e6


def main():
    header("File", "Segments", "CPU time", "Peak memory")
    for format, make, size, unit in [
        ("docx", make_docx, 200, "pages"),
        ("po", make_po, 20_000, "entries"),
    ]:
        results = {n: measure(format, make(n)) for n in (size // 10, size)}
        for n, (segments, seconds, megabytes) in results.items():
            row(
                f"{format}, {n:,} {unit}",
                f"{segments:,}",
                f"{seconds:.2f} s",
                f"{megabytes:.1f} MB",
            )
        growth = (
            f"{whole / tenth:.1f} times" for tenth, whole in zip(*results.values(), strict=True)
        )
        row(f"{format}, growth", *growth)


if __name__ == "__main__":
    main()
