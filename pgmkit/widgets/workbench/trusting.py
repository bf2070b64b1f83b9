"""Step 5: how far the network holds up, against resamples, other methods and a reference."""

from collections.abc import Callable
from typing import Any

import ipywidgets as ipw
import pandas as pd

from pgmkit._html import Html, table, tag
from pgmkit._messages import counted
from pgmkit._progress import Report
from pgmkit.discovery.bootstrap import bootstrap
from pgmkit.discovery.methods import METHODS
from pgmkit.graphs.edge_list import read_edges
from pgmkit.metrics import compare
from pgmkit.widgets.controls import menu
from pgmkit.widgets.panel import Panel, as_html
from pgmkit.widgets.workbench.learning import plan, without_labels
from pgmkit.widgets.workbench.recipe import Call, Extra, Run
from pgmkit.widgets.workbench.transfer import File, Upload

_OTHERS = [(method.title, name) for name, method in METHODS.items() if "lcd" not in name]


class Trusting(ipw.VBox):
    """Each answer belongs to one run, and goes when the network changes."""

    def __init__(self, on_extra: Callable[[], None]) -> None:
        self._on_extra = on_extra
        self._run: Run | None = None
        self._file: File | None = None
        resampling = {
            "resamples": menu("Resamples", [20, 50, 100, 200, 500], 50),
            "groups": menu("Draw", [("single samples", None)]),
        }
        self.bootstrap = Panel(self._bootstrap, resampling, button="Bootstrap")
        self.versus = Panel(self._versus, {"other": menu("With", _OTHERS, "pc")}, button="Compare")
        upload = {"upload": Upload("Upload a reference network", self.add_reference)}
        self.reference = Panel(self._reference, upload)
        super().__init__([self.bootstrap, self.versus, self.reference], layout={"grid_gap": "6px"})

    def use(self, run: Run) -> None:
        self._run = run
        groups, chosen = self.bootstrap.controls["groups"], self.bootstrap.values["groups"]
        whole = [(f"whole groups of {name}", name) for name in run.table.groupings]
        groups.options = [("single samples", None), *whole]
        groups.index = (
            [None, *run.table.groupings].index(chosen) if chosen in run.table.groupings else 0
        )
        for panel, invitation in (
            (self.bootstrap, "Would the same edges come back with other samples?"),
            (self.versus, "Does another method, at its usual settings, find the same edges?"),
        ):
            panel._worker.cancel()  # type: ignore[union-attr]
            panel._show(lambda text=invitation: tag("p", text, class_="faint"))  # type: ignore[misc]
        self.reference.refresh()

    def add_reference(self, file: File) -> None:
        """Compare with this file. If it cannot be read, the one before it stays in use."""
        before, self._file = self._file, file
        self.reference.refresh()
        if self.reference.error:
            self._file = before

    def _current(self) -> Run:
        if self._run is None:
            raise ValueError("There is no network yet. See the message in the steps above.")
        return self._run

    def _keep(self, run: Run, key: str, extra: Extra) -> Html:
        run.extras[key] = extra
        self._on_extra()
        return Html(extra.html)

    def _bootstrap(self, resamples: int, groups: Any, progress: Report) -> Html:
        run = self._current()
        options = {"resamples": resamples, **run.call.options, "seed": 0}
        call = Call(
            bootstrap, options | ({"groups": run.table.groupings[groups]} if groups else {})
        )
        shares = call(run.call.function, run.table.data, progress=progress).frequencies
        progress("Counting", 1.0)
        ours = shares.loc[shares["in_full"], "frequency"]
        text = (
            f"Of the network's {counted(len(ours), 'edge')}, {(ours >= 0.5).sum():,} came back in "
            f"at least half of {resamples} resamples, and {(ours >= 0.9).sum():,} in nine of ten. "
            "'forward' and 'backward' say how often the arrow pointed each way. A stable edge "
            "can still be false: a hidden common cause gives the same edge every time."
        )
        code = call.code(f"pk.{run.call.function.__name__}", "data")
        lines = (f"stable = {code}", "print(stable.frequencies)")
        extra = Extra("Bootstrap", _answer(text, shares), lines, {"bootstrap.csv": shares})
        return self._keep(run, "bootstrap", extra)

    def _versus(self, other: str, progress: Report) -> Html:
        run = self._current()
        if run.call.options.get("test") == "g_squared":
            raise ValueError("This network is of categories, and the others need measurements.")
        data = without_labels(run.table)
        _, call = plan(run.table, other, {})
        result = call(data.value, progress=progress)
        progress("Comparing", 1.0)
        lines = (f"other = {call.code(data.code)}",)
        return self._keep(
            run, other, _comparison(run, result.graph, other, METHODS[other].title, lines)
        )

    def _reference(self) -> Any:
        if self._file is None:
            return tag(
                "p", "A reference is a table of edges: a source and a target a row.", class_="faint"
            )
        run = self._current()
        run.table.reading(self._file)
        graph = read_edges(self._file.open(), list(run.result.graph.nodes))
        line = f"other = pk.read_edges({self._file.name!r}, result.graph.nodes)"
        extra = _comparison(run, graph, "reference", self._file.name, (line,), (self._file,))
        return self._keep(run, "reference", extra)


def _comparison(
    run: Run, graph: Any, key: str, name: str, lines: tuple[str, ...], files: tuple[File, ...] = ()
) -> Extra:
    found = compare(run.result, graph, cpdag=False)
    words = {"right": "both, alike", "reversed": "both, opposite arrows"}
    words |= {"misoriented": "both, one without a clear arrow", "extra": "this network only"}
    words["missing"] = f"{name} only"
    edges = found.edges.assign(found_in=lambda table: table.pop("status").map(words))
    shared = found.right + found.reversed + found.misoriented
    nodes = len(run.result.graph.nodes)
    chance = (shared + found.extra) * (shared + found.missing) / (nodes * (nodes - 1) / 2)
    text = (
        f"{shared:,} of this network's {counted(shared + found.extra, 'edge')} are also in {name}, "
        f"where chance would give about {chance:,.1f}. Of those, {found.right:,} are drawn alike "
        f"and {found.reversed:,} point the other way. {name} has {found.missing:,} more."
    )
    lines = (*lines, "print(pk.compare(result, other, cpdag=False))")
    return Extra(
        f"Against {name}", _answer(text, edges), lines, {f"versus-{key}.csv": edges}, files
    )


def _answer(text: str, rows: pd.DataFrame) -> Html:
    return as_html((text, tag("div", table(rows, 200), class_="scroll", tabindex=0)))
