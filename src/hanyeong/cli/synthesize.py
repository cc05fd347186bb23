"""hanyeong synthesize"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import hanyeong
from hanyeong.cli import options
from hanyeong.cli.display import Display


def synthesize(
    teacher: Annotated[
        str, Argument(metavar="TEACHER", help="A MODEL, or the URL of an OpenAI-compatible server.")
    ],
    text: Annotated[
        list[Path], Argument(metavar="TEXT", help="Files of plain text, in Korean or in English.")
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="The corpus, such as pairs.tsv.")
    ],
    teacher_model: Annotated[
        str | None, Option(metavar="NAME", help="The server's model, if it has several.")
    ] = None,
    glossary: options.Glossary = None,
    style: options.Style = None,
    encoding: options.Encoding = None,
) -> None:
    """Make a corpus from text in one language, with a teacher.

    Run it again to resume. A server's key is read from HANYEONG_TEACHER_KEY.
    """
    with Display() as display:
        hanyeong.synthesize(
            teacher,
            text,
            output,
            teacher_model=teacher_model,
            glossary=glossary,
            style=style,
            encoding=encoding,
            progress=display,
        )
