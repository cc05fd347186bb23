"""hanyeong demo"""

from typing import Annotated

from typer import Option

from hanyeong.cli.display import Display, command_line, console
from hanyeong.workflows import demo as workflow


def demo(
    output: Annotated[
        str, Option("--output", "-o", metavar="MODEL", help="The folder to write.")
    ] = "demo-model",
) -> None:
    """Train a small translator on the starter corpus: offline, in about three minutes."""
    with Display() as display:
        samples = workflow.demo(output, progress=display)
    out = console()
    out.print("\nSentences that the model has never seen:\n", style="bold")
    for sample in samples:
        out.print(f"  {sample.source}")
        out.print(f"  → {sample.translation}", style="green")
        if sample.translation != sample.reference:
            out.print(f"    (the corpus has: {sample.reference})", style="dim")
    out.print(
        "\nSo short a run can translate short, simple sentences of common words, and often gets\n"
        "even those wrong. It garbles long sentences, names and rare words. The starter corpus\n"
        "is model-written, and no Korean speaker has reviewed it.\n"
    )
    out.print("Try it, train for longer, or train on a corpus of your own:\n", style="bold")
    out.print(f"  {command_line('translate', output, '나는 학교에 갑니다.')}")
    out.print(f"  {command_line('train', 'starter', '-o', 'better-model', '--time', '30m')}")
    out.print(f"  {command_line('train', 'my-corpus.xlsx', '-o', 'my-model', '--time', '10m')}")
