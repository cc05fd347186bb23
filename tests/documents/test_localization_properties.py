"""Whatever the model writes, a parser that is not ours finds the same structure in the output."""

import io
import json
import random
import re
import shutil
import subprocess
from collections import Counter
from xml.sax.saxutils import escape

import javaproperties
import polib
import pytest
import yaml
from lxml import etree

from hanyeong.documents import FORMATS
from hanyeong.documents.protocol import Input
from hanyeong.translation.documents import translate_section
from hanyeong.translation.results import Translation

WORDS = ["rain", "비가", "Open", "door.", "it's", '"q"', "a:", "#b", "c\\d", "&", "😀", "%s", "{e}"]
SPACES = [" ", " ", " ", " ", "\n", "\t", "\n\n"]
HOSTILE = ["no", "1e3", "- x: y #", "'\"\\", "]]> <", "@x", "= {", "*x &x", "[1,", "|", "?", "---"]


def text(rng):
    return "".join(rng.choice(WORDS) + rng.choice(SPACES) for _ in range(rng.randint(1, 5)))[:-1]


def scrambler(rng):
    def scramble(source):
        words = [*source.split(), "번역", *rng.sample(HOSTILE, 2)]
        rng.shuffle(words)
        return rng.choice(HOSTILE) if "%" not in source and rng.random() < 0.2 else " ".join(words)

    return scramble


def translated(format, document, change):
    data = document.encode()
    file = Input("file", len(data), lambda: io.BytesIO(data), format=format, direction="en-ko")
    (section,) = FORMATS[format].read(file)
    written, _ = translate_section(
        section, lambda texts: [Translation(each, change(each), -1.0) for each in texts]
    )
    return written.decode()


def shape(value):
    """Keys, order and types, and of each string its line breaks and tabs."""
    if isinstance(value, dict):
        return [(key, shape(each)) for key, each in value.items()]
    if isinstance(value, list):
        return [shape(each) for each in value]
    return "text" + re.sub(r"[^\n\t]", "", value) if isinstance(value, str) else repr(value)


def tree(rng, depth=0):
    if depth and (depth > 2 or rng.random() < 0.5):
        return rng.choice([text(rng), text(rng), text(rng), 7, 1.5, None, True, ""])
    items = [tree(rng, depth + 1) for _ in range(rng.randint(1, 4))]
    return rng.choice([items, {text(rng): item for item in items}])


def make_json(rng):
    return json.dumps(
        tree(rng), indent=rng.choice([None, 2, "\t"]), ensure_ascii=rng.random() < 0.5
    )


def make_yaml(rng):
    class Dumper(yaml.SafeDumper):
        def represent_str(self, value):
            style = rng.choice([None, None, "'", '"', "|", ">"])
            return self.represent_scalar("tag:yaml.org,2002:str", value, style)

    Dumper.add_representer(str, Dumper.represent_str)
    shared = tree(rng)
    options = {"default_flow_style": rng.choice([None, False]), "width": rng.choice([12, 80])}
    dumped = yaml.dump([tree(rng), shared, shared], Dumper=Dumper, allow_unicode=True, **options)
    return f"# the comment\n{dumped}"


def yaml_shape(document):
    anchors = [getattr(event, "anchor", None) for event in yaml.parse(document)]
    return shape(yaml.safe_load(document)), anchors, document.splitlines()[0]


def make_properties(rng):
    options = {"separator": rng.choice(["=", " : ", " "]), "ensure_ascii": rng.random() < 0.5}
    pairs = [(text(rng), text(rng)) for _ in range(4)]
    return javaproperties.dumps(pairs, comments="the comment", timestamp=False, **options)


def properties_shape(document):
    return [
        (each.key, shape(each.value)) if hasattr(each, "key") else each.source
        for each in javaproperties.parse(document)
    ]


def make_po(rng):
    catalog = polib.POFile(wrapwidth=rng.choice([20, 78]))
    catalog.metadata = {
        "Language": "ko",
        "Content-Type": "text/plain; charset=UTF-8",
        "Plural-Forms": "nplurals=1; plural=0;",
    }
    for number in range(5):
        source = text(rng)
        entry = polib.POEntry(msgid=source, msgctxt=str(number), obsolete=rng.random() < 0.1)
        entry.comment, entry.occurrences = "for translators", [("a.c", "1")]
        entry.flags = rng.choice([[], ["no-wrap"], ["fuzzy"]])
        if rng.random() < 0.3:
            entry.msgid_plural, entry.msgstr_plural = f"all {source}", {0: ""}
        elif rng.random() < 0.3:
            entry.msgstr = f"human {source}"
        catalog.append(entry)
    return str(catalog)


def po_shape(document):
    found = []
    for entry in (catalog := polib.pofile(document)):
        source, target = entry.msgid_plural or entry.msgid, entry.msgstr_plural.get(0, entry.msgstr)
        is_human = target.startswith("human")
        assert entry.fuzzy or is_human or not target
        flags = [flag for flag in entry.flags if is_human or flag != "fuzzy"]
        kept = (entry.msgctxt, entry.comment, entry.occurrences, list(entry.msgstr_plural), flags)
        found.append((source, kept, target if is_human else shape(target or source)))
    return catalog.metadata, found


