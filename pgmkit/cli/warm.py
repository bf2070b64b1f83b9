"""Compile every kernel into numba's cache, in the order in which the course needs them.

`pgmkit lab` runs this in the background, and Binder while it builds: `python -m pgmkit.cli.warm`.
"""

import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pgmkit as pk


def _explain_a_tree(data: Any) -> None:
    with suppress(ImportError):  # Without scikit-learn there are no trees to explain.
        from sklearn.tree import DecisionTreeRegressor

        pk.CIU(DecisionTreeRegressor().fit(data, data["X0"]), data).explain(
            data[:1], progress=False
        )


def warm() -> None:
    warnings.simplefilter("ignore")
    model = pk.LinearSEM.random(nodes=16, edges=16, seed=0)
    data, network = model.sample(200, seed=0), pk.datasets.network("asia")
    jobs: dict[str, Callable[[], object]] = {
        "PC": lambda: (
            pk.pc(data, colliders="classic", progress=False) and pk.pc(data, progress=False)
        ),
        "d-separation": lambda: model.graph.d_separated("X0", "X1"),
        "inference": lambda: (
            network.marginals(),
            network.query("lung"),
            network.sample(1, seed=0),
        ),
        "CoLiDE": lambda: [pk.colide(data, solver=s, progress=False) for s in ("newton", "adam")],
        "score search": lambda: pk.score_search(data, progress=False),
        "LCD": lambda: pk.lcd(data, [0, 1] * 100, progress=False),
        "ICP": lambda: pk.icp(data, [0, 1] * 100, "X0"),
        "knock-outs": lambda: pk.knockout_lcd(
            data, [None] * 40 + list(data) * 10, subsamples=2, seed=0, progress=False
        ),
        "CIU": lambda: _explain_a_tree(data),
    }
    for name, job in jobs.items():
        start = time.perf_counter()
        job()
        print(f"{name}: ready after {time.perf_counter() - start:.1f} s", flush=True)


if __name__ == "__main__":
    warm()
