"""The lab as a widget. It shows one `VirtualLab`, whether that is changed by mouse or by code."""

from collections.abc import Callable, Hashable
from typing import Any

import ipywidgets as ipw
import numpy as np

from pgmkit._html import Html, table, tag
from pgmkit._messages import collecting_warnings, counted
from pgmkit.course.virtual_lab.lab import MOVED, VirtualLab
from pgmkit.course.virtual_lab.scoring import Report
from pgmkit.course.virtual_lab.strategies import METHODS
from pgmkit.graphs.sketch import Sketch
from pgmkit.plot.style import BLUE, GREY, RED
from pgmkit.widgets.controls import button, menu, row, switch
from pgmkit.widgets.graph_view import GraphView
from pgmkit.widgets.panel import Panel, canvas

_MODES = {
    "inspect": "Click a boxed gene to see what it moved, or an edge to see its scatter plot.",
    "knock out": "Click a gene to knock it out, for 10 credits.",
    "draw": "Click a gene and then its target to draw an arrow. Click an edge to remove it.",
}
_STYLES = {"right": "right", "missing": "missing", "undirected": "", "hidden": "faded"}
_LEGEND = (
    "Solid green is right, dashed orange is wrong, and dotted is missing. "
    "Dashed nodes were never measured."
)


class Bench(Panel):
    """Buy samples, draft a network with any method, correct it by hand, and submit it.

    ``lab`` is the `VirtualLab`, ``view`` the clickable graph, and `press` presses a button.
    """

    def __init__(self, lab: VirtualLab) -> None:
        self.lab = lab
        self.view = GraphView(on_node=self._on_gene, on_edge=self._on_edge)
        self._shown: Any = None  # What the picture was laid out for.
        self._focus: tuple[Hashable, ...] = ()  # A gene, or the two ends of an edge.
        self._start: Hashable | None = None  # Where an arrow that is being drawn starts.
        self._notes: list[Html] = []
        self._meter = ipw.HTML()
        mode = ipw.ToggleButtons(
            options=list(_MODES), description="A click will", style={"description_width": "initial"}
        )
        self._actions: dict[str, Callable[[], Any]] = {
            "Grow 10 wild types": lambda: lab.observe(min(10, lab.credits) or 10),
            "Draft": self._draft,
            "Clear": lambda: lab.propose([]),
            "Submit": self._submit,
            "Next organism": self._next,
        }
        self._buttons = {
            name: button(name, lambda name=name: self.press(name), primary=name == "Submit")  # type: ignore[misc]
            for name in self._actions
        }
        grow, draft, clear, submit, again = self._buttons.values()
        method, obey = menu("Method", list(METHODS)), switch("obey the knock-outs", True)
        super().__init__(
            self._answer_for, {"mode": mode, "method": method, "obey": obey}, views=[self.view]
        )
        style, _, *body = self.children
        rows = row(grow, mode), row(method, obey, draft, clear, submit, again)
        self.children = [style, self._meter, *rows, *body]
        lab._watchers.append(self.refresh)

    def press(self, name: str) -> None:
        """Press the button with this label."""
        self._focus = ()
        self._act(self._actions[name])

    def _act(self, action: Callable[[], Any]) -> None:
        with collecting_warnings() as warnings:
            try:
                action()
            except ValueError as error:
                self._notes = [tag("p", error, class_="error", role="alert")]
        self._notes += [tag("p", text, class_="note") for text in warnings]
        self.refresh()

    def _draft(self) -> None:
        forbidden = self.lab.ruled_out() if self.values["obey"] else []
        self.lab.propose(METHODS[self.values["method"]](self.lab, forbidden))

    def _submit(self) -> None:
        if not self.lab.draft:
            raise ValueError("The draft is empty. Press “Draft”, or draw some arrows, first.")
        self.view.message = "The baselines are taking their turn…"
        self.lab.submit()

    def _next(self) -> None:
        seed = self.lab.seed
        self.lab.restart(f"{seed}+" if isinstance(seed, str) else seed + 1)

    def _on_gene(self, gene: Hashable) -> None:
        lab, mode, start = self.lab, self.values["mode"], self._start
        self._focus, self._start = (gene,), None
        if lab.report is not None or mode == "inspect":
            self.refresh()
        elif mode == "knock out":
            self._act(lambda: lab.knock_out(gene))
        elif start is None or start == gene:
            self._start = gene if start is None else None
            self.refresh()
        else:
            self._focus = ()
            lab.propose([*self._without(start, gene), (start, gene)])

    def _on_edge(self, source: Hashable, target: Hashable) -> None:
        if self.lab.report is None and self.values["mode"] == "draw":
            self.lab.propose(self._without(source, target))
        else:
            self._focus = (source, target)
            self.refresh()

    def _without(self, a: Hashable, b: Hashable) -> list[Any]:
        return [edge for edge in self.lab.draft if {*edge[:2]} != {a, b}]

    def _answer_for(self, mode: str, **_: Any) -> tuple[Any, ...]:
        lab, (notes, self._notes) = self.lab, (self._notes, [])
        if mode != "draw":
            self._start = None
        if not set(self._focus) <= set(lab.genes) or (self._shown or ())[:2] != self._round():
            self._focus, self._start = (), None
        self._meter.value = _meter(lab)
        for name, control in self._buttons.items():
            control.disabled = (lab.report is None) == (name == "Next organism")
        self._draw(mode)
        evidence = [_scatter(lab, *self._focus)] if len(self._focus) == 2 else []
        if lab.report is not None:
            return *notes, _verdict(lab.report), *evidence, _heat_map(lab)
        return *notes, _heat_map(lab), *evidence

    def _round(self) -> tuple[Any, ...]:
        return self.lab.seed, self.lab.level

    def _draw(self, mode: str) -> None:
        lab, look = self.lab, {}
        message = _MODES[mode] if lab.report is None else _LEGEND
        if len(self._focus) == 1 and (gene := self._focus[0]) in lab.knocked_out:
            moved, sizes = lab.moved(gene), lab.effects.loc[gene]
            look = {"observed": moved, "tags": {g: _signed(sizes[g]) for g in moved}}
            message = f"Without {gene}, {', '.join(map(str, moved)) or 'nothing else'} moved. "
            message += _MODES[mode] if lab.report is None else _LEGEND
        if self._start is not None:
            message = f"Now click the gene that {self._start} regulates."
        if lab.report is None:
            turns = 2 * np.pi * np.arange(len(lab.genes)) / len(lab.genes)
            ring = dict(
                zip(lab.genes, np.c_[2 * np.sin(turns), -np.cos(turns)].tolist(), strict=True)
            )
            sketch, styles = Sketch(lab.genes, tuple(lab.draft), positions=ring), {}
        else:
            sketch, styles = _revealed(lab, lab.report)
        if len(self._focus) == 2 and lab.report is None:
            styles = {self._focus: "highlight"}
        shown, self._shown = self._shown, (*self._round(), lab.report is None)
        self.view.show(
            sketch,
            intervened=lab.knocked_out,
            marked=self._focus if len(self._focus) == 1 else (),
            edge_styles=styles,
            keep_places=shown == self._shown,
            **look,  # type: ignore[arg-type]
        )
        self.view.message = message


