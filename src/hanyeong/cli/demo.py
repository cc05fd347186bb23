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
    """Try the ready models, then train a small one: offline, in a few minutes."""
    out = console()
    out.print("The ready models, which need no training:\n", style="bold")
    for translation in workflow.try_ready_models():
        out.print(f"  {translation.source}")
        out.print(f"  → {translation.text}", style="green")
    out.print(f"\n  {command_line('translate', 'ko-en', '비가 와요.')}")
    out.print("\nNow a new model learns from nothing, on the starter corpus.\n", style="bold")
    with Display() as display:
        samples = workflow.demo(output, progress=display)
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
    out.print(f"  {command_line('train', 'my-corpus.xlsx', '--from', 'ko-en', '-o', 'my-model')}")
