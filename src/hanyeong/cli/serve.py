"""hanyeong serve"""

from typing import Annotated

from typer import Argument, Option

from hanyeong.cli import options
from hanyeong.cli.display import Display
from hanyeong.translation.translator import BATCH_SIZE, BEAM


def serve(
    models: Annotated[
        list[str], Argument(metavar="MODEL", help="A model, or one for each direction.")
    ],
    host: Annotated[str, Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 5000,
    api_key: Annotated[
        str | None,
        Option(metavar="KEY", envvar="HANYEONG_API_KEY", help="Refuse requests without this key."),
    ] = None,
    allow_origin: Annotated[
        list[str] | None,
        Option(metavar="ORIGIN", help="A site whose pages may call the server, or * for all."),
    ] = None,
    beam: options.Beam = BEAM,
    batch_size: options.BatchSize = BATCH_SIZE,
    engine: options.Engine = "auto",
    device: options.Device = "auto",
) -> None:
    """Serve a web page, and LibreTranslate's HTTP API."""
    from hanyeong.server import run

    with Display() as display:
        run.serve(
            models,
            host=host,
            port=port,
            api_key=api_key,
            origins=allow_origin or [],
            beam=beam,
            batch_size=batch_size,
            engine=engine,
            device=device,
            progress=display,
        )
