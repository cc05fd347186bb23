"""hanyeong evaluate"""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text
from typer import Argument, Option

import hanyeong
from hanyeong.cli import options
from hanyeong.cli.display import Display, console
from hanyeong.evaluation.metrics import TITLES, Scores
from hanyeong.translation.options import DecodeOptions

SIGNIFICANT = 0.05


def evaluate(
    model: Annotated[
        str, Argument(metavar="MODEL", help="A model, or a text file of translations, one a line.")
    ],
    corpus: options.Corpora,
    against: Annotated[
        str | None, Option(metavar="MODEL", help="A second model or file: is the gap significant?")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="For the translations.")
    ] = None,
    sources: Annotated[
        Path | None, Option(metavar="FILE", help="For the source lines, to send to a service.")
    ] = None,
    as_json: options.Json = False,
    glossary: options.Glossary = None,
    style: options.Style = None,
    beam: options.Beam = DecodeOptions.beam,
    length_penalty: options.LengthPenalty = None,
    batch_size: options.BatchSize = DecodeOptions.batch_size,
    engine: options.Engine = "auto",
    device: options.Device = "auto",
    ko: options.Ko = None,
    en: options.En = None,
    where: options.Where = None,
    encoding: options.Encoding = None,
    no_clean: options.NoClean = False,  # every reader of corpora takes it; here it is always on
) -> None:
    """Score a model or a file of translations with BLEU and chrF. No pair is cleaned away."""
    with Display() as display:
        scores = hanyeong.evaluate(
            model,
            corpus,
            against=against,
            output=output,
            sources=sources,
            beam=beam,
            length_penalty=length_penalty,
            batch_size=batch_size,
            glossary=glossary,
            style=style,
            engine=engine,
            device=device,
            ko=ko,
            en=en,
            where=options.assignments("--where", where),
            encoding=encoding,
            progress=display,
        )
    if as_json:
        print(json.dumps(asdict(scores)))
        return
    out = console()
    for part in _summary(model, scores):
        out.print(part)


def _summary(model: str, scores: Scores) -> Iterator[RenderableType]:
    """With --against, each table has a column for model A and one for model B."""
    other = scores.against
    systems = {" A": scores, " B": other.scores} if other else {"": scores}
    if other:
        yield f"A is {model}\nB is {other.model}\n"
    for name, title in TITLES.items():
        for letter, each in systems.items():
            low, high = each.intervals[name]
            value = f"{title}{letter}  {getattr(each, name):5.1f}"
            yield Text.assemble((value, "bold"), f"   95% interval {low:.1f} to {high:.1f}")
        if other:
            yield _verdict(
                getattr(scores, name) - getattr(other.scores, name), other.p_values[name]
            )
    yield f"On {scores.pairs:,} pairs\n"

    table = _table("Source words", "Pairs", *(t + s for t in TITLES.values() for s in systems))
    for groups in zip(*(each.by_length for each in systems.values()), strict=True):
        values = (f"{getattr(group, name):.1f}" for name in TITLES for group in groups)
        table.add_row(f"{groups[0].least} to {groups[0].most}", f"{groups[0].pairs:,}", *values)
    yield from (table, "")

    table = _table("Warning", *(f"Pairs{letter}" for letter in systems))
    for code in dict.fromkeys(code for each in systems.values() for code in each.warnings):
        counts = (each.warnings.get(code, 0) for each in systems.values())
        table.add_row(code, *(f"{n:,} {f'({n / scores.pairs:.1%})':>7}" for n in counts))
    yield from (table if table.rows else "No translation got a warning.", "")

    for name, title in TITLES.items():
        yield Text(f"{title}: {scores.signatures[name]}", "dim")


def _verdict(gap: float, p: float) -> Text:
    lead = f"{'A' if gap > 0 else 'B'} leads by {abs(gap):.1f}" if gap else "A tie"
    verdict = ("significant", "green") if p < SIGNIFICANT else ("not significant", "yellow")
    return Text.assemble(f"{lead}: ", verdict, f" (p = {p:.3f})\n")


def _table(first: str, *others: str) -> Table:
    table = Table(first, box=None, pad_edge=False, padding=(0, 1, 0, 2))
    for header in others:
        table.add_column(header, justify="right")
    return table
