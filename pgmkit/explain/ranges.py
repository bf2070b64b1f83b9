"""The lowest and highest output that a feature, or a coalition, can bring about.

With K outputs there are 2K goals, each to be maximised: first every −y, then every y.
"""

import math
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pgmkit.explain.causal import Mechanism
from pgmkit.explain.features import Feature
from pgmkit.explain.predictor import MAX_CELLS, Predictor
from pgmkit.explain.trees import Steps, Trees
from pgmkit.explain.vocabulary import Concept

KEPT_CURVES = 20  # instances whose curves and surfaces an explanation holds
ALL_VALUES = 128  # of a whole number with up to this many, every one is tried
ROUNDS = 8

# A job yields rows, and is sent the model's outputs for them, so that jobs can share a call.
Job = Generator[np.ndarray, Any, Any]


@dataclass
class Range:
    """The best found so far, for each instance and goal, with the values that gave it."""

    columns: tuple[int, ...]
    best: np.ndarray  # (instances, goals)
    where: np.ndarray  # (instances, goals, columns)
    method: str = "sampled"
    axes: list[np.ndarray] = field(default_factory=list)  # of the curve or the surface
    outputs: np.ndarray | None = None  # (first instances, *axes, outputs)

    def update(self, values: np.ndarray, y: np.ndarray) -> None:
        """Take in the outputs y (instances, trials, outputs) at the trial values."""
        values, each = np.broadcast_to(values, (*y.shape[:2], values.shape[-1])), np.arange(len(y))
        for goal in range(self.best.shape[1]):
            sign = 1 if goal >= y.shape[2] else -1
            merit = np.fmax(sign * y[:, :, goal % y.shape[2]], -np.inf)  # NaN: impossible
            winner = merit.argmax(axis=1)
            better = merit[each, winner] > self.best[:, goal]
            self.best[better, goal] = merit[each, winner][better]
            self.where[better, goal] = values[each, winner][better]


