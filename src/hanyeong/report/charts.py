"""Where a chart's lines, bars and ticks go, in the pixels of an SVG. The template draws them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

WIDTH, HEIGHT = 480, 230
LEFT, RIGHT, TOP, BOTTOM = 56, WIDTH - 22, 10, HEIGHT - 40

Point = tuple[float, float]


@dataclass(frozen=True)
class Chart:
    x_ticks: list[tuple[float, str]]  # each one's place and label
    y_ticks: list[tuple[float, str]]
    series: dict[str, list[Point]]


def chart(series: Mapping[str, Sequence[Point]]) -> Chart | None:
    """Both axes start at 0. None if there is nothing to draw."""
    finite = {name: [p for p in points if math.isfinite(p[1])] for name, points in series.items()}
    if not (everything := [point for points in finite.values() for point in points]):
        return None
    xs = ticks(max(x for x, _ in everything), least_step=1)
    ys = ticks(max(y for _, y in everything))

    def place(x: float, y: float) -> Point:
        across, up = x / xs[-1], y / ys[-1]
        return round(LEFT + across * (RIGHT - LEFT), 1), round(BOTTOM - up * (BOTTOM - TOP), 1)

    return Chart(
        [(place(x, 0)[0], _label(x)) for x in xs],
        [(place(0, y)[1], _label(y)) for y in ys],
        {name: [place(*point) for point in points] for name, points in finite.items()},
    )


def ticks(most: float, *, least_step: float = 0) -> list[float]:
    """Round numbers, from 0 to the first that reaches `most`."""
    most = most if most > 0 else 1
    unit = 10.0 ** math.floor(math.log10(most / 6))
    step = max(least_step, next(n * unit for n in (1, 2, 5, 10, 20) if 6 * n * unit >= most))
    return [n * step for n in range(max(1, math.ceil(most / step - 1e-9)) + 1)]


def histogram(counts: Sequence[int], *, bars: int = 40) -> list[Point]:
    """The outline of a histogram, given how many there are of 0, 1, 2 and so on."""
    width = math.ceil(len(counts) / bars)
    outline: list[Point] = []
    for start in range(0, len(counts), width):
        height, end = sum(counts[start : start + width]), start + width
        outline += [(start, 0), (start, height), (end, height), (end, 0)]
    return outline


def _label(value: float) -> str:
    return f"{value / 1e6:g}M" if value >= 1e6 else f"{value:,g}"
