"""Causal CIU: setting a feature also moves its descendants in a linear model of the features."""

from collections.abc import Sequence

import numpy as np

from pgmkit._messages import listed, warn
from pgmkit.explain.features import Feature
from pgmkit.models.linear import LinearSEM


class Mechanism:
    """The noise terms stay as they were, so every change is a sum of total effects, and the terms
    themselves need not be known. The SEM may therefore have nodes that are no features."""

    def __init__(self, sem: LinearSEM | None, features: Sequence[Feature]) -> None:
        self._size, self._node = len(features), {}
        if sem is None:
            return
        if not isinstance(sem, LinearSEM):
            raise ValueError("causal must be a LinearSEM, such as LinearSEM.fit(graph, data).")
        nodes = {name: i for i, name in enumerate(sem.graph.nodes)}
        self._node = {j: nodes[f.name] for j, f in enumerate(features) if f.name in nodes}
        self._weights = sem.weights.to_numpy()
        if not self._node:
            raise ValueError(f"None of the causal model's nodes ({listed(nodes)}) is a feature.")
        for j, node in self._node.items():
            levels = features[j].levels
            if levels is not None and (levels.dtype != bool or self._weights[:, node].any()):
                raise ValueError(
                    f"{features[j].name!r} is categorical, so a linear model cannot move it or be "
                    "moved by it. Leave it out of the causal model, or code it as a number."
                )
        left_out = [f.name for f in features if f.levels is None and f.name not in nodes]
        strangers = [name for name in nodes if name not in {f.name for f in features}]
        if left_out and strangers:
            warn(
                f"The causal model lacks {listed(left_out)}, which will not move, and has "
                f"{listed(strangers)}, which the model does not use. Check the spelling."
            )

    def side_effects(self, columns: Sequence[int]) -> np.ndarray | None:
        """Row a: how far the other features move when columns[a] rises by 1 and the rest of
        `columns` are held. None if nothing else moves."""
        held = {a: self._node[j] for a, j in enumerate(columns) if j in self._node}
        if not held:
            return None
        weights = self._weights.copy()
        weights[:, list(held.values())] = 0
        wave = np.zeros((len(columns), len(weights)))
        wave[list(held), list(held.values())] = 1
        total = np.zeros_like(wave)
        while (wave := wave @ weights).any():  # paths of each length in turn; a DAG's run out
            total += wave
        effects = np.zeros((len(columns), self._size))
        effects[:, list(self._node)] = total[:, list(self._node.values())]
        return effects if effects.any() else None
