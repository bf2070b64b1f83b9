"""Ranked ancestral claims: the result of every form of LCD."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from pgmkit.discovery.result import Result


class Claims(Result):
    """Each row of ``edges`` claims that its source is an ancestor of its target.

    ``graph`` is an ``nx.DiGraph``: a claim may skip over mediators, and claims may form cycles.
    """

    def __init__(self, nodes: Sequence[Hashable], edges: pd.DataFrame, **record: Any) -> None:
        super().__init__(None, edges, **record)
        del self.graph  # a million claims are slow to build as a graph, so that waits until asked
        self._nodes = tuple(nodes)

    @cached_property
    def graph(self) -> nx.DiGraph:
        graph = nx.DiGraph()
        graph.add_nodes_from(self._nodes)
        graph.add_edges_from(zip(self.edges["source"], self.edges["target"], strict=True))
        return graph


def claims_table(
    names: pd.Index, xs: np.ndarray, ys: np.ndarray, evidence: Mapping[str, np.ndarray]
) -> pd.DataFrame:
    """The table of claims, sorted downwards by the first column of evidence, then the second."""
    first, second, *_ = evidence.values()
    rank = np.lexsort((-second, -first))
    ends = {"source": names[xs[rank]], "target": names[ys[rank]], "kind": "directed"}
    return pd.DataFrame(ends | {name: column[rank] for name, column in evidence.items()})
