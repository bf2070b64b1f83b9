"""The discovery methods by name, as the command line and the workbench offer them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pgmkit.discovery.colide.algorithm import colide
from pgmkit.discovery.knockouts.pipeline import knockout_lcd
from pgmkit.discovery.lcd.all_pairs import lcd
from pgmkit.discovery.pc.algorithm import bayesian_pc, pc
from pgmkit.discovery.result import Result
from pgmkit.discovery.score_search import score_search


@dataclass(frozen=True)
class Method:
    title: str
    function: Callable[..., Result]
    reading: str  # What an edge means, and what that rests on.
    fixed: Mapping[str, Any] = field(default_factory=dict)


_PC = (
    "An edge joins two variables that stayed dependent whatever else was held fixed. Arrows rest "
    "on there being no hidden common cause, and are far less certain than the edges."
)
_COLIDE = (
    "An arrow is a weight in a linear model. Its direction is read largely from the variances, so "
    "it changes with the units."
)
_LCD = "An arrow claims that one variable affects the other, perhaps by way of others."

METHODS = {
    "bayesian-pc": Method("Bayesian PC", bayesian_pc, _PC),
    "pc": Method("PC", pc, _PC),
    "score": Method(
        "Score search",
        score_search,
        "The graph is the best-scoring linear model that was found, assuming no hidden common "
        "cause. An edge has no arrow where both directions fit alike.",
    ),
    "colide-ev": Method("CoLiDE, equal noise", colide, _COLIDE, {"noise": "equal"}),
    "colide-nv": Method("CoLiDE, unequal noise", colide, _COLIDE, {"noise": "unequal"}),
    "lcd": Method("LCD, with a context column", lcd, _LCD),
    "knockout-lcd": Method("LCD, with knock-outs", knockout_lcd, _LCD),
}
