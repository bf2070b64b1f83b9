"""One look for every figure. The colours are Okabe and Ito's, which colour-blind readers can tell
apart; no figure relies on them alone."""

import io
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, YELLOW = "#CC79A7", "#56B4E9", "#F0E442"
INK, GREY, SHADE, PALE = "#22272E", "#7A828C", "#C9CFD6", "#EEF5FB"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, INK, GREY)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
DASHES = ("-", "--", "-.", ":")

_detached = ContextVar("detached", default=False)


def plain(text: Any) -> str:
    """Text that matplotlib shows as typed, where it would read $...$ as mathematics."""
    return str(text).replace("$", r"\$")


def new_figure(size: tuple[float, float]) -> Figure:
    """A pyplot figure, which a notebook shows by itself; inside `rendered`, a plain one."""
    if _detached.get():
        return Figure(figsize=size, layout="constrained")
    import matplotlib.pyplot as plt

    return plt.figure(figsize=size, layout="constrained")


def new_axes(ax: Axes | None = None, size: tuple[float, float] = (6, 3.6), **options: Any) -> Any:
    """The given axes, or those of a new pyplot figure; without the top and right lines."""
    if ax is None:
        ax = new_figure(size).add_subplot(**options)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def figure_bytes(figure: Figure, kind: str = "png", dpi: float = 150) -> bytes:
    """A figure as the bytes of a PNG or SVG file."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=dpi, facecolor="white")
    return buffer.getvalue()


def rendered(draw: Callable[[], Any], kind: str = "png", dpi: float = 150) -> bytes:
    """The picture of a plot function's axes. It avoids pyplot, so it works on any thread."""
    token = _detached.set(True)
    try:
        drawn = draw()
    finally:
        _detached.reset(token)
    return figure_bytes(getattr(drawn, "flat", [drawn])[0].figure, kind, dpi)
