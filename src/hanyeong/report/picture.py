"""An explanation as one PNG. It is drawn in inches, from the top down, so that cells are square
and labels fit, whatever the sentence's length and the model's shape."""

import io
import textwrap
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike

from hanyeong.report.explanation import Attention, Explanation
from hanyeong.report.fonts import drawable, use_hangul_font

INK, QUIET, BLUE, RED, TINT = "#1b2230", "#5d6779", "#2457d6", "#cf4a2e", "#eef2fc"
CELL, GAP = 0.2, 0.12  # inches: one token of a labelled map, and between small maps
DPI, MOST_PIXELS = 130, 30e6


def picture(explanation: Explanation) -> bytes:
    with matplotlib.rc_context({"font.size": 9, "text.parse_math": False, "text.usetex": False}):
        use_hangul_font()
        canvas = _Canvas()
        _draw(canvas, explanation)
        return canvas.png()


def _draw(canvas: "_Canvas", it: Explanation) -> None:
    source, target = it.source_pieces, it.target_pieces
    canvas.line(it.source, size=18, weight="bold")
    canvas.line(it.text, size=16, color=BLUE)
    for warning in it.warnings:
        canvas.line(warning.message, color=RED)
    canvas.heading("What the beam found, by log-probability adjusted for length")
    for found, chosen in it.beam:
        note, color = ("   (chosen)", INK) if chosen else ("", QUIET)
        canvas.line(f"{found.score:.3f}   {found.text}{note}", color=color)

    canvas.heading("Cross attention: where each output token looked in the source")
    canvas.attention(it.cross, target, source, it.probabilities)
    canvas.heading("Encoder attention: source to source")
    canvas.attention(it.encoder, source, source)
    canvas.heading("Decoder attention: output to earlier output")
    canvas.attention(it.decoder, target, it.decoder_pieces)

    canvas.heading("The four masks, with two tokens of padding: a row may look at its filled cells")
    for place, mask in enumerate(it.masks):
        x, cell = 2.5 * place, 2.2 / (max(len(source), len(target)) + 2)
        canvas.text(x, canvas.y, mask.name, color=QUIET)
        canvas.heatmap(x, canvas.y + 0.25, mask.allowed, cell, grid=True)


class _Canvas:
    """One pair of axes, whose unit is an inch and whose y grows downwards."""

    def __init__(self) -> None:
        self._figure = Figure(figsize=(1, 1), dpi=DPI)  # saving grows it to fit what is drawn
        FigureCanvasAgg(self._figure)
        self._axes = self._figure.add_axes((0, 0, 1, 1), xlim=(0, 1), ylim=(1, 0))
        self._axes.set_axis_off()
        self._colours = LinearSegmentedColormap.from_list("weight", [TINT, BLUE])
        self.y = 0.0  # of the next free line

    def text(self, x: float, y: float, text: str, **style: Any) -> float:
        """Draw `text`, and return its width."""
        style = {"color": INK, "va": "top"} | style
        drawn = self._axes.text(x, y, drawable(text), **style)
        return float(drawn.get_window_extent().width / DPI)

    def line(self, text: str, *, size: float = 10, **style: Any) -> None:
        wide = any(ord(char) > 0x2E80 for char in text)  # Hangul takes twice the room
        for line in textwrap.wrap(text, int((900 if wide else 1400) / size)):
            self.text(0, self.y, line, size=size, **style)
            self.y += 1.5 * size / 72

    def heading(self, text: str) -> None:
        self.y += 0.3
        self.line(text, size=12, weight="bold")
        self.y += 0.05

    def heatmap(self, x: float, y: float, rows: ArrayLike, cell: float, grid: bool = False) -> None:
        values = np.asarray(rows, dtype=float)
        height, width = values.shape
        xs, ys = x + cell * np.arange(width + 1), y + cell * np.arange(height + 1)
        lines: dict[str, Any] = {"edgecolors": "white", "linewidth": 3 * cell} if grid else {}
        self._axes.pcolormesh(
            xs, ys, values, cmap=self._colours, vmin=0, vmax=1, clip_on=False, **lines
        )

    def attention(
        self,
        weights: Attention,
        queries: Sequence[str],
        keys: Sequence[str],
        probabilities: Sequence[float] = (),
    ) -> None:
        """The last layer with its labels, and beside it every head of every layer."""
        self.text(0, self.y, "Last layer, mean of its heads", color=QUIET)
        top = self.y + 0.25
        middles = top + CELL * (np.arange(len(queries)) + 0.5)
        left = max(1.0, 0.1 + max(map(self._width, queries)))
        right, bottom = left + CELL * len(keys), top + CELL * len(queries)
        self.heatmap(left, top, np.mean(weights[-1], axis=0), CELL, grid=True)
        for y, query in zip(middles, queries, strict=True):
            self.text(left - 0.06, y, query, ha="right", va="center")
        for place, key in enumerate(keys):
            self.text(left + CELL * (place + 0.5), bottom + 0.06, key, rotation=90, ha="center")
        if probabilities:
            self.text(right + 0.15, self.y, "Probability", color=QUIET)
            colours = [RED if p < 0.5 else BLUE for p in probabilities]
            lengths = 0.6 * np.array(probabilities)
            self._axes.barh(middles, lengths, CELL / 2, right + 0.55, color=colours, clip_on=False)
            for y, p in zip(middles, probabilities, strict=True):
                self.text(right + 0.5, y, f"{p:.0%}", ha="right", va="center", color=QUIET)
            right += 1.1
        heads = self._heads(right + 1.0, top, weights)
        self.y = max(bottom + 0.06 + max(map(self._width, keys)), heads)

    def _heads(self, left: float, top: float, weights: Attention) -> float:
        """Draw a small map for each head, and return the y below them."""
        queries, keys = np.shape(weights[0][0])
        cell = max(1.1 / max(queries, keys), 0.55 / keys)
        across, down = cell * keys + GAP, cell * queries + GAP
        for head in range(len(weights[0])):
            self.text(left + head * across, top - 0.25, f"Head {head + 1}", color=QUIET)
        for layer, heads in enumerate(weights):
            y = top + layer * down
            self.text(left - 0.08, y, f"Layer {layer + 1}", ha="right", color=QUIET)
            for head, rows in enumerate(heads):
                self.heatmap(left + head * across, y, rows, cell)
        return float(top + len(weights) * down)

    def _width(self, text: str) -> float:
        width = self.text(0, 0, text)
        self._axes.texts[-1].remove()
        return width

    def png(self) -> bytes:
        # A mesh does not count towards a tight box, so the box comes from the data's limits too.
        data = self._axes.dataLim.transformed(self._axes.transData)
        pixels = Bbox.union([data, *(text.get_window_extent() for text in self._axes.texts)])
        box = pixels.transformed(self._figure.dpi_scale_trans.inverted()).padded(0.35)
        dpi = min(DPI, (MOST_PIXELS / (box.width * box.height)) ** 0.5)
        file = io.BytesIO()
        self._figure.savefig(file, format="png", dpi=dpi, bbox_inches=box, facecolor="white")
        return file.getvalue()
