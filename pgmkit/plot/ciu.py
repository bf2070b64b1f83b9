"""Bars, pies and swarms of contextual importance (CI) and utility (CU)."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize

from pgmkit.plot.style import BLUE, GREY, INK, RED, SHADE, new_axes, plain

_UTILITY = LinearSegmentedColormap.from_list("utility", [RED, "#E4E0D5", BLUE])
_LEVEL = LinearSegmentedColormap.from_list("level", ["#F0C24B", "#2A9D8F", "#2B2D6E"])
_MOST_DOTS = 1000


def short(text: Any, longest: int = 42) -> str:
    """A label that shows as typed, cut if it is long."""
    text = str(text)
    return plain(text if len(text) <= longest else text[: longest - 1] + "…")


def _rows(names: Any, label: str, title: str, ax: Axes | None, pitch: float = 0.3) -> Axes:
    """Axes with a row for each name, the first at the top."""
    labels = [short(name) for name in names]
    size = (5.4 + 0.06 * max(map(len, labels)), 1.2 + pitch * max(len(labels), 3))
    axes = new_axes(ax, size)
    axes.set_yticks(range(len(labels)), labels)
    axes.tick_params(axis="y", length=0)
    axes.set(xlabel=label, ylim=(len(labels) - 0.4, -0.6))
    axes.set_title(plain(title), fontsize="medium")
    return axes


def _mark_utility(ax: Axes, rows: pd.DataFrame) -> None:
    for place, row in enumerate(rows.itertuples()):
        text = f" CU {row.cu:.2f}" if row.ci else " no effect"
        ax.text(row.ci, place, text, va="center", fontsize="small", color=INK)
    ax.set_xlim(0, 1.25 * (rows["ci"].max() or 1))


def _key(ax: Axes, colours: Any, label: str, ends: tuple[str, str], left: float = 1.03) -> None:
    scale = ScalarMappable(Normalize(0, 1), colours)
    bar = ax.figure.colorbar(scale, cax=ax.inset_axes((left, 0.1, 0.03, 0.8)))
    bar.set_ticks([0, 1], labels=ends, fontsize="small")
    bar.set_label(label, labelpad=-12, fontsize="small")
    bar.outline.set_visible(False)


def draw_overlap(rows: pd.DataFrame, title: str, *, ax: Axes | None = None) -> Axes:
    """A pale bar as long as CI, of which the share CU is solid."""
    ax = _rows(rows.index, "importance CI; the solid share is the utility CU", title, ax)
    ax.barh(range(len(rows)), rows["ci"], 0.7, color="#CFE3F1", edgecolor=BLUE, linewidth=0.6)
    ax.barh(range(len(rows)), rows["ci"] * rows["cu"], 0.7, color=BLUE)
    _mark_utility(ax, rows)
    return ax


def draw_bars(rows: pd.DataFrame, title: str, *, ax: Axes | None = None) -> Axes:
    """Bars as long as CI, coloured by CU."""
    ax = _rows(rows.index, "importance CI", title, ax)
    colours = _UTILITY(rows["cu"].to_numpy())
    ax.barh(range(len(rows)), rows["ci"], 0.7, color=colours, edgecolor=GREY, linewidth=0.6)
    _mark_utility(ax, rows)
    _key(ax, _UTILITY, "utility CU", ("bad", "good"))
    return ax


def draw_signed(values: pd.Series, label: str, title: str, *, ax: Axes | None = None) -> Axes:
    """Bars to the right for what helps, and to the left for what hurts."""
    ax = _rows(values.index, label, title, ax)
    ax.barh(range(len(values)), values, 0.7, color=np.where(values < 0, RED, BLUE).tolist())
    ax.axvline(0, color=INK, linewidth=0.8)
    reach = 1.1 * (values.abs().max() or 1)
    ax.set_xlim(-reach, reach)
    return ax


def draw_pie(rows: pd.DataFrame, title: str, *, ax: Axes | None = None) -> Axes:
    """Slices in proportion to CI, coloured by CU. A thin one has no room for a name."""
    rows = rows[rows["ci"] > 0]
    if rows.empty:
        raise ValueError("No feature changes this output, so there is no pie to draw.")
    axes: Axes = new_axes(ax, (7.8, max(3.4, 0.9 + 0.22 * len(rows))))
    shares = rows["ci"] / rows["ci"].sum()
    wedges = axes.pie(
        shares,
        labels=[str(n) if share > 0.02 else "" for n, share in enumerate(shares, 1)],
        colors=[tuple(colour) for colour in _UTILITY(rows["cu"].to_numpy())],
        startangle=90,
        counterclock=False,
        wedgeprops={"edgecolor": "white"},
    )[0]
    names = [
        f"{n}. {short(row.Index)}: CI {row.ci:.2f}, CU {row.cu:.2f}"
        for n, row in enumerate(rows.itertuples(), 1)
    ]
    axes.legend(
        wedges, names, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize="small"
    )
    axes.set_anchor("W")
    axes.set_title(plain(title), fontsize="medium")
    return axes


def draw_beeswarm(
    table: pd.DataFrame, what: str, top: int, title: str, *, ax: Axes | None = None
) -> Axes:
    """A row of dots for each feature, coloured by the rank of its value where that is a number."""
    groups = dict(list(table.groupby("feature", sort=False)))
    size = "influence" if what == "influence" else "ci"
    names = sorted(groups, key=lambda name: -groups[name][size].abs().mean())[:top]
    label = {"ci": "importance CI", "cu": "utility CU", "influence": "influence"}[what]
    ax = _rows(names, label, title, ax, pitch=0.42)
    width, coloured = (np.ptp(table[what]) or 1) / 60, False
    for place, name in enumerate(names):
        rows = groups[name].iloc[:: -(-len(groups[name]) // _MOST_DOTS)]
        turn = rows.groupby((rows[what] // width).to_numpy()).cumcount().to_numpy()
        offset = (turn + 1) // 2 * np.where(turn % 2, 1, -1)
        offset = offset * min(0.09, 0.4 / max(offset.max(), 1))
        colours: Any = GREY
        if all(isinstance(value, Real) for value in rows["value"]):
            rank = rows["value"].astype(float).rank(method="dense").to_numpy() - 1
            colours, coloured = _LEVEL(rank / (rank.max() or 1)), True
        ax.scatter(rows[what], place + offset, s=11, color=colours, linewidths=0)
    if what == "influence":
        ax.axvline(0, color=SHADE, linewidth=0.8, zorder=0)
    if coloured:
        _key(ax, _LEVEL, "the feature's value", ("low", "high"))
    return ax