def _revealed(lab: VirtualLab, report: Report) -> tuple[Sketch, dict[Any, str]]:
    """The submission over the truth, with the hidden factors."""
    graph = lab.organism.sem.graph
    rows = list(report.edges.itertuples(index=False, name=None))
    rows += [(a, b, "directed", "hidden") for a, b in graph.edges if a not in lab.genes]
    hidden = frozenset(graph.nodes) - set(lab.genes)
    styles = {(a, b): _STYLES.get(status, "wrong") for a, b, _, status in rows}
    return Sketch(graph.nodes, tuple(edge[:3] for edge in rows), hidden), styles


def _verdict(report: Report) -> Html:
    mistakes = tag("div", table(report.mistakes, 60), class_="scroll")
    parts = report._board_html(), mistakes if len(report.mistakes) else ""
    return Html(tag("p", report._headline(), class_="good") + tag("div", *parts, class_="row"))


def _meter(lab: VirtualLab) -> Html:
    wild, mutants = len(lab.wild_types), lab.data["target"].count()
    return tag(
        "p",
        tag("meter", value=lab.credits, max=lab.budget, style="width:140px;margin-right:8px"),
        tag("b", f"{lab.credits} of {lab.budget} credits left"),
        f" · {wild} wild types · {counted(mutants, 'knock-out')}",
        f" · {counted(len(lab.draft), 'edge')} drafted · organism {lab.seed!r}, {lab.level}",
    )


def _signed(size: float) -> str:
    return f"{size:+.0f}".replace("-", "−") if round(size) else "0"


def _heat_map(lab: VirtualLab) -> Html:
    if not lab.knocked_out:
        return tag("p", "The effects of your knock-outs will appear here.", class_="faint")
    tight = "padding:1px 0;min-width:2.6em;text-align:center;"

    def cell(size: float, own: bool) -> Html:
        if own:
            return tag("td", "out", style=tight, class_="faint")
        if abs(size) <= MOVED:
            return tag("td", _signed(size), style=f"{tight}opacity:0.5")
        tone = f"{RED if size > 0 else BLUE}{int(min(14 * abs(size), 150)):02X}"
        return tag("td", tag("b", _signed(size)), style=f"{tight}background:{tone}")

    head = tag("tr", tag("th", "without"), *(tag("th", gene, style=tight) for gene in lab.genes))
    rows = [
        tag("tr", tag("th", target), *(cell(size, gene == target) for gene, size in sizes.items()))
        for target, sizes in lab.effects.iterrows()
    ]
    caption = tag("caption", f"Effects in standard errors; bold is beyond {MOVED}.")
    return tag("div", tag("table", caption, head, *rows), style="overflow-x:auto")


def _scatter(lab: VirtualLab, x: Hashable, y: Hashable) -> Any:
    ax, data = canvas(size=(5.4, 2.8)), lab.data
    groups = [(data["target"].isna(), "wild types", GREY, "o", 12)]
    groups += [(data["target"] == x, f"without {x}", BLUE, "s", 50)]
    groups += [(data["target"] == y, f"without {y}", RED, "D", 50)]
    for rows, label, colour, marker, size in groups:
        if rows.any():
            ax.scatter(data[x][rows], data[y][rows], size, colour, marker=marker, label=label)
    ax.set(xlabel=x, ylabel=y, title=f"{y} against {x}")
    ax.legend(fontsize=8)
    return ax
