"""Which models each export format can express. Needs no torch."""

from hanyeong.config import Architecture

FORMATS = ("ctranslate2", "transformers")


def refusals(shape: Architecture) -> dict[str, list[str]]:
    """For each format, the settings that are in its way, as KEY=VALUE: none if it is allowed."""
    in_the_way = {
        "positions=rotary": shape.positions == "rotary",
        "activation=swiglu": shape.activation == "swiglu",
        "--encoder": shape.pretrained is not None,
    }
    return {"ctranslate2": [], "transformers": [name for name, on in in_the_way.items() if on]}
