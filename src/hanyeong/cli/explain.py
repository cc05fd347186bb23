"""hanyeong explain"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hanyeong.cli import options
from hanyeong.cli.display import Display
from hanyeong.text.encoding import decode
from hanyeong.translation.options import DecodeOptions


def explain(
    model: options.Model,
    text: Annotated[str, Argument(metavar="TEXT", help="One sentence.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="A page (.html) or a picture (.png).")
    ],
    style: options.Style = None,
    beam: options.Beam = DecodeOptions.beam,
    device: options.Device = "cpu",
) -> None:
    """Show how a sentence is translated: subwords, masks, attention and probabilities."""
    from hanyeong.workflows.explain import explain  # it imports torch

    # Where the locale cannot decode an argument, Python leaves its bytes as lone surrogates.
    text = decode(text.encode(errors="surrogateescape"), "TEXT")
    with Display() as display:
        explain(model, text, output, DecodeOptions(beam=beam, style=style), device, display)
    display.console.print(f"Wrote {output}")
