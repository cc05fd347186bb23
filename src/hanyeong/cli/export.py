"""hanyeong export"""

from pathlib import Path
from typing import Annotated

from typer import Option

from hanyeong.cli import options
from hanyeong.cli.display import Display
from hanyeong.store.folder import CARD
from hanyeong.workflows.export import export as export_model


def export(
    model: options.Model,
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="A new or empty folder.")],
    format: Annotated[str, Option(help="ctranslate2 or transformers.")],
) -> None:
    """Write a model in a format that runs without hanyeong."""
    with Display() as display:
        path = export_model(model, output, format=format, progress=display)
    print(f"Wrote {path}. {path / CARD} shows how to use it.")
