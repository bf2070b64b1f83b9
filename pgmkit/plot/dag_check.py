"""The p-values of a DAG tested against data."""

from textwrap import shorten

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from pgmkit._messages import check_count
from pgmkit.plot.style import BLUE, GREY, RED, SHADE, new_axes, plain

_FLOOR = 1e-12


def draw_dag_check(
    table: pd.DataFrame, alpha: float, *, ax: Axes | None = None, limit: int = 20
) -> Axes:
    """One row for each independence in the table of ``check_dag``, the smallest p-value on top."""
    check_count("limit", limit)
    top = table.head(limit)
    ax = new_axes(ax, (6.5, 1.7 + 0.26 * len(top)))
    floor = min(_FLOOR, alpha / 100)
    p, rows = np.maximum(top.p_adjusted.to_numpy(float), floor), np.arange(len(top))
    rejected = top.rejected.to_numpy(bool)
    ax.hlines(rows, p, 1, color=SHADE, zorder=1)
    for chosen, marker, colour, label in (
        (~rejected, "o", BLUE, "not rejected"),
        (rejected & (p > floor), "X", RED, "rejected"),
        (p == floor, "<", RED, "rejected, off the scale"),
    ):
        if chosen.any():
            ax.scatter(p[chosen], rows[chosen], marker=marker, color=colour, label=label, zorder=3)
    ax.axvline(alpha, color=GREY, linestyle="--", label=f"α = {alpha:g}")

    ax.set_yticks(rows, [plain(shorten(t, 48, placeholder=" …")) for t in top.independence])
    ax.set(
        xscale="log", xlim=(min(p.min(initial=1), alpha / 10) / 2, 2), xlabel="Corrected p-value"
    )
    ax.set_ylim(max(len(top), 1) - 0.5, -0.5)
    cut = f"; the {len(top)} smallest p-values" if len(top) < len(table) else ""
    ax.set_title(f"{table.rejected.sum():,} of {len(table):,} rejected{cut}", loc="left", pad=24)
    ax.legend(
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=4,
        frameon=False,
        fontsize="small",
        borderaxespad=0,
        columnspacing=1,
        handletextpad=0.3,
    )
    return ax
