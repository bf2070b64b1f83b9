"""Lesson 03: d-separation."""

from itertools import combinations, pairwise
from typing import Any

import numpy as np

from pgmkit._messages import as_names, unknown
from pgmkit.datasets import family_out
from pgmkit.exercises import Drill, Exercise, NotYet, choice, function, node_set
from pgmkit.exercises.reasons import braces, separation_reason
from pgmkit.graphs.dag import DAG
from pgmkit.graphs.layout import lay_out
from pgmkit.graphs.sketch import Sketch
from pgmkit.models.linear import LinearSEM
from pgmkit.plot.style import BLUE, INK, SHADE
from pgmkit.widgets import GraphView, Panel
from pgmkit.widgets.controls import menu, slider, switch
from pgmkit.widgets.panel import canvas

maze = DAG("x <- a -> m <- b -> y; x <- m -> y; m -> d; x -> c <- y")

_JUNCTIONS = {"chain": "X -> Z -> Y", "fork": "X <- Z -> Y", "collider": "X -> Z <- Y"}
_WINDING = DAG("a -> b -> c <- d -> e <- f <- g")
_ARROWS = {"chain": "one arrow in and one out", "fork": "no arrow in", "collider": "two arrows in"}


def junctions() -> Panel:
    """X against Y in a chain, a fork and a collider, with and without Z held still."""
    view = GraphView(on_node=lambda _: panel.set(observed=not panel.values["observed"]))

    def draw(kind: str, observed: bool, value: float) -> tuple[Any, ...]:
        graph = DAG(_JUNCTIONS[kind])
        view.show(graph, observed=["Z"] * observed)
        data = LinearSEM(dict.fromkeys(graph.edges, 1.5)).sample(4000, seed=0)
        data = (data - data.mean()) / data.std()
        chosen = data[(data["Z"] - value).abs() < 0.12] if observed else data
        ax = canvas(size=(4.6, 3.3))
        ax.plot("X", "Y", ".", data=data, color=SHADE, markersize=2)
        ax.plot("X", "Y", ".", data=chosen, color=BLUE, markersize=4 if observed else 2)
        line = np.polynomial.Polynomial.fit(chosen["X"], chosen["Y"], 1)
        ax.plot(*line.linspace(2), color=INK, linewidth=2.5)
        ax.set(xlabel="X", ylabel="Y", title=f"Z near {value:g}" if observed else "All cases")
        return ax, f"The correlation of X and Y is {chosen['X'].corr(chosen['Y']):.2f}."

    controls = {
        "kind": menu("Junction", list(_JUNCTIONS)),
        "observed": switch("Observe Z"),
        "value": slider("Z is near", 0, -1, 1, 0.25),
    }
    view.layout.width = "160px"
    panel = Panel(draw, controls, views=[view], beside=True)
    return panel


def _random_dag(rng: np.random.Generator, size: int, density: float) -> DAG:
    names = rng.permutation(list("abcdefgh"[:size])).tolist()
    return DAG([pair for pair in combinations(names, 2) if rng.random() < density], sorted(names))


def _separation_judge(graph: DAG, x: str, y: str, given: list[str]) -> Any:
    return choice(
        lambda: graph.d_separated(x, y, given),
        lambda: dict.fromkeys(["yes", "no"], separation_reason(graph, x, y, given)),
    )


def _is_tidy(graph: DAG) -> bool:
    """Whether every edge is drawn straight."""
    return not any(len(bends) for bends in lay_out(Sketch.of(graph)).bends.values())


def _problem(rng: np.random.Generator) -> Exercise:
    """Yes and no are equally likely, and there are one to three paths, none a single edge."""
    separated = rng.random() < 0.5
    while True:
        graph = _random_dag(rng, int(rng.integers(5, 7)), 0.4)
        x, y, *others = rng.permutation(np.array(graph.nodes)).tolist()
        given = sorted(others[: rng.integers(3)])
        if graph.d_separated(x, y, given) == separated:
            paths = graph.paths(x, y)
            if 1 <= len(paths) <= 3 and len(paths[0].nodes) > 2 and _is_tidy(graph):
                return Exercise(
                    "drill",
                    _separation_judge(graph, x, y, given),
                    ["List the paths, and walk along each one node by node."],
                    question=f"Are {x} and {y} d-separated given {braces(given)}?",
                    graph=graph,
                    look={"observed": given, "marked": [x, y]},
                    options=["yes", "no"],
                    solution=separation_reason(graph, x, y, given),
                )


drill = Drill(_problem)


def _house() -> DAG:
    return family_out(long_names=True).graph


