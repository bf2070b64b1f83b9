"""One look for every figure. The colours are Okabe and Ito's, which colour-blind readers can tell
apart; no figure relies on them alone."""

import io
from collections.abc import Callable
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, YELLOW = "#CC79A7", "#56B4E9", "#F0E442"
INK, GREY, SHADE, PALE = "#22272E", "#7A828C", "#C9CFD6", "#EEF5FB"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, INK, GREY)
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
DASHES = ("-", "--", "-.", ":")


def plain(text: Any) -> str:
    """Text that matplotlib shows as typed, where it would read $...$ as mathematics."""
    return str(text).replace("$", r"\$")


def new_axes(ax: Axes | None = None, size: tuple[float, float] = (6, 3.6), **options: Any) -> Any:
    """The given axes, or those of a new pyplot figure; without the top and right lines."""
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.figure(figsize=size, layout="constrained").add_subplot(**options)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def figure_bytes(figure: Figure, kind: str = "png", dpi: float = 150) -> bytes:
    """A figure as the bytes of a PNG or SVG file."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=dpi, facecolor="white")
    return buffer.getvalue()


def rendered(draw: Callable[[], Any], kind: str = "png", dpi: float = 150) -> bytes:
    """Call a function that returns axes or a figure, and return its picture, leaving none open."""
    import matplotlib.pyplot as plt

    before = set(plt.get_fignums())
    try:
        drawn = draw()
        return figure_bytes(getattr(drawn, "flat", [drawn])[0].figure, kind, dpi)
    finally:
        for number in set(plt.get_fignums()) - before:
            plt.close(number)
