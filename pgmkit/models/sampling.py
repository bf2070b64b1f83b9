"""Forward sampling, and likelihood weighting.

References
----------
Shachter and Peot (1990). Simulation approaches to general probabilistic inference on belief
networks.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

_BATCH_CELLS = 4_000_000


class Sampler:
    """Draws each node after its parents, for many samples at once."""

    def __init__(
        self, families: Sequence[Sequence[int]], tables: Sequence[np.ndarray], order: Sequence[int]
    ) -> None:
        self.families, self.tables, self.order = families, tables, order
        self.sizes = [table.shape[-1] for table in tables]

    def draw(
        self, count: int, rng: np.random.Generator, evidence: Mapping[int, int]
    ) -> tuple[np.ndarray, np.ndarray]:
        """State numbers (nodes × samples), and the logarithm of each sample's weight.

        An observed node is not drawn. It is set, and the sample weighted by the chance of that.
        """
        codes = np.zeros((len(self.tables), count), np.min_scalar_type(max(self.sizes, default=1)))
        log_weights = np.zeros(count)
        for node in self.order:
            rows = np.zeros(count, np.intp)
            for parent in self.families[node][:-1]:
                rows = rows * self.sizes[parent] + codes[parent]
            table = self.tables[node].reshape(-1, self.sizes[node])
            if node in evidence:
                codes[node] = evidence[node]
                with np.errstate(divide="ignore"):
                    log_weights += np.log(table[:, evidence[node]])[rows]
            else:
                bounds = table.cumsum(axis=1)
                uniform = rng.random(count)
                for bound in (bounds[:, :-1] / bounds[:, -1:]).T:
                    codes[node] += uniform >= bound[rows]
        return codes, log_weights

    def weigh(
        self,
        count: int,
        rng: np.random.Generator,
        evidence: Mapping[int, int],
        report: Callable[[str, float], None],
    ) -> tuple[float, np.ndarray, float]:
        """Estimates of log P(evidence) and of the marginals, and the effective sample size."""
        starts = np.cumsum([0, *self.sizes])
        sums, total, squares, peak = np.zeros(starts[-1]), 0.0, 0.0, -np.inf
        batch = max(_BATCH_CELLS // (len(self.sizes) + 8), 1)
        for done in range(0, count, batch):
            report("Sampling", done / count)
            codes, log_weights = self.draw(min(batch, count - done), rng, evidence)
            if (new_peak := max(peak, log_weights.max())) == -np.inf:
                continue
            # Weights are kept relative to the largest so far, so that they do not underflow.
            shrink, peak = np.exp(peak - new_peak), new_peak
            weights = np.exp(log_weights - peak)
            total = total * shrink + weights.sum()
            squares = squares * shrink**2 + weights @ weights
            sums *= shrink
            for node, size in enumerate(self.sizes):
                sums[starts[node] : starts[node + 1]] += np.bincount(codes[node], weights, size)
        if not total:
            return -np.inf, sums, 0.0
        return float(peak + np.log(total / count)), sums / total, float(total**2 / squares)