def _judge_roles(answer: Any) -> str:
    [path] = _WINDING.paths("a", "g")
    words = answer.replace(",", " ").split() if isinstance(answer, str) else list(answer)
    if len(words) != len(path.roles):
        raise NotYet(f"Give {len(path.roles)} words: one for each of b, c, d, e and f.")
    for node, word, role in zip(path.nodes[1:], words, path.roles, strict=False):
        if (word := str(word).lower()) not in _ARROWS:
            raise unknown(word, _ARROWS, "role")
        if word != role:
            raise NotYet(f"A {word} has {_ARROWS[word]}, but {node} has {_ARROWS[role]}.")
    return "With two colliders and nothing observed, this path is blocked twice."


def _judge_separator(answer: Any) -> str:
    given = as_names(answer)
    if {"x", "y"} & set(given):
        raise NotYet("Choose among the other nodes, and leave out x and y themselves.")
    if not maze.d_separated("x", "y", given):
        raise NotYet(separation_reason(maze, "x", "y", given))
    return (
        f"The smallest answers are {' and '.join(map(braces, maze.minimal_separators('x', 'y')))}."
    )


def _judge_blockers(answer: Any) -> str:
    graph = _house()
    claims = graph.implied_independencies()
    if isinstance(answer, str) or [np.shape(pair) for pair in answer] != [(2,)] * len(claims):
        raise NotYet(f"Give a list of {len(claims)} pairs (node, role), in the printed order.")
    for claim, (node, role) in zip(claims, answer, strict=True):
        [path] = graph.paths(*claim)
        if node not in path.blockers:
            raise NotYet(f"For {claim} the path is {path}, and {node} does not block it.")
        if str(role).lower() != (actual := path.roles[path.nodes.index(node) - 1]):
            raise NotYet(f"For {claim}, {node} does block {path}, but it has {_ARROWS[actual]}.")
    return "dog_out blocks some paths by being observed, and others by not being observed."


def _path_case(rng: np.random.Generator, size: int) -> tuple[DAG, list[str], set[str]]:
    """A path of two or more edges, whose inner nodes may have a tail of descendants."""
    path = list("abcdefg"[: 3 + (size - 1) // 2])
    edges = [pair if rng.random() < 0.5 else pair[::-1] for pair in pairwise(path)]
    if size % 2 == 0:
        edges[:2] = [("a", "b"), ("c", "b")]
        edges += [("b", "u"), ("u", "v")]
    graph = DAG(edges, path)
    inner = [str(node) for node in graph.nodes if node not in (path[0], path[-1])]
    return graph, path, {node for node in inner if rng.random() < 0.3}


def _is_open(graph: DAG, path: list[str], given: set[str]) -> bool:
    return graph.paths(path[0], path[-1], given)[0].is_open


def _is_open_ignoring_descendants(graph: DAG, path: list[str], given: set[str]) -> bool:
    return _is_open(graph, path, given & set(path))


ex1 = Exercise(
    "03.1", _judge_roles, ["At each node, count the arrowheads that point at it: 0, 1 or 2."]
)
ex2 = Exercise(
    "03.2",
    _separation_judge(maze, "a", "b", ["d"]),
    ["Start with the shortest path from a to b.", "Look at what lies below its collider."],
)
ex3 = Exercise(
    "03.3",
    _judge_separator,
    [
        "The path x ← m → y can only be blocked at m.",
        "Observing m opens a path on which m is a collider. Block that one somewhere else.",
    ],
)
ex4 = Exercise(
    "03.4",
    _judge_blockers,
    ["Each pair is joined by one path.", "Where nothing is given, only a collider can block."],
)
ex5 = Exercise(
    "03.5",
    node_set(
        lambda: maze.markov_blanket("a"),
        maze.nodes,
        extra=lambda node: (
            "A node is not part of its own blanket."
            if node == "a"
            else f"{node} is not a parent of a, a child, or a child's other parent."
        ),
        missing=lambda node: (
            "Every child belongs to the blanket."
            if node in maze.children("a")
            else "Observing a child opens a collider. Who else points at a's children?"
        ),
    ),
    ["a has no parents and two children.", "Now add the other parents of those children."],
)
ex6 = Exercise(
    "03.6",
    function(
        _is_open,
        _path_case,
        mistakes={
            "A collider is also opened by an observed descendant.": _is_open_ignoring_descendants,
            "A collider works the other way round.": lambda _, path, given: not given & set(path),
        },
    ),
    [
        "zip(path, path[1:], path[2:]) gives each inner node with its two neighbours.",
        "A node is a collider if both neighbours are in graph.parents(node).",
    ],
)
