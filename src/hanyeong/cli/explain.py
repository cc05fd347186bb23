"""hanyeong explain"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hanyeong.cli import options
from hanyeong.cli.display import Display
from hanyeong.text.encoding import decode
from hanyeong.translation.translator import BEAM


def explain(
    model: options.Model,
    text: Annotated[str, Argument(metavar="TEXT", help="One sentence.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="A page (.html) or a picture (.png).")
    ],
    style: options.Style = None,
    beam: options.Beam = BEAM,
    device: options.Device = "cpu",
) -> None:
    """Show how a sentence is translated: subwords, masks, attention and probabilities."""
    from hanyeong.workflows.explain import explain  # it imports torch

    # Where the locale cannot decode an argument, Python leaves its bytes as lone surrogates.
    text = decode(text.encode(errors="surrogateescape"), "TEXT")
    with Display() as display:
        path = explain(model, text, output, beam=beam, style=style, device=device, progress=display)
    display.console.print(f"Wrote {path}")
