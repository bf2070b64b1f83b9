"""A model's output against one feature or two, from which CI and CU can be read."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from pgmkit.plot.ciu import short
from pgmkit.plot.style import BLUE, GREY, INK, ORANGE, PALE, RED, new_axes, new_figure, plain


def _places(index: pd.Index, own: Any) -> tuple[np.ndarray, float, list[str] | None]:
    """Where the values and the instance's own go on an axis, and the names of categories."""
    if not isinstance(index, pd.CategoricalIndex):
        return index.to_numpy(dtype=float), float(own), None
    return np.arange(len(index)), list(index).index(own), [short(level, 18) for level in index]


def draw_curve(
    curve: pd.Series,
    row: pd.Series,
    *,
    neutral: float,
    less_is_better: bool,
    title: str,
    ax: Axes | None = None,
) -> Axes:
    """The curve, with its range as a band, and beside it the bar of an overlap plot, upright."""
    x, own, names = _places(curve.index, row["value"])
    crowded = names is not None and sum(map(len, names)) > 45
    axes: Axes = new_axes(ax, (7, 4.4 if crowded else 3.6))
    low, high, y = row["ymin"], row["ymax"], row["y"]
    axes.axhspan(low, high, color=PALE, zorder=0)
    if names is not None:
        axes.plot(x, curve.to_numpy(), "s", color=BLUE)
        slant: dict[str, Any] = {"rotation": 35, "ha": "right"} if crowded else {}
        slant = {"rotation": 90} if len(names) > 12 else slant
        axes.set_xticks(x, names, fontsize="small", **slant)
    elif row["method"] == "thresholds":
        axes.plot(x, curve.to_numpy(), color=BLUE, drawstyle="steps-pre")
    else:
        few = row["method"] == "exhaustive" and len(x) <= 25
        axes.plot(x, curve.to_numpy(), color=BLUE, marker="s" if few else "", markersize=4)
    axes.plot(own, y, "o", color=RED, markersize=8, markeredgecolor="white", zorder=5)
    axes.axhline(y, color=RED, linewidth=0.8, linestyle=":")
    axes.set(xlabel=plain(curve.index.name), ylabel="output")
    axes.set_title(plain(title), fontsize="medium")
    axes.margins(y=0.14)

    # The margin on the right holds the marks, so that they never cover the curve.
    left, right = axes.get_xlim()
    ticks = [tick for tick in axes.get_xticks() if left <= tick <= right]
    if names is None:
        axes.set_xticks(ticks)
    axes.set_xlim(left, right + 0.3 * (right - left))
    axes.spines["bottom"].set_bounds(left, right)
    beside = axes.get_yaxis_transform()
    worst = high if less_is_better else low
    bar: dict[str, Any] = {"transform": beside, "edgecolor": BLUE, "linewidth": 0.6, "zorder": 3}
    axes.fill_betweenx([low, high], 0.79, 0.82, facecolor="#CFE3F1", **bar)
    axes.fill_betweenx([worst, y], 0.79, 0.82, facecolor=BLUE, **bar)
    words: dict[str, Any] = {"xycoords": beside, "textcoords": "offset points", "color": INK}
    words["fontsize"] = "small"
    for name, end, shift, side in (("ymax", high, 3, "bottom"), ("ymin", low, -3, "top")):
        number = f"{end:,.0f}" if 1e3 <= abs(end) < 1e9 else f"{end:.3g}"
        axes.annotate(f"{name} {number}", (0.79, end), (0, shift), va=side, **words)
    if high > low:
        middle = low + neutral * (high - low)
        axes.axhline(middle, xmax=0.79, color=ORANGE, linewidth=0.9, linestyle="--", zorder=1)
        axes.annotate("baseline", (0.78, middle), (0, 2), ha="right", **words)
        summary = f"whole bar:\nCI = {row['ci']:.2f}\n\nsolid share:\nCU = {row['cu']:.2f}"
        backing = {"facecolor": PALE, "edgecolor": "none", "pad": 1}
        axes.annotate(
            summary, (0.835, (low + high) / 2), (0, 0), va="center", bbox=backing, **words
        )
    return axes


def draw_surface(
    surface: pd.DataFrame, own: list[Any], row: pd.Series, *, title: str, ax: Any = None
) -> Axes:
    """The output over two features, with a pin at the instance. `ax` must be three-dimensional."""
    if ax is None:
        ax = new_figure((6.4, 5)).add_subplot(projection="3d")
    elif ax.name != "3d":
        raise ValueError("A surface needs axes made with projection='3d'.")
    x, own_x, x_names = _places(surface.index, own[0])
    y, own_y, y_names = _places(surface.columns, own[1])
    z = surface.to_numpy()
    colours = LinearSegmentedColormap.from_list("height", [PALE, BLUE])
    ax.computed_zorder = False  # the pin stays visible behind a ridge
    mesh = np.meshgrid(x, y, indexing="ij")
    ax.plot_surface(*mesh, z, cmap=colours, edgecolor=GREY, linewidth=0.2, alpha=0.95)
    ax.plot([own_x] * 2, [own_y] * 2, [np.nanmin(z), row["y"]], ":", color=RED, zorder=4)
    ax.plot([own_x], [own_y], [row["y"]], "o", color=RED, markeredgecolor="white", zorder=5)
    for axis, places, names in ((ax.xaxis, x, x_names), (ax.yaxis, y, y_names)):
        axis.labelpad = 9
        if names is not None:
            axis.set_ticks(
                places, names, fontsize="x-small", ha="right" if axis is ax.xaxis else "left"
            )
            axis.set_tick_params(pad=-4)
    ax.set(xlabel=plain(surface.index.name), ylabel=plain(surface.columns.name), zlabel="output")
    ax.set_box_aspect(None, zoom=0.9)
    figures = f"CI = {row['ci']:.2f}, CU = {row['cu']:.2f}"
    ax.set_title(plain(f"{title}\n{row['feature']}: {figures}"), fontsize="medium")
    return ax
