"""Plate diagrams, laid out so that each box holds its own nodes and no others."""

from collections.abc import Hashable, Iterable
from itertools import combinations

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from pgmkit._messages import warn
from pgmkit.graphs.layout import HEIGHT, Layout, label, text_width
from pgmkit.graphs.plates import PlateDiagram
from pgmkit.plot.graph import _canvas, _curve, _draw_edge, _draw_node, _write
from pgmkit.plot.style import BLUE, GREY, PALE, SHADE

MOST_NODES = 30
_BEAM = 12
_PAD, _FOOT, _LOOP, _MARGIN = 11, 22, 46, 8

Cells = dict[Hashable, tuple[int, int]]


def draw_plates(diagram: PlateDiagram, *, ax: Axes | None = None) -> Axes:
    """Draw a plate diagram. Each box has its size in the lower right corner.

    Observed nodes are shaded. A dashed edge leads from one repetition to the next.

    Examples
    --------
    >>> [text.get_text() for text in draw_plates(PlateDiagram.naive_bayes()).texts]
    ['D', 'Y', 'X']
    """
    graph = diagram.graph
    if not 0 < len(graph.nodes) <= MOST_NODES:
        raise ValueError(f"A plate diagram can be drawn with 1 to {MOST_NODES} nodes.")
    steps = [edge for edges in diagram.steps.values() for edge in edges]
    sizes = {n: (max(HEIGHT + 4, text_width(label(n)) + 18), HEIGHT) for n in graph.nodes}
    rings = _rings(diagram)
    deepest = max(rings.values(), default=0)
    room = _LOOP if steps else 0
    widest = max(*(w for w, _ in sizes.values()), *(text_width(label(p)) for p in rings), 0)
    pitch = np.array([widest + room + 2 * _PAD * deepest + 16, 52 + (_PAD + _FOOT) * deepest])
    centres = {node: pitch * cell for node, cell in _cells(diagram).items()}

    def extent(nodes: Iterable[Hashable], ring: int) -> np.ndarray:
        corners = [centres[n] + side * np.array(sizes[n]) for n in nodes for side in (-0.5, 0.5)]
        low, high = np.min(corners, axis=0), np.max(corners, axis=0)
        return np.array([low - _PAD * ring, high + np.array([_PAD * ring + room, _FOOT * ring])])

    boxes = {plate: extent(nodes, rings[plate]) for plate, nodes in diagram.plates.items()}
    corners = np.vstack([extent(graph.nodes, 0), *boxes.values()])
    shift = _MARGIN - corners.min(axis=0)
    centres = {node: point + shift for node, point in centres.items()}
    straight = dict.fromkeys(graph.edges, np.empty((0, 2)))
    layout = Layout(centres, sizes, straight, *(corners.max(axis=0) + shift + _MARGIN))

    ax = _canvas(ax, layout, "")
    for plate, box in boxes.items():
        low, high = box + shift
        ax.add_artist(Rectangle(low, *(high - low), fill=False, edgecolor=GREY, linewidth=1.2))
        _write(ax, high - [5, 11], label(plate), ha="right", style="italic")
    for node in graph.nodes:
        fill = SHADE if node in diagram.observed else "white" if node in graph.latent else PALE
        _draw_node(ax, layout, node, fill, False, node in graph.latent, False)
    for a, b in graph.edges:
        _draw_edge(ax, _curve(layout, a, b, []), "directed", {})
    for a, b in steps:
        _draw_step(ax, layout, a, b)
    return ax


def _draw_step(ax: Axes, layout: Layout, a: Hashable, b: Hashable) -> None:
    """A loop out to the right of one node, and back in to the right of the other."""
    start = layout.centres[a] + [layout.sizes[a][0] / 2, 7]
    end = layout.centres[b] + [layout.sizes[b][0] / 2, -7]
    t = np.linspace(0, 1, 70 + int(np.hypot(*(end - start))))[:, None]
    bulge = 3 * t * (1 - t) * np.hstack([np.full_like(t, _LOOP - 8), 26 * (1 - 2 * t)])
    line = start + (end - start) * t + bulge
    _draw_edge(ax, line, "directed", {"color": BLUE, "linestyle": (0, (3, 1.5))})
    _write(ax, line[len(line) // 2] + [4, 19], "next", 0.8, color=BLUE)


def _rings(diagram: PlateDiagram) -> dict[str, int]:
    """How far each box stands off its nodes: further than any smaller box that shares one."""
    plates, rings = diagram.plates, dict[str, int]()
    for plate in sorted(plates, key=lambda plate: -len(plates[plate]))[::-1]:
        rings[plate] = 1 + max((rings[p] for p in rings if plates[p] & plates[plate]), default=0)
    return rings


def _cells(diagram: PlateDiagram) -> Cells:
    """A column and a row for each node. Rows follow the arrows; a beam search picks columns."""
    graph = diagram.graph.to_networkx()
    row = {n: i for i, nodes in enumerate(nx.topological_generations(graph)) for n in nodes}
    for node in reversed(list(row)):
        row[node] = min((row[child] - 1 for child in graph[node]), default=row[node])

    def plates_first(node: Hashable) -> list[bool]:
        return [node not in nodes for nodes in diagram.plates.values()]

    def badness(cells: Cells) -> tuple[int, ...]:
        slant = sum(
            (cells[a][0] - cells[b][0]) ** 2 for a, b in graph.edges if {a, b} <= set(cells)
        )
        return *_faults(diagram, cells), slant

    first, *others = sorted(row, key=plates_first)
    best: list[Cells] = [{first: (0, row[first])}]
    for node in others:
        grown = []
        for cells in best:
            used = [column for column, _ in cells.values()]
            columns = range(max(used) + 1, min(used) - 2, -1)
            grown += [cells | {node: (column, row[node])} for column in columns]
        best = sorted(grown, key=badness)[:_BEAM]
    if badness(best[0])[1]:
        warn("These plates could not be drawn apart: a box covers something that is not on it.")
    return best[0]


def _faults(diagram: PlateDiagram, cells: Cells) -> tuple[int, int, int]:
    """Nodes that coincide; boxes that cover what is not theirs; edges that cross a node."""
    covered = {}
    for plate, nodes in diagram.plates.items():
        if placed := [cells[node] for node in nodes if node in cells]:
            columns, rows = (range(min(axis), max(axis) + 1) for axis in zip(*placed, strict=True))
            covered[plate] = {(column, row) for column in columns for row in rows}
    plates = diagram.plates
    strays = sum(cells[n] in covered[p] and n not in plates[p] for p in covered for n in cells)
    strays += sum(
        bool(covered[p] & covered[q]) > bool(plates[p] & plates[q])
        for p, q in combinations(covered, 2)
    )
    crossed = 0
    for a, b in diagram.graph.edges:
        if a in cells and b in cells:
            (x0, y0), (x1, y1) = cells[a], cells[b]
            between = ((x, y) for x, y in cells.values() if y0 < y < y1)
            crossed += sum(
                abs(x0 + (x1 - x0) * (y - y0) / (y1 - y0) - x) < 0.45 for x, y in between
            )
    return len(cells) - len(set(cells.values())), strays, crossed
