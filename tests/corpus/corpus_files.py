"""Sentences for the corpus tests, and writers of each format that owe nothing to hanyeong's."""

import csv
import io
import json
import tarfile
import zipfile
from xml.sax.saxutils import escape

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
import xlwt

from hanyeong.corpus import read_corpus
from hanyeong.errors import CorpusError
from hanyeong.events import Notice

PAIRS = [
    ("오늘은 비가 와요.", "It is raining today."),
    ("네, 알겠습니다.", "Yes, I see."),
    ('그는 "좋아"라고 말했다.', 'He said "fine".'),
    ("똠얌 주세요", "Tom yum, please"),
    ("내일 만나요; 꼭요.", "See you tomorrow; for sure."),
]


def numbered(count, start=0):
    return [(f"{n}번 버스를 타세요.", f"Take bus {n}.") for n in range(start, start + count)]


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(corpus, **options):
    return list(read_corpus(corpus, **options))


def read_aloud(corpus, **options):
    """The pairs, and all that was said about them."""
    events = []
    pairs = read(corpus, progress=events.append, **options)
    return pairs, "\n".join(event.message for event in events if isinstance(event, Notice))


def refusal(corpus, **options):
    with pytest.raises(CorpusError) as caught:
        read(corpus, **options)
    return str(caught.value)


def tsv(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def delimited(rows, separator=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **dialect).writerows(rows)
    return text.getvalue()


def xlsx(rows=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, content in (sheets or {"Sheet0": rows}).items():
        sheet = book.create_sheet(name)
        for row in content:
            sheet.append(row)
        for cell in (cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    return _saved(book.save)


def xls(rows=None, **sheets):
    book = xlwt.Workbook()
    for name, content in (sheets or {"Sheet0": rows}).items():
        sheet = book.add_sheet(name)
        for y, row in enumerate(content):
            for x, cell in enumerate(row):
                sheet.write(y, x, cell)
    return _saved(book.save)


def ods(rows=None, **sheets):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = ""
    for name, content in (sheets or {"Sheet0": rows}).items():
        cells = ("".join(cell.format(escape(text)) for text in row) for row in content)
        lines = "".join(f"<table:table-row>{row}</table:table-row>" for row in cells)
        body += f'<table:table table:name="{name}">{lines}</table:table>'
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f"{body}</office:spreadsheet></office:body></office:document-content>",
        }
    )


def as_json(value):
    return json.dumps(value, ensure_ascii=False, indent=1)


def jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def parquet(records):
    return _saved(
        lambda file: pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), file)
    )


def tmx(pairs):
    variant = '<tuv xml:lang="{}"><seg>{}</seg></tuv>'
    units = "".join(
        f"<tu>{variant.format('en-US', escape(en))}{variant.format('ko-KR', escape(ko))}</tu>\n"
        for ko, en in pairs
    )
    return f'<?xml version="1.0"?>\n<tmx version="1.4"><header/><body>\n{units}</body></tmx>'


def xliff(pairs):
    unit = '<trans-unit id="{}"><source>{}</source><target>{}</target></trans-unit>\n'
    units = "".join(unit.format(n, escape(en), escape(ko)) for n, (ko, en) in enumerate(pairs))
    return (
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">'
        f'<file source-language="en" target-language="ko"><body>\n{units}</body></file></xliff>'
    )


def po(pairs):
    entries = (f"msgid {as_json(en)}\nmsgstr {as_json(ko)}\n\n" for ko, en in pairs)
    return 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n' + "".join(entries)


def zipped(members):
    def write(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)

    return _saved(write)


def tarred(members, compression=""):
    def write(file):
        with tarfile.open(fileobj=file, mode=f"w:{compression}") as archive:
            for name, content in members.items():
                data = content.encode() if isinstance(content, str) else content
                member = tarfile.TarInfo(name)
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))

    return _saved(write)


def _saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def _records(pairs):
    return [{"ko": ko, "en": en} for ko, en in pairs]


HEADER = ("원문", "번역문")
FORMATS = {
    "plain.tsv": tsv,
    "quoted.tsv": lambda pairs: delimited([HEADER, *pairs], "\t", quoting=csv.QUOTE_ALL),
    "comma.csv": lambda pairs: delimited([HEADER, *pairs]),
    "semicolon.csv": lambda pairs: delimited([HEADER, *pairs], ";"),
    "pipe.csv": lambda pairs: delimited([HEADER, *pairs], "|"),
    "book.xlsx": lambda pairs: xlsx([HEADER, *pairs]),
    "book.xls": lambda pairs: xls([HEADER, *pairs]),
    "book.ods": lambda pairs: ods([HEADER, *pairs]),
    "list.json": lambda pairs: as_json(_records(pairs)),
    "data.json": lambda pairs: json.dumps({"version": 1, "data": _records(pairs)}),
    "lines.jsonl": lambda pairs: jsonl(_records(pairs)),
    "hub.jsonl": lambda pairs: jsonl({"translation": each} for each in _records(pairs)),
    "hub.parquet": lambda pairs: parquet([{"translation": each} for each in _records(pairs)]),
    "memory.tmx": tmx,
    "memory.xlf": xliff,
    "messages.po": po,
    "aligned.zip": lambda pairs: zipped(
        {"a.ko": tsv((ko,) for ko, _ in pairs), "a.en": tsv((en,) for _, en in pairs)}
    ),
    "lines.tar.gz": lambda pairs: tarred({"a.jsonl": jsonl(_records(pairs))}, "gz"),
}
