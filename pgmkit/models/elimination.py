"""Variable elimination, and the order in which to do it.

References
----------
Dechter (1999). Bucket elimination: a unifying framework for reasoning.
Koller and Friedman (2009). Probabilistic Graphical Models, chapter 9.
"""

import heapq
import math
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any

from pgmkit.models.factor import Factor

MAX_CELLS = 10_000_000


class TooLargeError(ValueError):
    """Exact inference would need more memory than ``MAX_CELLS`` allows."""

    def __init__(self) -> None:
        super().__init__(
            f"Exact inference here needs tables of over {MAX_CELLS:,} numbers, the limit. "
            "Use likelihood weighting, bn.likelihood_weighting(evidence), for an estimate. "
            "A bn.query() that involves fewer nodes may also fit."
        )


def variable_elimination(factors: Iterable[Factor], order: Sequence[Hashable]) -> Factor:
    """Sum the variables in ``order`` out of a product of factors, one at a time.

    A sum need only involve the factors that mention its variable. So each factor waits in the
    bucket of the first of its variables to go, and each sum makes a new factor that does the same.

    Examples
    --------
    >>> from pgmkit.datasets.networks import family_out
    >>> factors = [f.given({"lo": "true", "hb": "false"}) for f in family_out().factors()]
    >>> variable_elimination(factors, ["bp", "do"]).normalised().values.round(4).tolist()
    [0.5006, 0.4994]
    """
    turn = {variable: i for i, variable in enumerate(order)}
    buckets: list[list[Factor]] = [[] for _ in range(len(order) + 1)]

    def put(factor: Factor) -> None:
        turns = [turn[variable] for variable in factor.variables if variable in turn]
        buckets[min(turns, default=-1)].append(factor)

    for factor in factors:
        put(factor)
    for variable, bucket in zip(order, buckets, strict=False):
        put(product(bucket).sum_out(variable))
        bucket.clear()
    return product(buckets[-1])


def product(factors: Iterable[Factor]) -> Factor:
    return math.prod(factors, start=Factor({}, 1.0))


def elimination_cliques(
    scopes: Iterable[Sequence[Any]], sizes: Mapping[Any, int], keep: Collection[Any] = ()
) -> dict[Any, set[Any]]:
    """A good order of elimination, as {variable: its neighbours when it goes}.

    The greedy rule takes the variable that joins the fewest new pairs of neighbours, and then
    the one with the smallest table. It gives up as soon as every choice is too large.
    """
    neighbours: dict[Any, set[Any]] = {}
    for scope in scopes:
        for variable in scope:
            neighbours.setdefault(variable, set()).update(v for v in scope if v != variable)
    rank = {variable: i for i, variable in enumerate(neighbours)}

    def cost(variable: Any) -> tuple[float, float, int]:
        around, cells = neighbours[variable], sizes[variable]
        for other in around:
            cells *= max(sizes[other], 2)  # Even a variable with one state takes an axis.
            if cells > MAX_CELLS:
                return math.inf, math.inf, rank[variable]
        fill = sum(len(around - neighbours[other]) - 1 for other in around)
        return fill, cells, rank[variable]

    costs = {variable: cost(variable) for variable in neighbours if variable not in keep}
    heap = sorted((own, variable) for variable, own in costs.items())
    cliques = {}
    while costs:
        own, variable = heapq.heappop(heap)
        if costs.get(variable) != own:
            continue
        if own[0] == math.inf:
            raise TooLargeError
        del costs[variable]
        around = cliques[variable] = neighbours.pop(variable)
        changed = set(around)
        for a in around:
            neighbours[a].remove(variable)
        for a, b in combinations(around, 2):
            if b not in neighbours[a]:
                changed |= neighbours[a] & neighbours[b]
                neighbours[a].add(b)
                neighbours[b].add(a)
        for other in changed:
            if other in costs and (new := cost(other)) != costs[other]:
                costs[other] = new
                heapq.heappush(heap, (new, other))
    return cliques
