"""Covariate adjustment: which sets of controls identify a total causal effect.

A set is valid when it holds no descendant of a node on a causal path from the exposure to the
outcome, and d-separates the two once the first edge of each causal path is removed.

References
----------
van der Zander, Liśkiewicz and Textor (2014). Constructing separators and adjustment sets in
ancestral graphs.
"""

from pgmkit.graphs.structure import Structure, reach


def back_door_graph(graph: Structure, x: list[int], y: list[int]) -> tuple[Structure, set[int]]:
    """The graph without the first edges of the causal paths, and the nodes barred as controls."""
    exposures = set(x)
    causal = (reach(x, graph.children) - exposures) & reach(y, graph.parents, avoid=exposures)
    edges = [
        (graph.names[parent], name)
        for node, name in enumerate(graph.names)
        for parent in graph.parents[node]
        if not (parent in exposures and node in causal)
    ]
    return Structure(graph.names, edges), reach(causal, graph.children)
