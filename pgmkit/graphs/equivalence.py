"""Markov equivalence: Meek's rules, the CPDAG of a DAG, and the DAGs of a class.

Graphs here are lists of sets of node numbers: ``parents`` and ``children`` for directed edges,
``neighbours`` for undirected ones.

References
----------
Meek (1995). Causal inference and causal explanation with background knowledge.
"""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import combinations

Sets = list[set[int]]
Arc = tuple[int, int]


def meek_step(
    parents: Sets,
    children: Sets,
    neighbours: Sets,
    ambiguous: Container[tuple[int, int, int]] = frozenset(),
    *,
    adjacent: Sets | None = None,
    rules: Container[int] = (1, 2, 3, 4),
    near: Iterable[int] | None = None,
) -> list[tuple[int, int, int]]:
    """The undirected edges that Meek's rules would orient now. Nothing is changed.

    The edge a -- b becomes a -> b when b -> a would force a cycle or a new collider:

    1. c -> a, with c and b not adjacent;
    2. a -> c -> b;
    3. a -- c -> b and a -- d -> b, with c and d not adjacent;
    4. a -- c -> d -> b, with c and b not adjacent, and a adjacent to d.

    Parameters
    ----------
    parents, children, neighbours
        For each node, the other ends of its incoming, outgoing and undirected edges.
    ambiguous
        Unshielded triples ``(min(a, c), b, max(a, c))`` that may or may not be colliders.
        No rule relies on one.
    adjacent
        All adjacencies, if there are more than the three lists hold.
    rules
        The rules to apply.
    near
        Look only at the edges of these nodes.

    Returns
    -------
    list of (tail, head, rule)
        Sorted, with the lowest rule that applies. In a graph that no DAG fits, an edge can
        appear in both directions.

    Examples
    --------
    >>> meek_step([set(), {0}, set()], [{1}, set(), set()], [set(), {2}, {1}])
    [(1, 2, 1)]
    """
    joined = _adjacencies(parents, children, neighbours) if adjacent is None else adjacent

    def no_collider(left: int, middle: int, right: int) -> bool:
        triple = (min(left, right), middle, max(left, right))
        return left != right and right not in joined[left] and triple not in ambiguous

    def rule_for(a: int, b: int) -> int:
        if 1 in rules and any(no_collider(c, a, b) for c in parents[a]):
            return 1
        if 2 in rules and not children[a].isdisjoint(parents[b]):
            return 2
        if 3 in rules and any(
            no_collider(c, a, d) for c, d in combinations(neighbours[a] & parents[b], 2)
        ):
            return 3
        if 4 in rules and any(
            no_collider(c, a, b) for d in parents[b] & joined[a] for c in parents[d] & neighbours[a]
        ):
            return 4
        return 0

    nodes = range(len(neighbours)) if near is None else near
    edges = {edge for a in nodes for b in neighbours[a] for edge in ((a, b), (b, a))}
    return sorted((a, b, rule) for a, b in edges if (rule := rule_for(a, b)))


def _adjacencies(parents: Sets, children: Sets, neighbours: Sets) -> Sets:
    return [p | c | n for p, c, n in zip(parents, children, neighbours, strict=True)]


class Orientation:
    """A partly directed graph whose undirected edges can be oriented, and freed again."""

    def __init__(self, size: int, directed: Iterable[Arc], undirected: Iterable[Arc]) -> None:
        self.parents: Sets = [set() for _ in range(size)]
        self.children: Sets = [set() for _ in range(size)]
        self.neighbours: Sets = [set() for _ in range(size)]
        self.history: list[Arc] = []
        for a, b in directed:
            self.children[a].add(b)
            self.parents[b].add(a)
        for a, b in undirected:
            self.neighbours[a].add(b)
            self.neighbours[b].add(a)
        self.adjacent = _adjacencies(self.parents, self.children, self.neighbours)

    def orient(self, a: int, b: int) -> set[int]:
        """Turn a -- b into a -> b, and return the nodes at which a rule may newly apply."""
        self.neighbours[a].remove(b)
        self.neighbours[b].remove(a)
        self.children[a].add(b)
        self.parents[b].add(a)
        self.history.append((a, b))
        return {a, b} | self.children[b]

    def undo(self, keep: int) -> None:
        while len(self.history) > keep:
            a, b = self.history.pop()
            self.children[a].remove(b)
            self.parents[b].remove(a)
            self.neighbours[a].add(b)
            self.neighbours[b].add(a)

    def propagate(self, near: set[int] | None = None) -> None:
        """Apply Meek's rules until none applies."""
        while found := meek_step(
            self.parents, self.children, self.neighbours, adjacent=self.adjacent, near=near
        ):
            near = set()
            for a, b, _ in found:
                if b in self.neighbours[a]:
                    near |= self.orient(a, b)

    def in_collider(self, a: int, b: int) -> bool:
        """Whether a -> b is part of an unshielded collider a -> b <- c."""
        return any(c != a and c not in self.adjacent[a] for c in self.parents[b])


def compelled(size: int, arcs: Sequence[Arc]) -> set[Arc]:
    """The edges of a DAG that point the same way in every equivalent DAG."""
    dag = Orientation(size, arcs, ())
    colliding = {arc for arc in arcs if dag.in_collider(*arc)}
    pattern = Orientation(size, colliding, set(arcs) - colliding)
    pattern.propagate()
    return colliding.union(pattern.history)


def extensions(
    size: int, directed: Sequence[Arc], undirected: Sequence[Arc]
) -> Iterator[list[Arc]]:
    """Each way to orient the undirected edges without a new unshielded collider.

    Meek's rules are complete: if the graph can be extended to a DAG, an edge that they leave
    undirected can go either way, so the search meets no dead end. If it cannot, the first answer
    shows it, by a cycle (for the caller to find) or by a collider (and then nothing is yielded).
    """
    graph = Orientation(size, directed, undirected)
    graph.propagate()
    untried: list[tuple[int, int]] = []
    start = 0
    while True:
        for position in range(start, len(undirected)):
            a, b = undirected[position]
            if b in graph.neighbours[a]:
                untried.append((position, len(graph.history)))
                graph.propagate(graph.orient(a, b))
        if any(graph.in_collider(a, b) for a, b in graph.history):
            return
        yield [(a, b) if b in graph.children[a] else (b, a) for a, b in undirected]
        if not untried:
            return
        start, keep = untried.pop()
        graph.undo(keep)
        a, b = undirected[start]
        graph.propagate(graph.orient(b, a))
