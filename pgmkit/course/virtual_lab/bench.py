"""The lab as a widget. It shows one `VirtualLab`, whether that is changed by mouse or by code."""

from collections.abc import Callable, Hashable
from typing import Any

import ipywidgets as ipw

from pgmkit._html import Html, table, tag
from pgmkit._messages import collecting_warnings, counted
from pgmkit.course.virtual_lab.lab import MOVED, VirtualLab
from pgmkit.course.virtual_lab.scoring import Report
from pgmkit.course.virtual_lab.strategies import METHODS
from pgmkit.graphs.layout import ring
from pgmkit.graphs.sketch import Sketch
from pgmkit.plot.style import BLUE, GREY, RED
from pgmkit.widgets.controls import button, menu, row, switch
from pgmkit.widgets.graph_view import GraphView
from pgmkit.widgets.panel import Panel, canvas

_MODES = {
    "inspect": "Click a knocked-out gene to see what it moved, or an edge to see its scatter plot.",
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
        mode = ipw.ToggleButtons(options=list(_MODES))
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
        controls = {"mode": mode, "method": method, "obey": obey, "tidy": switch("causes on top")}
        super().__init__(self._answer_for, controls, views=[self.view], beside=True)
        self._answer.layout.flex = "1 1 440px"
        style, _, *body = self.children
        rows = (
            row(grow, ipw.Label("A click will"), mode, controls["tidy"]),
            row(method, obey, draft, clear, submit, again),
        )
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

    def _answer_for(self, mode: str, tidy: bool, **_: Any) -> tuple[Any, ...]:
        lab, (notes, self._notes) = self.lab, (self._notes, [])
        shown, self._shown = self._shown, (lab.seed, lab.level, lab.report is None, tidy)
        if shown != self._shown or mode != "draw":
            self._start = None
        if shown != self._shown:
            self._focus = ()
        headline = "" if lab.report is None else tag("p", lab.report._headline(), class_="good")
        self._meter.value = _meter(lab) + headline
        for name, control in self._buttons.items():
            control.disabled = (lab.report is None) == (name == "Next organism")
        self._draw(mode, tidy, keep_places=shown == self._shown and not tidy)
        measured = len(self._focus) == 2 and set(self._focus) <= set(lab.genes)
        evidence = _scatter(lab, *self._focus) if measured else None
        verdict = None if lab.report is None else _verdict(lab.report)
        return *notes, verdict, _heat_map(lab), evidence

    def _draw(self, mode: str, tidy: bool, keep_places: bool) -> None:
        lab, focus = self.lab, self._focus
        if lab.report is None:
            sketch = Sketch(
                lab.genes, tuple(lab.draft), positions={} if tidy else ring(lab.genes, stretch=2)
            )
            styles, message = {focus: "highlight"}, _MODES[mode]
        else:
            (sketch, styles), message = _revealed(lab, lab.report), ""
        tags = {}
        if len(focus) == 1 and (gene := focus[0]) in lab.knocked_out:
            tags = {g: _signed(size) for g, size in lab.effects.loc[gene, lab.moved(gene)].items()}
            message = f"Without {gene}, {', '.join(tags) or 'nothing else'} moved. {message}"
        if self._start is not None:
            message = f"Now click the gene that {self._start} regulates."
        self.view.show(
            sketch,
            observed=list(tags),
            intervened=lab.knocked_out,
            marked=focus if len(focus) == 1 else (),
            tags=tags,
            edge_styles=styles,
            keep_places=keep_places,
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
    return tag(
        "div",
        tag("p", _LEGEND, class_="faint"),
        *parts,
    )


def _meter(lab: VirtualLab) -> Html:
    wild, mutants = len(lab.wild_types), lab.data["target"].count()
    return tag(
        "p",
        tag("meter", value=lab.credits, max=lab.budget, style="width:100px;margin-right:8px"),
        tag("b", f"{lab.credits} of {lab.budget} credits left"),
        f" · {wild} wild types · {counted(mutants, 'knock-out')}",
        f" · {counted(len(lab.draft), 'edge')} · seed {lab.seed!r}",
    )


def _signed(size: float) -> str:
    return f"{size:+.0f}".replace("-", "−") if round(size) else "0"


def _heat_map(lab: VirtualLab) -> Html:
    if not lab.knocked_out:
        return tag("p", "The effects of your knock-outs will appear here.", class_="faint")
    tight = "padding:1px 0;min-width:2.9em;text-align:center;"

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
    return tag("div", tag("table", caption, head, *rows), style="overflow-x:auto;font-size:0.92em")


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
