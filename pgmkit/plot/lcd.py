"""The picture behind LCD's verdict on one pair."""

import textwrap
from collections.abc import Hashable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from pgmkit.plot.style import BLUE, GREY, INK, MARKERS, PALE, PALETTE, RED, new_axes, plain

Points = tuple[np.ndarray, np.ndarray, np.ndarray, Sequence[Hashable]]

_SMALLEST_P = 1e-12
_MOST_POINTS = 1500
_MOST_IN_LEGEND = 10


def draw_verdict(
    table: pd.DataFrame,
    levels: Sequence[float],
    reason: str,
    names: Mapping[str, Hashable],
    points: Points | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """The six p-values, each against the range where its relation holds; and y against x.

    `points` holds x, y, each row's context as a number, and the contexts' labels.
    """
    ax = new_axes(ax, (10, 4) if points else (6, 4))
    ax.set_axis_off()
    ax.set_title(plain(textwrap.fill(reason, 100 if points else 65)), fontsize=10.5)
    if points:
        _draw_points(new_axes(ax.inset_axes((0, 0, 0.44, 1))), points, names)
    panel = ax.inset_axes((0.5, 0, 0.5, 1) if points else (0, 0, 1, 1))
    _draw_p_values(new_axes(panel), table, levels)
    return ax


def _draw_points(ax: Axes, points: Points, names: Mapping[str, Hashable]) -> None:
    x, y, context, labels = points
    shown = np.arange(len(x)) % -(-len(x) // _MOST_POINTS) == 0
    handles = []
    for k, colour, marker in zip(range(len(labels)), cycle(PALETTE[:7]), cycle(MARKERS)):
        rows = shown & (context == k)
        handles.append(ax.scatter(x[rows], y[rows], 12, colour, marker=marker, alpha=0.55, lw=0))
    ends = np.array([x.min(), x.max()])
    line = np.polynomial.Polynomial.fit(x, y, 1)
    fit = ax.plot(ends, line(ends), color=INK, lw=1.2)
    ax.set(xlabel=plain(names["X"]), ylabel=plain(names["Y"]))
    if len(labels) <= _MOST_IN_LEGEND:
        words = [*map(plain, labels), "pooled fit"]
        title = plain(names["C"])
        ax.legend(
            [*handles, *fit], words, title=title, fontsize=8, title_fontsize=8, markerscale=1.6
        )


def _draw_p_values(ax: Axes, table: pd.DataFrame, levels: Sequence[float]) -> None:
    least = min(_SMALLEST_P, min(levels) / 100)
    for (number, row), level in zip(table.iterrows(), levels, strict=True):
        span = (level, 1) if number == 1 else (least, level)
        ax.plot([least, 1], [number] * 2, color=PALE, lw=2, zorder=0)
        ax.plot(span, [number] * 2, color=BLUE, alpha=0.22, lw=9, solid_capstyle="butt")
        colour = (BLUE if row["holds"] else RED) if row["required"] else GREY
        marker = "o" if row["holds"] else "X"
        ax.plot(max(row["p_value"], least), number, marker, color=colour, ms=8, clip_on=False)
        p = f"p = {row['p_value']:.2g}" if row["p_value"] >= least else f"p < {least:.0e}"
        p = p if row["p_value"] else "p ≈ 0"
        verdict = ("holds" if row["holds"] else "fails") + ("" if row["required"] else ", unused")
        statement = plain(str(row["relation"]).replace("⊥", "independent of"))
        text: dict[str, Any] = {"transform": ax.get_yaxis_transform(), "fontsize": 8.5}
        ax.text(0, number - 0.22, f"{number}. {statement}", color=INK, **text)
        ax.text(1, number - 0.22, f"{p}: {verdict}", color=colour, ha="right", **text)
    ax.set(xscale="log", xlim=(least, 1), ylim=(6.4, 0.4), yticks=[])
    ax.set_xlabel("p-value; a relation holds in its shaded range")
    ax.spines["left"].set_visible(False)