@dataclass
class Ranger:
    """Finds ranges within the limits of these features."""

    features: Sequence[Feature]
    predict: Predictor
    trees: Trees | None
    mechanism: Mechanism
    samples: int
    budget: int
    seed: int
    _plans: dict[int, tuple[np.ndarray, str, Steps | None]] = field(
        default_factory=dict, init=False
    )

    def plan(self, j: int, row: np.ndarray) -> tuple[np.ndarray, str, Steps | None]:
        """The values to try for feature j, the method's name, and steps to read off the leaves."""
        if j not in self._plans:
            feature = self.features[j]
            grid = feature.grid(ALL_VALUES if feature.count <= ALL_VALUES else self.samples)
            self._plans[j] = grid, "exhaustive" if len(grid) == feature.count else "sampled", None
            alone = self.mechanism.side_effects([j]) is None
            if self.trees and alone and len(grid) < feature.count:  # noqa: SIM102
                if steps := self.trees.steps(j, feature, row):
                    self._plans[j] = (
                        steps.values,
                        "thresholds",
                        steps if self.trees.averaged else None,
                    )
        return self._plans[j]

    def chunk(self, concepts: Sequence[Concept], row: np.ndarray) -> int:
        """How many instances fit in memory at once."""
        d, k = len(self.features), len(self.predict.outputs)
        plans = [self.plan(j, row) for j in {j for concept in concepts for j in concept.columns}]
        cells = [len(values) * (k if steps else d + k) for values, _, steps in plans]
        cells.append(8 * k * (d + k))  # a zoom
        cells += [self.budget * (d + k) for concept in concepts if len(concept.columns) > 1]
        return max(1, min(MAX_CELLS // max(cells), 1000))

    def ranges(
        self, concepts: Sequence[Concept], X: np.ndarray, y: np.ndarray, pulse: Callable[[], None]
    ) -> list[Range]:
        """Each concept's range at the instances X, whose outputs are y."""
        singles = {j: _start((j,), X, y) for concept in concepts for j in concept.columns}
        seen = (
            self.trees.transform(X)
            if any(self.plan(j, X[0])[2] for j in singles) and self.trees
            else X
        )
        self._run([self._single(found, X, seen) for found in singles.values()], pulse)
        done: dict[Concept, Range] = {}

        def find(concept: Concept) -> Range:
            return singles[concept.columns[0]] if len(concept.columns) == 1 else done[concept]

        waiting = _coalitions(concepts)
        while waiting:  # members before the concepts that hold them
            ready = [c for c in waiting if not any(member in waiting for member in c.members)]
            done |= {concept: _start(concept.columns, X, y) for concept in ready}
            self._run([self._coalition(done[c], [*map(find, c.members)], X) for c in ready], pulse)
            waiting = [concept for concept in waiting if concept not in done]
        return [find(concept) for concept in concepts]

    def _run(self, jobs: list[Job], pulse: Callable[[], None]) -> None:
        """Advance the jobs side by side, with as few calls of the model as memory allows."""
        queue: deque[tuple[Job, np.ndarray | None]] = deque((job, None) for job in jobs)
        while queue:
            asked, cells = {}, 0
            while queue and cells < MAX_CELLS // 2:
                job, answer = queue.popleft()
                with suppress(StopIteration):
                    asked[job] = job.send(answer)
                    cells += asked[job].size
                pulse()
            if asked:
                outputs = self.predict(np.concatenate(list(asked.values())))
                ends = np.cumsum([len(rows) for rows in asked.values()])
                queue.extendleft(zip(asked, np.split(outputs, ends[:-1]), strict=True))

    def _single(self, found: Range, X: np.ndarray, seen: np.ndarray) -> Job:
        """Try all of one feature's planned values. `seen` is X as the trees see it."""
        values, found.method, steps = self.plan(found.columns[0], X[0])
        if steps and self.trees:
            curves = self.trees.curves(seen, steps)
            found.update(values[:, None], curves)
        else:
            curves = yield from self._try(found, X, values[:, None])
        found.axes, found.outputs = [values], curves[:KEPT_CURVES].copy()
        if found.method == "sampled":
            yield from self._zoom(found, X, values)

    def _zoom(self, found: Range, X: np.ndarray, grid: np.ndarray) -> Job:
        """Look closer around each of a single feature's extremes, and then closer again."""
        feature, gaps = self.features[found.columns[0]], np.diff(grid)
        widest = np.maximum(np.append(gaps, 0), np.append(0, gaps))
        reach = widest[np.searchsorted(grid, found.where[:, :, 0]).clip(max=len(gaps))]
        for step in (1 / 3, 1 / 9):
            values = found.where + reach[:, :, None] * step * np.array([-2, -1, 1, 2])
            values = (values.round() if feature.whole else values).clip(feature.low, feature.high)
            # Goals often coincide: one class is least probable where the other is most.
            distinct = {goal.tobytes(): goal for goal in values.swapaxes(0, 1)}
            yield from self._try(found, X, np.hstack(list(distinct.values()))[:, :, None])

    def _varied(self, X: np.ndarray, columns: Sequence[int], values: np.ndarray) -> np.ndarray:
        """Each instance with these columns set to each trial's values, as one table."""
        rows = np.repeat(X[:, None], values.shape[-2], axis=1)
        if (effects := self.mechanism.side_effects(columns)) is not None:
            rows += (values - X[:, None, columns]) @ effects
        rows[:, :, columns] = values
        return rows.reshape(-1, X.shape[1])

    def _try(self, found: Range, X: np.ndarray, values: np.ndarray) -> Job:
        y = yield self._varied(X, found.columns, values)
        y = y.reshape(len(X), values.shape[-2], -1)
        found.update(values, y)
        return y

    def _coalition(self, found: Range, members: list[Range], X: np.ndarray) -> Job:
        """Try every combination if the budget allows, and otherwise search."""
        features = [self.features[j] for j in found.columns]
        left, axes = self.budget, []
        if math.prod(float(feature.count) for feature in features) <= left:
            found.method, axes = "exhaustive", [feature.grid(left) for feature in features]
        elif len(features) == 2:  # half of the budget goes on a surface
            axes = [feature.grid(math.isqrt(left // 2), even=True) for feature in features]
        if axes and math.prod(map(len, axes)) <= left:
            mesh = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))
            outputs = (yield from self._try(found, X, mesh))[:KEPT_CURVES]
            left -= len(mesh)
            if len(axes) == 2:
                found.axes = axes
                found.outputs = outputs.reshape(len(outputs), *map(len, axes), -1).copy()
        if found.method != "exhaustive":
            yield from self._search(found, members, X, left)
        for member in members:
            np.maximum(found.best, member.best, out=found.best)
        return found

    def _search(self, found: Range, members: list[Range], X: np.ndarray, budget: int) -> Job:
        """Climb from every member's best values at once, which is the answer if they just add up.

        Each round draws some of the best point's values afresh: all at first, and at last one or
        two. Every instance gets the same draws, so its result does not depend on the others.
        """
        rng = np.random.default_rng([self.seed, *found.columns])
        (n, goals), width = found.best.shape, len(found.columns)
        combined = found.where.copy()
        for member in members:
            combined[:, :, [found.columns.index(j) for j in member.columns]] = member.where
        yield from self._try(found, X, combined)
        trials = max(1, (budget - goals) // (ROUNDS * goals))
        pools = [self._pool(j, X[0]) for j in found.columns]
        for share in np.geomspace(1, 1 / (4 * width), ROUNDS):
            fresh = np.stack([rng.choice(pool, (goals, trials)) for pool in pools], axis=-1)
            luck = rng.random(fresh.shape)
            redrawn = (luck < share) | (luck == luck.min(axis=-1, keepdims=True))
            values = np.where(redrawn, fresh, found.where[:, :, None])
            yield from self._try(found, X, values.reshape(n, -1, width))

    def _pool(self, j: int, row: np.ndarray) -> np.ndarray:
        """Values to draw from. Extremes often lie at a number's limits, so those count more."""
        values = self.plan(j, row)[0]
        extra = len(values) // 4 if self.features[j].levels is None else 0
        return np.append(values, np.repeat(values[[0, -1]], extra))


def _coalitions(concepts: Sequence[Concept]) -> list[Concept]:
    """Those with several features, among these concepts and all that they hold."""
    wide = [concept for concept in concepts if len(concept.columns) > 1]
    return list(dict.fromkeys(c for top in wide for c in (*_coalitions(top.members), top)))


def _start(columns: tuple[int, ...], X: np.ndarray, y: np.ndarray) -> Range:
    """The range that holds only the instances themselves."""
    return Range(columns, np.hstack([-y, y]), np.repeat(X[:, None, columns], 2 * y.shape[1], 1))
