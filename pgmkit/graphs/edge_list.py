"""A network from a spreadsheet of edges, such as a reference to compare with."""

from collections.abc import Collection, Hashable
from typing import IO

import networkx as nx

from pgmkit._files import PathLike
from pgmkit._messages import counted, listed, nearest, warn
from pgmkit.graphs.pdag import PDAG
from pgmkit.tables.reading import read_text_rows

_SOURCES = {"source", "from", "cause", "regulator", "tf", "parent"}
_TARGETS = {"target", "to", "effect", "gene", "child"}


def read_edges(path: PathLike | IO[bytes], nodes: Collection[Hashable]) -> nx.DiGraph | PDAG:
    """Read a table with one edge a row, as a graph on `nodes`.

    The source and the target are the columns named so, or else the first two; a header is
    optional. A third column of only 0 and 1 says whether a row is an edge, and a column ``kind``
    is read as `Result.save` writes it. Edges to other names are left out, with a warning.

    >>> import io
    >>> list(read_edges(io.BytesIO(b"target;source\\nb;a\\n"), ["a", "b"]).edges)
    [('a', 'b')]
    """
    nodes = list(nodes)
    known = {f"'{node}": node for node in nodes} | {str(node): node for node in nodes}
    rows = read_text_rows(path)
    if len(rows[0]) < 2:
        raise ValueError("A network needs two columns: each edge's source, and its target.")
    header = [cell.casefold() for cell in rows[0]]
    source, target = (
        next((i for i, cell in enumerate(header) if cell in words), None)
        for words in (_SOURCES, _TARGETS)
    )
    if source is None or target is None:
        source, target = 0, 1
        has_header = len(rows) > 1 and not set(rows[0][:2]) & set(known)
    else:
        has_header = not {rows[0][source], rows[0][target]} <= set(known)
    rows = rows[has_header:]
    if len(header) == 3 and {row[2] for row in rows} == {"0", "1"}:
        rows = [row for row in rows if row[2] == "1"]
    inside = [row for row in rows if row[source] in known and row[target] in known]
    if len(inside) < len(rows):
        strangers = sorted({row[end] for row in rows for end in (source, target)} - set(known))
        close = nearest(strangers[0], nodes) if strangers else None
        text = (
            f"{len(rows) - len(inside):,} of the network's {counted(len(rows), 'edge')} join names "
        )
        text += f"that are not in the data ({listed(strangers, 4)}), and are left out."
        text += f" Is {strangers[0]!r} meant to be {close!r}?" if close else ""
        if not inside:
            raise ValueError(text)
        warn(text)
    kind = header.index("kind") if "kind" in header else None
    edges: dict[str, list] = {"directed": [], "undirected": [], "conflict": []}
    for row in inside:
        if row[source] != row[target]:
            group = "directed" if kind is None else row[kind].casefold()
            edges.get(group, edges["directed"]).append((known[row[source]], known[row[target]]))
    if edges["undirected"] or edges["conflict"]:
        return PDAG(nodes, *edges.values())
    graph = nx.DiGraph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from(edges["directed"])
    return graph
