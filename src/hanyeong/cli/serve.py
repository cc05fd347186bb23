"""hanyeong serve"""

from typing import Annotated

from typer import Argument, Option

from hanyeong.cli import options
from hanyeong.cli.display import Display
from hanyeong.translation.options import DecodeOptions


def serve(
    models: Annotated[
        list[str] | None,
        Argument(metavar="MODEL", help="A model, or one for each direction; else both ready ones."),
    ] = None,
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
    memory: options.Memory = None,
    glossary: options.Glossary = None,
    encoding: options.Encoding = None,
    beam: options.Beam = DecodeOptions.beam,
    batch_size: options.BatchSize = DecodeOptions.batch_size,
    engine: options.Engine = "auto",
    device: options.Device = "auto",
) -> None:
    """Serve a web page, and LibreTranslate's HTTP API."""
    from hanyeong import server

    with Display() as display:
        server.serve(
            *models or [],
            host=host,
            port=port,
            api_key=api_key,
            allow_origin=allow_origin or [],
            memory=memory or None,
            glossary=glossary,
            encoding=encoding,
            beam=beam,
            batch_size=batch_size,
            engine=engine,
            device=device,
            progress=display,
        )
