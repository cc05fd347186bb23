"""hanyeong train"""

import os
from typing import Annotated

from typer import Option

import hanyeong
from hanyeong.cli import options
from hanyeong.cli.display import Display, command_line, console
from hanyeong.store.record import FEWEST_TO_SCORE


def train(
    corpus: options.Corpora,
    output: Annotated[str, Option("--output", "-o", metavar="MODEL", help="The folder to write.")],
    direction: Annotated[str | None, Option(metavar="ko-en|en-ko", help="Else ko-en.")] = None,
    valid: Annotated[
        list[str] | None, Option(metavar="CORPUS", help="Validation pairs; else some are held out.")
    ] = None,
    test: Annotated[
        list[str] | None, Option(metavar="CORPUS", help="Test pairs; else some are held out.")
    ] = None,
    time: Annotated[
        str | None,
        Option(metavar="10m", help="Bounds the whole command: 90s, 10m, 2h."),
    ] = None,
    epochs: Annotated[int | None, Option(help="Passes over the corpus.")] = None,
    steps: Annotated[int | None, Option(help="Batches to learn from.")] = None,
    base: Annotated[
        str | None, Option("--from", metavar="MODEL", help="A model to fine-tune.")
    ] = None,
    encoder: Annotated[
        str | None,
        Option(metavar="NAME", help="A pretrained encoder: multilingual, a hub name or a folder."),
    ] = None,
    also: Annotated[
        list[str] | None,
        Option(metavar="CORPUS[=SHARE]", help="Pairs to mix in; they are never held out."),
    ] = None,
    save_every: Annotated[
        int | None, Option(metavar="STEPS", help="Steps between checkpoints; else five minutes.")
    ] = None,
    preset: Annotated[str, Option(metavar="NAME", help="auto, portable or classic.")] = "auto",
    config: Annotated[
        str | None,
        Option(metavar="FILE.toml", help="A file of settings."),
    ] = None,
    settings: Annotated[
        list[str] | None,
        Option(
            "--set",
            metavar="KEY=VALUE",
            help="One setting, like width=256.",
        ),
    ] = None,
    seed: Annotated[
        int | None, Option(help="For the weights, the order and dropout; else 32.")
    ] = None,
    device: options.Device = "auto",
    ko: options.Ko = None,
    en: options.En = None,
    where: options.Where = None,
    no_clean: options.NoClean = False,
    encoding: options.Encoding = None,
) -> None:
    """Train a translator, or resume the run that is in the folder.

    The budget is one of --time, --epochs and --steps. Without any, a time is chosen and announced.
    """
    with Display() as display:
        result = hanyeong.train(
            corpus,
            output,
            direction=direction,
            valid=valid or (),
            test=test or (),
            time=time,
            epochs=epochs,
            steps=steps,
            preset=preset,
            base=base,
            encoder=encoder,
            also=also or (),
            save_every=save_every,
            config=config,
            settings={
                key: given[-1] for key, given in options.assignments("--set", settings).items()
            },
            seed=seed,
            device=device,
            ko=ko,
            en=en,
            where=options.assignments("--where", where),
            clean=not no_clean,
            encoding=encoding,
            progress=display,
        )
    if os.environ.get("RANK", "0") != "0":  # under torchrun, one process speaks for all
        return
    out = console()
    if result.test and result.test.pairs < FEWEST_TO_SCORE:
        out.print(f"No scores: they need {FEWEST_TO_SCORE} test pairs, not {result.test.pairs}.")
    else:
        out.print(f"Validation: chrF {result.valid_chrf:.1f}")
        for label, scores in [("Test before fine-tuning", result.before), ("Test", result.test)]:
            if scores:
                out.print(f"{label}: {scores}")
    if result.improved:
        display.console.print(f"Next: {command_line('translate', output)}")
    else:
        out.print(f"{output} has the starting model's weights: fine-tuning did not improve them.")
