"""Options that several commands share."""

from typing import Annotated

from typer import Argument, Option

from hanyeong.errors import SettingsError

Corpora = Annotated[
    list[str],
    Argument(metavar="CORPUS", help="Files, archives, folders, URLs or names like opus:ted2020."),
]
Ko = Annotated[str | None, Option(metavar="COLUMN", help="The Korean column: a name or number.")]
En = Annotated[str | None, Option(metavar="COLUMN", help="The English column.")]
Where = Annotated[
    list[str] | None, Option(metavar="COLUMN=VALUE", help="Keep only rows that match.")
]
NoClean = Annotated[bool, Option("--no-clean", help="Keep duplicate and doubtful pairs.")]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="Of text files, such as cp949; else it is detected.")
]

Model = Annotated[
    str, Argument(metavar="MODEL", help="ko-en, en-ko, a model folder, or a Marian model's name.")
]
Beam = Annotated[int, Option(help="Beam width; 1 is greedy search.")]
LengthPenalty = Annotated[
    float | None, Option(help="Higher favours longer translations; else the model's own.")
]
BatchSize = Annotated[int, Option(help="Sentences decoded at once.")]
Engine = Annotated[str, Option(help="auto, torch, ctranslate2, or one like ctranslate2:int8.")]
Glossary = Annotated[
    str | None, Option(metavar="FILE", help="Terms and their translations, as a corpus.")
]
Memory = Annotated[
    list[str] | None,
    Option(metavar="CORPUS", help="Approved translations, or a reviewed file. A later one wins."),
]
Style = Annotated[
    str | None, Option(metavar="LEVEL", help="Of Korean output: formal, polite, casual or plain.")
]
Device = Annotated[str, Option(help="auto, cpu, cuda, cuda:N or mps.")]
Json = Annotated[bool, Option("--json", help="Write JSON for programs to read.")]


def assignments(flag: str, items: list[str] | None) -> dict[str, list[str]]:
    """The values given for each name in a repeated `--flag NAME=VALUE`."""
    values: dict[str, list[str]] = {}
    for item in items or []:
        name, equals, value = item.partition("=")
        if not (equals and name.strip()):
            raise SettingsError(f"{flag} takes NAME=VALUE, and got {item!r}.")
        values.setdefault(name.strip(), []).append(value.strip())
    return values