def marked(rng, encode, pairs, codes, depth=0):
    pieces = [encode(text(rng))]
    for _ in range(rng.randint(0, 2 - depth)):
        inside = marked(rng, encode, pairs, codes, depth + 1)
        pieces.append(rng.choice([*pairs, *codes]).replace("%", inside))
    rng.shuffle(pieces)
    return " ".join(pieces)


def codes_in(element):
    return Counter(
        (each.tag, *each.items(), each.text if each.tag in ("ph", "bpt", "{x}g") else "")
        for each in element.iterdescendants()
    )


def make_xliff_1(rng):
    pairs = ["<g id='1'>%</g>", "<bpt id='2'>&lt;b></bpt>%<ept id='2'>&lt;/b></ept>"]
    units = (
        f"<trans-unit id='{number}' translate='{rng.choice(['yes', 'yes', 'no'])}'>\n"
        f"<source>{marked(rng, escape, pairs, ['<x/>', '<ph>code</ph>', '<!-- c -->'])}</source>"
        f"{rng.choice(['', '<target/>', '<target>human</target>'])}<note>a note</note></trans-unit>"
        for number in range(4)
    )
    languages = "source-language='en' target-language='ko'"
    return f"<xliff version='1.2'><file {languages}><body>{''.join(units)}</body></file></xliff>"


def make_xliff_2(rng):
    pairs = ["<pc id='1'>%</pc>", "<sc id='2'/>%<ec startRef='2'/>", "<mrk id='3'>%</mrk>"]
    units = (
        f"<unit id='{number}' translate='{rng.choice(['yes', 'yes', 'no'])}'><segment>\n"
        f"<source>{marked(rng, escape, pairs, ['<ph/>'])}</source>"
        f"{rng.choice(['', '<target></target>', '<target>human</target>'])}</segment></unit>"
        for number in range(4)
    )
    return f"<xliff version='2.0' srcLang='en' trgLang='ko'><file>{''.join(units)}</file></xliff>"


def xliff_shape(document):
    root = etree.fromstring(document)
    for target in list(root.iter("target")):
        unit = target.getparent()
        if target.text != "human":
            if target.text or len(target):
                assert codes_in(target) == codes_in(unit.find("source"))
                assert not unit.xpath("ancestor-or-self::*[@translate='no']")
                assert "needs-review" in (target.get("state") or unit.get("subState"))
            unit.remove(target)
    for source in root.iter("source"):
        source.tail = None  # a new target is indented as its source is
    etree.strip_attributes(root, "state", "subState")
    return etree.tostring(root)


def make_android(rng):
    def encode(plain):
        return escape(re.sub(r"""[\\'"]""", r"\\\g<0>", plain)).translate({10: r"\n", 9: r"\t"})

    def string():
        return marked(rng, encode, ["<b>%</b>", "<a href='x'>%</a>"], ["<x:g id='1'>code</x:g>"])

    return (
        f"<resources xmlns:x='x'>\n<!-- c --><string name='a'>{string()}</string>\n"
        f"<string name='b'><![CDATA[{encode(text(rng))} <i>door</i>]]></string>\n"
        f"<plurals name='c'><item quantity='other'>{string()}</item></plurals></resources>"
    )


def android_shape(document):
    found = []
    for element in etree.fromstring(document).xpath("//string | //item"):
        content = "".join(element.itertext())
        assert not re.search(r"""['"\\]|\A[@?]""", re.sub(r"\\.", "_", content))
        breaks = [escape for escape in re.findall(r"\\(.)", content) if escape in "nt"]
        found.append((element.items(), codes_in(element), breaks))
    return found


CASES = {
    "json": (make_json, lambda document: shape(json.loads(document))),
    "yaml": (make_yaml, yaml_shape),
    "properties": (make_properties, properties_shape),
    "po": (make_po, po_shape),
    "xliff 1.2": (make_xliff_1, xliff_shape),
    "xliff 2.0": (make_xliff_2, xliff_shape),
    "android": (make_android, android_shape),
}
SEEDS = 40


@pytest.mark.parametrize("case", CASES)
def test_any_translation_keeps_the_structure_and_a_copy_keeps_every_byte(case):
    (make, shape_of), format = CASES[case], case.split()[0]
    changed = 0
    for seed in range(SEEDS):
        rng = random.Random(seed)
        document = make(rng).replace("\n", "\r\n" if seed % 2 else "\n")
        written = translated(format, document, scrambler(rng))
        assert shape_of(written) == shape_of(document), seed
        assert translated(format, document, str) == document, seed
        changed += written != document
    assert changed > SEEDS * 0.7


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="gettext is not installed")
def test_gettext_accepts_the_catalog_and_its_format_strings(tmp_path):
    rng = random.Random(0)
    sources = [f"copy %d of %.1f to %s, step {number}\\n" for number in range(20)]
    template = "".join(f'#, c-format\nmsgid "{each}"\nmsgstr ""\n\n' for each in sources)
    written = translated("po", template, scrambler(rng)).encode()
    command = ["msgfmt", "--check-format", "--use-fuzzy", "-o", tmp_path / "a.mo", "-"]
    subprocess.run(command, input=written, check=True)
    assert len(polib.mofile(str(tmp_path / "a.mo"))) == len(sources)
