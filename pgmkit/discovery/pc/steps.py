"""A run of PC as a list of steps in words, for a lesson to replay."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from pgmkit.graphs.pdag import PDAG
from pgmkit.independence.base import IndependenceTest

MAX_NODES = 30
MAX_STEPS = 50_000

_MEEK = {
    1: "an arrow already enters {tail}, so the other direction would make a new collider there",
    2: "a directed path leads from {tail} to {head}, so the other direction would close a cycle",
    3: "the other direction would force a cycle or a new collider at {tail}",
    4: "the other direction would force a cycle or a new collider",
}


@dataclass(frozen=True, repr=False)
class Step:
    """One thing that PC did.

    Attributes
    ----------
    kind
        "keep" or "remove" for a test; "collider", "no collider" or "ambiguous" for an unshielded
        triple; "rule" for one of Meek's rules; "known" for a direction that the user gave.
    nodes, given
        The pair or triple, and what the test was given.
    text, graph
        The reason in words, and the graph after this step.
    """

    kind: str
    nodes: tuple[Hashable, ...]
    given: tuple[Hashable, ...]
    text: str
    graph: PDAG

    def __repr__(self) -> str:
        return self.text


def as_pdag(
    names: Sequence[Hashable], edges: Iterable[tuple[int, int]], arrows: set[tuple[int, int]]
) -> PDAG:
    """The graph of numbered edges with these arrowheads."""
    by_heads: tuple[list, ...] = ([], [], [])
    for a, b in edges:
        forward, backward = (a, b) in arrows, (b, a) in arrows
        pair = (names[b], names[a]) if backward else (names[a], names[b])
        by_heads[forward + backward].append(pair)
    return PDAG(names, directed=by_heads[1], undirected=by_heads[0], conflicts=by_heads[2])


def condition(given: Iterable[Hashable]) -> str:
    """'given {a, b}', or 'given nothing'."""
    inside = ", ".join(map(str, given))
    return f"given {{{inside}}}" if inside else "given nothing"


class Recorder:
    """Follows a run with its own copy of the graph."""

    def __init__(self, test: IndependenceTest, forbidden: np.ndarray) -> None:
        if len(test.names) > MAX_NODES:
            raise ValueError(
                f"record=True takes at most {MAX_NODES} columns, not {len(test.names):,}. "
                "Choose fewer, or ask the result .why(a, b)."
            )
        self.test, self.names = test, test.names
        self.steps: list[Step] = []
        self._edges = [
            (a, b) for a, b in np.argwhere(np.triu(~(forbidden & forbidden.T), 1)).tolist()
        ]
        self._arrows: set[tuple[int, int]] = set()
        self._graph = as_pdag(self.names, self._edges, self._arrows)

    def tested(self, x: int, y: int, given: tuple[int, ...], evidence: float) -> None:
        pair = f"{self.names[x]} and {self.names[y]}"
        grounds = f"{condition(self.names[k] for k in given)} ({self.test.describe(evidence)})"
        if evidence < self.test.cutoff:
            self._add("keep", (x, y), f"{pair} are dependent {grounds}: the edge stays.", given)
        else:
            self._edges.remove((min(x, y), max(x, y)))
            self._add("remove", (x, y), f"{pair} look independent {grounds}: the edge goes.", given)

    def known(self, tail: int, head: int) -> None:
        self._arrows.add((tail, head))
        self._add("known", (tail, head), f"{self._arrow(tail, head)} is known beforehand.")

    def triple(self, a: int, b: int, c: int, verdict: str, without: int, within: int) -> None:
        left, middle, right = (self.names[k] for k in (a, b, c))
        count = f"{middle} is in {within} of the {without + within} separating sets found for"
        if without + within == 1:
            count = f"{middle} is {'' if within else 'not '}in the set that separates"
        outcome = {
            "collider": f"so {left} → {middle} ← {right} is a collider",
            "no collider": f"so {middle} is not a collider between them",
            "ambiguous": "which does not settle whether it is a collider",
            "overruled": "but a collider would go against a known direction",
        }[verdict]
        text = f"{count} {left} and {right}, {outcome}."
        if verdict == "collider":
            self._arrows |= {(a, b), (c, b)}
            text += self._conflict(a, b) + self._conflict(c, b)
        self._add("ambiguous" if verdict == "overruled" else verdict, (a, b, c), text)

    def ruled(self, tail: int, head: int, rule: int) -> None:
        self._arrows.add((tail, head))
        reason = _MEEK[rule].format(tail=self.names[tail], head=self.names[head])
        text = f"{self._arrow(tail, head)} by Meek's rule {rule}: {reason}."
        self._add("rule", (tail, head), text + self._conflict(tail, head))

    def _arrow(self, tail: int, head: int) -> str:
        return f"{self.names[tail]} → {self.names[head]}"

    def _conflict(self, tail: int, head: int) -> str:
        opposed = (head, tail) in self._arrows
        return f" That conflicts with {self._arrow(head, tail)}." if opposed else ""

    def _add(self, kind: str, nodes: tuple[int, ...], text: str, given: Iterable[int] = ()) -> None:
        if len(self.steps) == MAX_STEPS:
            raise ValueError(f"This run has over {MAX_STEPS:,} steps to record. Set max_given.")
        if kind != "keep":
            self._graph = as_pdag(self.names, self._edges, self._arrows)
        involved, observed = (tuple(self.names[k] for k in group) for group in (nodes, given))
        self.steps.append(Step(kind, involved, observed, text, self._graph))
