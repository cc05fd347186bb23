"""Rendering the templates. Whatever a user wrote is escaped, so it stays text."""

from functools import cache
from typing import Any

import jinja2

from hanyeong.budget import format_duration
from hanyeong.report.card import LANGUAGES


def render(template: str, **values: Any) -> bytes:
    # A file's name may hold lone surrogates, which UTF-8 cannot spell.
    return _environment().get_template(template).render(values).encode(errors="replace")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("hanyeong.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": format, "duration": format_duration}
    environment.globals["LANGUAGES"] = LANGUAGES
    return environment
