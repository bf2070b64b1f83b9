"""Ways to turn a lab's data into a network, and the baselines that a submission has to beat."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

import pgmkit as pk

if TYPE_CHECKING:
    from pgmkit.course.virtual_lab.lab import VirtualLab

Strategy = Callable[["VirtualLab"], Any]


def _on_wild_types(method: Callable[..., Any], lab: VirtualLab, forbidden: Any = ()) -> Any:
    return method(lab.wild_types, forbidden=forbidden, progress=False)


def _correlation(lab: VirtualLab, forbidden: Any = ()) -> Any:
    """As many of the most correlated pairs as there are genes, each in both directions."""
    sizes = lab.wild_types.corr().abs().stack()
    pairs = [(a, b) for a, b in sizes.sort_values(ascending=False).index if a != b]
    return [pair for pair in pairs[: 2 * len(lab.genes)] if pair not in forbidden]


def _effects(lab: VirtualLab, forbidden: Any = ()) -> Any:
    """An arrow from each knocked-out gene to everything that it moved."""
    return [(gene, other) for gene in lab.knocked_out for other in lab.moved(gene)]


def _lcd(lab: VirtualLab, forbidden: Any = ()) -> Any:
    """As many of the top claims as there are genes."""
    if not lab.knocked_out:
        raise ValueError("This method needs at least one knock-out.")
    options = {"subsamples": 20, "seed": 0, "n_jobs": 1, "progress": False}
    return pk.knockout_lcd(lab.data, forbidden=forbidden, **options).edges.head(len(lab.genes))  # type: ignore[arg-type]


METHODS: dict[str, Callable[..., Any]] = {
    "score search": partial(_on_wild_types, pk.score_search),
    "PC": partial(_on_wild_types, partial(pk.pc, alpha=0.05)),
    "Bayesian PC": partial(_on_wild_types, pk.bayesian_pc),
    "CoLiDE": partial(_on_wild_types, pk.colide),
    "knock-out LCD": _lcd,
    "correlation": _correlation,
    "everything that moved": _effects,
}


def plan(method: str, share: float) -> Strategy:
    """Spend `share` of the budget on random knock-outs and the rest on wild types; run `method`."""

    def strategy(lab: VirtualLab) -> Any:
        count = int(share * lab.credits / lab.knockout_price)
        lab.knock_out(np.random.default_rng(0).permutation(lab.genes)[:count].tolist())
        if lab.credits:
            lab.observe(lab.credits)
        return METHODS[method](lab, lab.ruled_out())

    return strategy


BASELINES = {
    "watch: correlation": plan("correlation", 0),
    "watch: CoLiDE": plan("CoLiDE", 0),
    "watch: PC": plan("PC", 0),
    "watch: score search": plan("score search", 0),
    "poke: everything that moved": plan("everything that moved", 1),
    "half and half: knock-out LCD": plan("knock-out LCD", 0.5),
    "half and half: score search": plan("score search", 0.5),
}
