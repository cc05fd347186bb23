"""`hanyeong corpus`: see what a corpus holds, and convert it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text
from typer import Option

from hanyeong.cli import options
from hanyeong.cli.display import Display, console
from hanyeong.files import check_output
from hanyeong.text.scripts import LANGUAGE_NAMES

MAX_FILES_SHOWN = 30
BAR_WIDTH = 20
FORMATS = ".tsv, .jsonl, .csv, .xlsx, .tmx"


def corpus(
    corpora: options.Corpora,
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="FILE", help=f"Write the pairs: {FORMATS}."),
    ] = None,
    model: Annotated[
        str | None, Option("--model", metavar="MODEL", help="Also show this model's subwords.")
    ] = None,
    dropped: Annotated[
        Path | None, Option(metavar="FILE", help="Write the dropped rows, each with its reason.")
    ] = None,
    as_json: options.Json = False,
    ko: options.Ko = None,
    en: options.En = None,
    where: options.Where = None,
    no_clean: options.NoClean = False,
    encoding: options.Encoding = None,
) -> None:
    """Preview, count and convert a corpus."""
    from hanyeong.corpus import read_corpus
    from hanyeong.corpus.survey import Subwords, survey_corpus

    subwords = None
    with Display() as display:
        if model is not None:
            from hanyeong.store.opening import open_model

            folder = open_model(model, progress=display)
            for path in (output, dropped):
                check_output(path, [folder.path])
            tokenizers = {"ko": folder.tokenizer("ko"), "en": folder.tokenizer("en")}
            subwords = Subwords(tokenizers, folder.settings.max_length)
        pairs = read_corpus(
            corpora,
            ko=ko,
            en=en,
            where=options.assignments("--where", where),
            clean=not no_clean,
            encoding=encoding,
            progress=display,
        )
        survey = survey_corpus(pairs, output=output, dropped=dropped, model=subwords)
    if as_json:
        print(json.dumps(survey, ensure_ascii=False, indent=2))
        return
    screen = console()
    for section in (_examples, _files, _lengths):
        screen.print()
        for part in section(survey):
            screen.print(part, soft_wrap=not isinstance(part, Table))


def _examples(survey: dict[str, Any]) -> Iterator[RenderableType]:
    yield Text("First pairs", style="bold")
    for number, example in enumerate(survey["examples"], 1):
        for language, margin in (("ko", f"{number}."), ("en", "")):
            yield f"{margin:3}{example[language]}"
            if "subwords" in example:
                yield Text(f"   {' '.join(example['subwords'][language])}", style="dim")


def _files(survey: dict[str, Any]) -> Iterator[RenderableType]:
    files = survey["files"]
    table = _table("File", "Rows", "Kept", "Median words")
    table.add_column("Dropped")
    for file in files[:MAX_FILES_SHOWN]:
        table.add_row(file["name"], *_counts(file))
    if len(files) > MAX_FILES_SHOWN:
        table.add_row(f"and {len(files) - MAX_FILES_SHOWN:,} more; --json lists them", style="dim")
    if len(files) > 1:
        table.add_row("Total", *_counts(survey), style="bold")
    yield table


def _counts(part: dict[str, Any]) -> tuple[str, ...]:
    medians = "/".join(str(side["median"]) for side in part.get("words", {}).values())
    reasons = "\n".join(f"{count:,} {reason}" for reason, count in part["dropped"].items())
    return f"{part['rows']:,}", f"{part['kept']:,}", medians, reasons or "0"


def _lengths(survey: dict[str, Any]) -> Iterator[RenderableType]:
    table = _table("Length", *survey["words"]["ko"])
    for unit in ("words", "subwords"):
        for language, percentiles in survey.get(unit, {}).items():
            table.add_row(f"{LANGUAGE_NAMES[language]} {unit}", *map(str, percentiles.values()))
    yield table
    if over := survey.get("over_limit"):
        yield (
            f"Over the model's limit of {survey['max_length']} tokens: "
            f"{over['pairs']:,} pairs ({over['share']:.1%})"
        )
    yield ""
    yield _histogram(survey["histogram"], survey["kept"])


def _histogram(bars: list[dict[str, int]], pairs: int) -> Table:
    table = _table("Words")
    for name in LANGUAGE_NAMES.values():
        table.add_column(name)
    tallest = max(bar[language] for bar in bars for language in LANGUAGE_NAMES)
    for bar in bars:
        cells = (
            Text.assemble(
                f"{bar[language] / pairs:6.1%} ",
                ("■" * round(BAR_WIDTH * bar[language] / tallest), "cyan"),
            )
            for language in LANGUAGE_NAMES
        )
        table.add_row(f"{bar['from']}-{bar['to']}", *cells)
    return table


def _table(label: str, *numbers: str) -> Table:
    columns = (Column(name, justify="right", no_wrap=True) for name in numbers)
    return Table(Column(label, overflow="fold"), *columns, box=None, pad_edge=False)
