"""How far an estimated graph is from the true one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np
import pandas as pd

from pgmkit._messages import listed
from pgmkit.graphs.dag import DAG
from pgmkit.graphs.dagitty import read_dagitty
from pgmkit.graphs.pdag import PDAG

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Pair = tuple[Hashable, Hashable]
_STATUSES = ("right", "reversed", "misoriented", "missing", "extra")


@dataclass(frozen=True)
class _Graph:
    """Any kind of graph, as its nodes and the kind of each edge."""

    nodes: tuple[Hashable, ...]
    kinds: dict[Pair, str]
    partial: bool = False
    open_ended: bool = False  # whether an undirected edge stands for either direction

    def kind(self, a: Hashable, b: Hashable) -> str | None:
        """The edge between two nodes, seen from `a`: "backward" if it points there."""
        behind = self.kinds.get((b, a))
        return self.kinds.get((a, b), "backward" if behind == "directed" else behind)

    @property
    def arrows(self) -> list[Pair]:
        return [pair for pair, kind in self.kinds.items() if kind == "directed"]

    @property
    def acyclic(self) -> bool:
        return nx.is_directed_acyclic_graph(nx.DiGraph(self.arrows))

    def cpdag(self) -> _Graph:
        return self if self.partial else _read(DAG(self.arrows, nodes=self.nodes).cpdag())


class Comparison:
    """What :func:`compare` returns.

    Attributes
    ----------
    compared
        ``"CPDAG"`` if equivalence classes were compared, ``"DAG"`` for two DAGs, and otherwise
        ``"as given"``.
    right, reversed, misoriented, missing, extra
        Counts of edges. A misoriented edge has a direction in only one of the graphs, or is a
        conflict.
    shd
        The structural Hamming distance: the pairs of nodes on which the graphs differ. A reversal
        counts 1.
    precision, recall, f1, tpr, fdr
        An edge counts only if its direction is right too. TPR is the recall, and FDR is
        1 − precision. With no edges to find or none claimed, the recall or precision is 1.
    skeleton_shd, skeleton_precision, skeleton_recall
        The same, ignoring directions.
    """

    def __init__(self, estimate: _Graph, truth: _Graph, compared: str) -> None:
        self._estimate, self._truth = estimate, truth
        self._nodes = list(dict.fromkeys(truth.nodes + estimate.nodes))
        self._rows = [
            (a, b, kind, _status(kind, truth.kind(a, b), truth.open_ended))
            for (a, b), kind in estimate.kinds.items()
        ]
        for (a, b), kind in truth.kinds.items():
            half_of_loop = (a, b) not in estimate.kinds and (b, a) in truth.kinds
            if estimate.kind(a, b) is None or (half_of_loop and estimate.kind(a, b) == "backward"):
                self._rows.append((a, b, kind, "missing"))

        counts = Counter(status for *_, status in self._rows)
        self.compared = compared
        self.right, self.reversed, self.misoriented, self.missing, self.extra = (
            counts[status] for status in _STATUSES
        )
        self.shd = len({frozenset((a, b)) for a, b, _, status in self._rows if status != "right"})
        self.precision = _share(self.right, len(estimate.kinds))
        # An undirected edge is found once, even by an estimate that has it both ways.
        twice = [pair for pair in truth.kinds if {pair, pair[::-1]} <= estimate.kinds.keys()]
        recovered = self.right - sum(
            truth.open_ended and truth.kinds[p] == "undirected" for p in twice
        )
        self.recall = self.tpr = _share(recovered, len(truth.kinds))
        self.fdr = 1 - self.precision
        self.f1 = _share(self.right + recovered, len(estimate.kinds) + len(truth.kinds))

        found, real = ({frozenset(pair) for pair in graph.kinds} for graph in (estimate, truth))
        self.skeleton_shd = len(found ^ real)
        self.skeleton_precision = _share(len(found & real), len(found))
        self.skeleton_recall = _share(len(found & real), len(real))

    @property
    def edges(self) -> pd.DataFrame:
        """Each estimated edge and each missing one: source, target, kind and status."""
        return pd.DataFrame(self._rows, columns=["source", "target", "kind", "status"])

    @cached_property
    def intervention_distance(self) -> int | None:
        """The ordered pairs (x, y) for which the estimate gets the effect of x on y wrong.

        For two DAGs this is the structural intervention distance (Peters and Bühlmann 2015); for
        CPDAGs, the parent adjustment identification distance (Henckel, Würtzen and Weichwald 2024).
        It is None where neither is defined: for a cycle, a conflict, or a partly directed graph
        that is no CPDAG. It is computed when first asked for.
        """
        import gadjid

        graphs = (self._truth, self._estimate)
        if self._truth.open_ended or not all(_is_dag_or_cpdag(graph) for graph in graphs):
            return None
        if len(self._nodes) < 2:
            return 0
        index = {node: i for i, node in enumerate(self._nodes)}
        matrices = np.zeros((2, len(index), len(index)), dtype=np.int8)
        for matrix, graph in zip(matrices, graphs, strict=True):
            for (a, b), kind in graph.kinds.items():
                matrix[index[a], index[b]] = 1 if kind == "directed" else 2
        distance = gadjid.sid if self.compared == "DAG" else gadjid.parent_aid
        return int(distance(*matrices, edge_direction="from row to column")[1])

    @property
    def sid(self) -> int | None:
        """The usual short name of :attr:`intervention_distance`."""
        return self.intervention_distance

    def to_series(self) -> pd.Series:
        """The figures, less the intervention distance, as one row for a table of methods."""
        names = ["compared", "shd", "skeleton_shd", "precision", "recall", "fdr", "f1", *_STATUSES]
        return pd.Series({name: getattr(self, name) for name in names})

    def plot(self, *, ax: Axes | None = None, **options: Any) -> Axes:
        """Draw the right, reversed, missing and extra edges, each in its own colour and line."""
        from pgmkit.plot.comparison import draw_comparison

        return draw_comparison(self._nodes, self.edges, title=self._headline(), ax=ax, **options)

    def __repr__(self) -> str:
        counts = ", ".join(f"{getattr(self, s)} {s}" for s in _STATUSES if getattr(self, s))
        return (
            f"{self._headline()} ({counts or 'no edges'})\n"
            f"precision {self.precision:.2f} (FDR {self.fdr:.2f}), recall (TPR) {self.recall:.2f}, "
            f"F1 {self.f1:.2f}, skeleton SHD {self.skeleton_shd}"
        )

    def _headline(self) -> str:
        how = {"DAG": "DAG against DAG", "CPDAG": "CPDAG against the truth's CPDAG"}
        return f"{how.get(self.compared, 'Graphs as given')}: SHD {self.shd}"


def compare(estimate: Any, truth: Any, *, cpdag: bool | None = None) -> Comparison:
    """Count the edges that an estimate has right and wrong.

    Parameters
    ----------
    estimate, truth
        Each a DAG, PDAG, networkx graph, discovery result, LinearSEM, list of directed edges or
        dagitty text; so also what :func:`read_edges` returns. Nodes are matched by name. A truth
        with undirected edges that is no CPDAG is taken for a reference network in which some
        directions are unknown: it is compared as given, and there any direction is right.
    cpdag
        Whether to replace each DAG by its equivalence class. By default that is done when the other
        graph is a PDAG, so that a method is not blamed for directions that no test can find. A
        graph with a cycle has no such class, and is compared as given. With False, any
        direction is right for every undirected edge of the truth.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> compare("a -> b; c -> b", "a -> b; b -> c; c -> d")
    DAG against DAG: SHD 2 (1 right, 1 reversed, 1 missing)
    precision 0.50 (FDR 0.50), recall (TPR) 0.33, F1 0.40, skeleton SHD 1
    >>> compare("a -> b", "b -> a", cpdag=True).shd
    0
    """
    found, real = _read(estimate), _read(truth)
    if not (isinstance(estimate, list | tuple | set) and isinstance(truth, list | tuple | set)):
        _check_names(found, real)
    is_reference = real.partial and not hasattr(truth, "method")  # and not another estimate
    if is_reference and not cpdag and _has_unknown_directions(real, cpdag):
        return Comparison(found, replace(real, open_ended=True), "as given")
    partial = found.partial or real.partial
    cyclic = any(not graph.partial and not graph.acyclic for graph in (found, real))
    if cpdag and cyclic:
        raise ValueError("A graph with a cycle has no CPDAG. Leave out cpdag=True.")
    if cpdag or (cpdag is None and partial and not cyclic):
        return Comparison(found.cpdag(), real.cpdag(), "CPDAG")
    return Comparison(found, real, "as given" if partial or cyclic else "DAG")


def _has_unknown_directions(truth: _Graph, cpdag: bool | None) -> bool:
    kinds = set(truth.kinds.values())
    if "undirected" not in kinds or "conflict" in kinds:
        return False
    return cpdag is False or not _is_dag_or_cpdag(truth)


def _read(graph: Any) -> _Graph:
    if not isinstance(graph, nx.Graph):
        graph = getattr(graph, "graph", graph)
    if isinstance(graph, str):
        graph = PDAG(graph) if read_dagitty(graph).edges["--"] else DAG(graph)
    if isinstance(graph, PDAG):
        groups = {
            "directed": graph.directed,
            "undirected": graph.undirected,
            "conflict": graph.conflicts,
        }
        kinds = {pair: kind for kind, pairs in groups.items() for pair in pairs}
        return _Graph(tuple(graph.nodes), kinds, partial=True)
    if isinstance(graph, DAG):
        return _Graph(tuple(graph.nodes), dict.fromkeys(graph.edges, "directed"))
    if not isinstance(graph, nx.Graph):
        graph = nx.DiGraph(_pairs(graph))
    kind = "directed" if graph.is_directed() else "undirected"
    return _Graph(tuple(graph), dict.fromkeys(graph.edges(), kind), not graph.is_directed())


def _pairs(edges: Any) -> list[Pair]:
    if isinstance(edges, Iterable) and not isinstance(edges, np.ndarray | pd.DataFrame):
        pairs = list(edges)
        if all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
            return [(a, b) for a, b in pairs]
    raise ValueError(
        f"Cannot read this {type(edges).__name__} as a graph. Give a graph, a result, a list of "
        "(source, target) pairs, or LinearSEM(matrix) for a matrix of weights."
    )


def _check_names(estimate: _Graph, truth: _Graph) -> None:
    """One graph may omit its isolated nodes, but strangers on both sides suggest misspelling."""
    only_estimate = sorted(set(estimate.nodes) - set(truth.nodes), key=str)
    only_truth = sorted(set(truth.nodes) - set(estimate.nodes), key=str)
    if only_estimate and only_truth:
        raise ValueError(
            f"Only the estimate has {listed(only_estimate)}, and only the truth has "
            f"{listed(only_truth)}. Give both graphs the same node names."
        )


def _status(claimed: str, real: str | None, open_ended: bool) -> str:
    if real == claimed or (open_ended and real == "undirected"):
        return "right"
    if real is None:
        return "extra"
    return "reversed" if (claimed, real) == ("directed", "backward") else "misoriented"


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 1.0


def _is_dag_or_cpdag(graph: _Graph) -> bool:
    if not graph.acyclic or "conflict" in graph.kinds.values():
        return False
    if not graph.partial:
        return True
    # In a CPDAG, orienting the undirected edges by maximum cardinality search gives a member of
    # the class. So orient them that way, and see whether the member's class is the graph.
    lines = nx.Graph([pair for pair, kind in graph.kinds.items() if kind == "undirected"])
    visited_neighbours = dict.fromkeys(lines, 0)
    arrows = graph.arrows
    while visited_neighbours:
        node = max(visited_neighbours, key=visited_neighbours.__getitem__)
        del visited_neighbours[node]
        for other in lines[node]:
            if other in visited_neighbours:
                visited_neighbours[other] += 1
                arrows.append((node, other))
    member = _Graph(graph.nodes, dict.fromkeys(arrows, "directed"))
    return member.acyclic and Comparison(member.cpdag(), graph, "CPDAG").shd == 0
