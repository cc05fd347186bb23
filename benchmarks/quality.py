"""What the defaults give in ten minutes, beyond the run in peers.py. Takes half an hour.

    python benchmarks/quality.py CORPORA --work runs/quality

CORPORA holds technical/ and everyday/, each with train*.tsv, valid.tsv and test.tsv.
"""

import argparse
from pathlib import Path

import xlsxwriter
from common import evaluate, header, read_pairs, row, train


def as_workbooks(corpus, work):
    """The corpus as two files in the layout of AI Hub's spoken-language set."""
    pairs = list(enumerate(read_pairs(corpus), 1))
    half = len(pairs) // 2
    for number, rows in enumerate([pairs[:half], pairs[half:]], 1):
        path = work / f"1_구어체({number}).xlsx"
        with xlsxwriter.Workbook(
            path, {"strings_to_formulas": False, "strings_to_urls": False}
        ) as book:
            sheet = book.add_worksheet("Sheet0")
            for place, cells in enumerate([("SID", "원문", "번역문"), *((n, *p) for n, p in rows)]):
                sheet.write_row(place, 0, cells)
        yield path


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--work", type=Path, default=Path("runs/quality"))
    parser.add_argument("--time", default="10m")
    parser.add_argument("--only", default="", help="such as technical or everyday-ko-en")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    everyday = sorted(options.corpora.glob("everyday/train*.tsv"))
    runs = [
        (
            "technical",
            "en-ko",
            list(as_workbooks(options.corpora / "technical/train.tsv", options.work)),
        ),
        ("everyday", "ko-en", everyday),
        ("everyday", "en-ko", everyday),
    ]
    header("Corpus", "Direction", "Command's time", "Valid chrF", "Test chrF", "Test BLEU")
    for name, direction, files in runs:
        if options.only not in f"{name}-{direction}":
            continue
        valid, test = (options.corpora / name / f"{part}.tsv" for part in ("valid", "test"))
        folder = options.work / f"{name}-{direction}"
        given = ["--valid", valid, "--test", test, "--direction", direction, "--time", options.time]
        run = train(folder, *files, *given)
        tested = run["result"]["test"] or evaluate(folder, test)
        scores = evaluate(folder, valid)["chrf"], tested["chrf"], tested["bleu"]
        row(name, direction, f"{run['wall']:.0f} s", *(f"{score:.1f}" for score in scores))


if __name__ == "__main__":
    main()
