"""hanyeong serve"""

from functools import partial
from typing import Annotated

from typer import Argument, Option

from hanyeong.cli import options
from hanyeong.cli.display import Display
from hanyeong.config import DIRECTIONS
from hanyeong.translation.options import DecodeOptions
from hanyeong.translation.translator import Translator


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
    beam: options.Beam = DecodeOptions.beam,
    batch_size: options.BatchSize = DecodeOptions.batch_size,
    engine: options.Engine = "auto",
    device: options.Device = "auto",
) -> None:
    """Serve a web page, and LibreTranslate's HTTP API."""
    from hanyeong.server import run
    from hanyeong.server.service import Model, Service

    decoding = DecodeOptions(beam=beam, batch_size=batch_size)
    with Display() as display, run.listen(host, port) as listener:  # a taken port fails at once
        load = partial(Translator.load, engine=engine, device=device, progress=display)
        service = Service([Model(name, load(name)) for name in models or DIRECTIONS], decoding)
        run.serve(listener, service, api_key, allow_origin or [], display)
