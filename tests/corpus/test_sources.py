import bz2
import gzip
import io
import lzma
import subprocess
import sys
import tarfile

import pytest
from corpus.corpus_files import (
    FORMATS,
    PAIRS,
    numbered,
    read,
    read_aloud,
    refusal,
    save,
    tarred,
    tmx,
    tsv,
    xlsx,
    zipped,
)

from hanyeong.corpus import read_corpus
from hanyeong.corpus.columns import MAX_CELL_LENGTH
from hanyeong.corpus.sources import MAX_NESTING
from hanyeong.errors import CorpusError
from hanyeong.tables.file import MAX_LINE_LENGTH

TEXT = tsv(PAIRS).encode()


@pytest.mark.parametrize(
    ("name", "content"),
    {
        "a.TSV.gz": gzip.compress(TEXT),
        "a.tsv.bz2": bz2.compress(TEXT),
        "a.tsv.xz": lzma.compress(TEXT),
        "a.xlsx.gz": gzip.compress(xlsx(PAIRS)),
        "a.tar": tarred({"./x/a.tsv": TEXT}),
        "a.tgz": tarred({"a.zip": zipped({"a.tsv.gz": gzip.compress(TEXT)})}, "gz"),
        "a.zip": zipped({"b.zip": zipped({"a.tsv": TEXT}), "__MACOSX/._b.zip": "x", "c/": ""}),
    }.items(),
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_archives(tmp_path, name, content):
    assert read(save(tmp_path / name, content)) == PAIRS


def test_a_folder_lists_what_it_skips(tmp_path):
    save(tmp_path / "b" / "a.tsv", TEXT)
    others = {
        "README": "Read me, 읽어 주세요\n",
        "guide.pdf": "%PDF",
        "notes.txt": "메모\n",
        "todo.txt": "Check it\n",
        "blob": b"\x00\xff\xfe\x80" * 9,
        "info.json": '{"title": "말뭉치", "version": 2}',
        "list.csv": "파일,크기\n가.xlsx,12\n",
        "huge.zip.part0": "PK",
    }
    for name, content in others.items():
        save(tmp_path / name, content)
    save(tmp_path / "~$open.xlsx", "a lock file")
    pairs, said = read_aloud(tmp_path)
    assert pairs == PAIRS
    assert all(f"Skipped {tmp_path.name}/{name}: " in said for name in others)


def test_a_damaged_file_in_a_folder_is_not_passed_over(tmp_path):
    save(tmp_path / "a.tsv", TEXT)
    save(tmp_path / "b.xlsx", xlsx(PAIRS)[:900])
    assert "b.xlsx is damaged" in refusal(tmp_path)


def test_a_folder_without_a_corpus(tmp_path):
    assert "no files" in refusal(tmp_path)
    save(tmp_path / "a.pdf", "%PDF")
    assert "a.pdf" in refusal(tmp_path)


@pytest.mark.parametrize(
    "pattern", ["{}.{}", "{}_{}.txt", "{1}/{0}.txt", "{}.en-ko.{}", "{}.{}.txt.gz"]
)
def test_aligned_files_find_their_partners_by_name(tmp_path, pattern):
    parts = {"dev": PAIRS, "train": numbered(5)}
    for part, pairs in parts.items():
        for language, lines in zip(("ko", "en"), zip(*pairs, strict=True), strict=True):
            data = "\n".join(lines).encode()
            name = pattern.format(part, language)
            save(tmp_path / name, gzip.compress(data) if name.endswith("gz") else data)
    assert read(tmp_path) == PAIRS + numbered(5)


def test_two_files_of_one_name_are_told_apart(tmp_path):
    paths = [save(tmp_path / "x" / "a.tsv", TEXT), save(tmp_path / "y" / "a.tsv", tsv(numbered(1)))]
    assert "y/a.tsv: Korean" in read_aloud(paths)[1]


def test_a_corpus_is_lazy_and_can_be_read_again(tmp_path):
    corpus = read_corpus(str(save(tmp_path / "a.tsv", "")))
    save(tmp_path / "a.tsv", TEXT)
    assert list(corpus) == list(corpus) == PAIRS
    assert next(iter(corpus)).en == PAIRS[0][1]


@pytest.mark.parametrize("source", ["missing.tsv", "", [], "opus:nothing"])
def test_what_does_not_exist_fails_at_the_call(source):
    with pytest.raises(CorpusError):
        read_corpus(source)


def test_a_tsv_needs_no_format_library(tmp_path):
    program = (
        "import sys; from hanyeong.corpus import read_corpus; list(read_corpus(sys.argv[1]));"
        "print(*sys.modules)"
    )
    command = [sys.executable, "-c", program, save(tmp_path / "a.tsv", TEXT)]
    loaded = set(subprocess.check_output(command, text=True).split())
    unwanted = "torch python_calamine ijson xlsxwriter pyarrow polib defusedxml platformdirs"
    assert "hanyeong.corpus" in loaded
    assert not loaded & set(unwanted.split())


def test_an_archive_writes_nothing_outside_and_follows_no_link(tmp_path):
    secret = save(tmp_path / "secret.tsv", tsv(numbered(3)))
    path = save(tmp_path / "inner" / "a.tar", b"")
    with tarfile.open(path, "w") as archive:
        for name in ("../escaped.tsv", str(tmp_path / "escaped.tsv")):
            member = tarfile.TarInfo(name)
            member.size = len(TEXT)
            archive.addfile(member, io.BytesIO(TEXT))
        link = tarfile.TarInfo("link.tsv")
        link.type, link.linkname = tarfile.SYMTYPE, str(secret)
        archive.addfile(link)
    assert read(path) == PAIRS
    assert not list(tmp_path.rglob("escaped.tsv"))


def test_a_tar_cut_between_its_members(tmp_path):
    content = tarred({"a.tsv": TEXT, "b.tsv": tsv(numbered(3))})
    assert "cut off" in refusal(save(tmp_path / "a.tar", content[:1100]))


def test_xml_loads_no_entity(tmp_path):
    secret = save(tmp_path / "secret.txt", "Secret")
    doctype = f'<!DOCTYPE tmx [<!ENTITY x SYSTEM "{secret.as_uri()}">]><tmx '
    text = tmx([("비밀", "ENTITY")]).replace("ENTITY", "&x;").replace("<tmx ", doctype)
    assert "entities" in refusal(save(tmp_path / "a.tmx", text))


def test_the_limit_on_nesting(tmp_path):
    content = zipped({"a.tsv": TEXT})
    for _ in range(MAX_NESTING - 1):
        content = zipped({"a.zip": content})
    assert read(save(tmp_path / "a.zip", content)) == PAIRS
    assert "archives deep" in refusal(save(tmp_path / "a.zip", zipped({"a.zip": content})))


@pytest.mark.parametrize("name", ["a.zip", "a.xlsx", "a.tgz", "a.tsv.gz"])
def test_the_limit_on_unpacked_size(tmp_path, monkeypatch, name):
    monkeypatch.setattr("hanyeong.tables.file.ALWAYS_ALLOWED_BYTES", 10**6)
    data = b"\n" * 3_000_000
    pack = {"gz": gzip.compress, "tgz": lambda data: tarred({"a.tsv": data}, "gz")}.get(
        name.rpartition(".")[2], lambda data: zipped({"a.tsv": data})
    )
    assert "unpacks to more than" in refusal(save(tmp_path / name, pack(data)))


@pytest.mark.parametrize("name", ["plain.tsv", "comma.csv", "list.json", "lines.jsonl"])
@pytest.mark.parametrize("length", [MAX_CELL_LENGTH + 1, 2 * MAX_LINE_LENGTH])
def test_the_limit_on_cells(tmp_path, name, length):
    message = refusal(save(tmp_path / name, FORMATS[name]([*PAIRS, ("긴 글", "a" * length)])))
    assert name in message and "limit" in message


MODELS = {
    "ours": ["tokenizer.json"],
    "fine-tuned Marian": ["source.spm", "target.spm", "vocab.json"],
}


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("packed", [False, True])
def test_a_model_folder_is_no_corpus(tmp_path, kind, packed):
    model = {f"model/{name}": "{}" for name in ["config.json", *MODELS[kind]]}
    model["model/data/test.tsv"] = tsv(numbered(3))
    for name, content in ({"model.zip": zipped(model)} if packed else model).items():
        save(tmp_path / name, content)
    save(tmp_path / "model.tsv", TEXT)
    pairs, said = read_aloud(tmp_path)
    assert pairs == PAIRS
    assert "/model: a model folder." in said


def test_starter_is_a_name_unless_it_is_a_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    events = []
    assert next(iter(read_corpus("starter", progress=events.append))) == ("안녕하세요", "Hello")
    assert events[0].message.startswith("starter/basics.tsv: ")
    save(tmp_path / "starter" / "a.tsv", TEXT)
    assert read("starter") == PAIRS
