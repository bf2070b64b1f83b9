"""Step 3: run a method, again whenever a setting moves."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from pgmkit._html import tag
from pgmkit._messages import collecting_warnings, counted, warn
from pgmkit._progress import Report
from pgmkit.discovery.knowledge import only_sources
from pgmkit.discovery.methods import METHODS
from pgmkit.widgets.controls import menu, slider, steps, switch
from pgmkit.widgets.panel import Panel
from pgmkit.widgets.workbench.recipe import Call, Run, Table, Written

# A looser test than these allow can take many minutes on a thousand genes.
_ALPHAS = [(f"{alpha:g}", alpha) for alpha in (1e-6, 1e-5, 1e-4, 0.001, 0.005, 0.01, 0.02, 0.05)]
_LOOSEST_THRESHOLD = 0.5

# For each method: its arguments, by the control that sets them.
_COLIDE = {"penalty": "penalty", "weight": "threshold"}
_ARGUMENTS = {
    "bayesian-pc": {"threshold": "threshold", "U": "U", "max_given": "max_given"},
    "pc": {"alpha": "alpha", "max_given": "max_given", "categories": "test"},
    "score": {},
    "colide-ev": _COLIDE,
    "colide-nv": _COLIDE,
    "lcd": {"alpha": "alpha_dependence", "column": "context"},
    "knockout-lcd": {"alpha": "alpha_dependence", "column": "intervention"},
}


class Learning(Panel):
    """A new request cancels the running one. The last finished run stays in use until then."""

    def __init__(self, on_run: Callable[[Run], None]) -> None:
        self._on_run = on_run
        self._table: Table | None = None
        self._fit: tuple[Any, Run] | None = None
        controls = {
            "method": menu("Method", [(method.title, name) for name, method in METHODS.items()]),
            "threshold": slider("Threshold", 0.9, _LOOSEST_THRESHOLD, 0.99, 0.01),
            "alpha": steps("α", 0.01, _ALPHAS),
            "U": menu("Prior's scale U", [1.0, 0.1, 0.01, 0.001]),
            "max_given": menu("Condition on at most", [("any number", None), *_pairs(range(6))]),
            "categories": switch("The values are categories (G² test)"),
            "penalty": steps("Penalty λ", 0.05, [0.01, 0.02, 0.05, 0.1, 0.2, 0.5]),
            "weight": slider("Least weight", 0.3, 0.05, 1, 0.05),
            "column": menu("Column of contexts or targets", []),
        }
        super().__init__(self._learn, controls, background=True)
        controls["method"].observe(self._reveal, "value")
        self._reveal()

    def use(self, table: Table) -> None:
        self._table, column, self._paused = table, self.values["column"], True
        self.controls["column"].options = _pairs(table.labels)
        self._put(column=column if column in table.labels else next(iter(table.labels), None))
        self.refresh()

    def _reveal(self, _change: Any = None) -> None:
        wanted = {"method", *_ARGUMENTS[self.values["method"]]}
        for name, control in self.controls.items():
            control.layout.display = None if name in wanted else "none"

    def _learn(self, **settings: Any) -> Any:
        try:
            return self._run(**settings)
        except ValueError as error:
            kept = f" The steps below still show {headline(self._fit[1])}" if self._fit else ""
            raise ValueError(f"{error}{kept}") from None

    def _run(self, method: str, progress: Report, **settings: Any) -> Any:
        if (source := self._table) is None:
            return None
        start = time.perf_counter()
        with collecting_warnings() as notes:
            table, call = plan(source, method, settings)
            fit = (source, method, settings["penalty"])
            if "weight" in _ARGUMENTS[method] and self._fit and self._fit[0] == fit:
                result = self._fit[1].result.with_threshold(settings["weight"])  # type: ignore[attr-defined]
                notes += self._fit[1].notes
            else:
                result = call(table.data, progress=progress)
        seconds = time.perf_counter() - start
        progress("Drawing", 1.0)  # A request that came meanwhile ends this one here.
        run = Run(table, method, call, result, tuple(dict.fromkeys(notes)))
        self._fit = (fit, run)
        self._on_run(run)
        for note in run.notes:
            warn(note)
        reading = tag("p", METHODS[method].reading, class_="faint")
        return tag("p", tag("b", headline(run)), f" It took {seconds:.2f} s."), reading


def plan(table: Table, method: str, settings: dict[str, Any]) -> tuple[Table, Call]:
    """The table without the labels that the method does not use, and the call."""
    given = {argument: settings.get(name) for name, argument in _ARGUMENTS[method].items()}
    options = {**METHODS[method].fixed, **{k: v for k, v in given.items() if v is not None}}
    unused, context = list(table.labels), []
    if options.pop("test", False):
        options["test"] = "g_squared"
        unused = [name for name in unused if table.data[name].dtype.kind in "fiu"]
    elif table.data.shape[1] - len(unused) < 2:
        raise ValueError(
            "Fewer than two columns hold measurements. For a table of categories, choose PC and "
            "tick 'The values are categories'."
        )
    if "column" in _ARGUMENTS[method]:
        if settings.get("column") not in unused:
            raise ValueError(
                "LCD needs a column that gives each sample's context or knocked-out gene. If that "
                "column holds numbers, name it under 'Not measurements' in step 2."
            )
        context = [settings["column"]]
        unused.remove(settings["column"])
    if method in ("score", "knockout-lcd"):
        options["seed"] = 0
    if unused:
        table = table.then(pd.DataFrame.drop, columns=unused)
    table = replace(table, labels=tuple(context))
    if table.regulators:
        names = [name for name in table.regulators if name in table.data]
        measured = without_labels(table)
        code = f"pk.only_sources({names!r}, {measured.code})"
        options["forbidden"] = Written(only_sources(names, measured.value), code)
    return table, Call(METHODS[method].function, options | dict(table.options))


def without_labels(table: Table) -> Written:
    """The measurements alone, written so that the script's `data` stays as it is."""
    if not table.labels:
        return Written(table.data, "data")
    call = Call(pd.DataFrame.drop, {"columns": list(table.labels)})
    return Written(call(table.data), call.code("data"))


def headline(run: Run) -> str:
    nodes, edges = len(run.result.graph.nodes), len(run.result.edges)
    main = [name for name in ("alpha", "alpha_dependence", "threshold") if name in run.call.options]
    setting = "".join(f", {name.partition('_')[0]} {run.call.options[name]:g}," for name in main)
    size = f"{counted(edges, 'edge')} among {counted(nodes, 'variable')}"
    return f"{METHODS[run.method].title}{setting} on {run.table.name}: {size}."


def _pairs(values: Any) -> list[tuple[str, Any]]:
    return [(str(value), value) for value in values]
