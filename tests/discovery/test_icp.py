import causalicp
import numpy as np
import pandas as pd
import pytest

import pgmkit as pk
from pgmkit.discovery.icp import shared_predictors
from pgmkit.tables.labels import unit_columns


@pytest.mark.parametrize("contexts", [2, 3])
@pytest.mark.parametrize("seed", range(6))
def test_it_agrees_with_causalicp(seed, contexts):
    sem = pk.LinearSEM.random(5, 6, seed=seed)
    samples = [sem.sample(80, seed=10 * seed + k) for k in range(contexts)]
    for k, sample in enumerate(samples):
        sample += [2 * k * sem.total_effect("X1", name) for name in sample]
    data, context = pd.concat(samples, ignore_index=True), np.repeat(range(contexts), 80)
    # causalicp corrects for one comparison fewer than it makes, when it makes more than one.
    factor = 1.0 if contexts == 2 else contexts / (contexts - 1)
    for y in range(5):
        expected = causalicp.fit([s.to_numpy() for s in samples], y, alpha=0.05 / factor)
        found = pk.icp(data, context, f"X{y}", alpha=0.05)
        accepted = {frozenset(s) for s in found.sets.query("accepted")["predictors"]}
        assert accepted == {frozenset(f"X{j}" for j in s) for s in expected.accepted_sets}
        others = [j for j in range(5) if j != y]
        columns = unit_columns(data.to_numpy()[:, [*others, y]], np.arange(len(data)))
        quick = shared_predictors(columns, 80 * np.arange(contexts + 1), np.log(0.05))
        if expected.estimate is None:
            assert found.causes is None and quick == -1
            continue
        assert set(found.causes) == {f"X{j}" for j in expected.estimate}
        assert quick == sum(1 << others.index(j) for j in expected.estimate)
        for j in others if contexts == 2 else []:
            without = found.sets[[f"X{j}" not in s for s in found.sets["predictors"]]]
            assert without["p_value"].max() == pytest.approx(expected.pvalues[j], abs=1e-9)


def test_no_candidates_and_too_many():
    data = np.random.default_rng(0).normal(size=(40, 18))
    assert pk.icp(data, [0, 1] * 20, "X0", []).causes == ()
    with pytest.raises(ValueError, match="at most 16 candidates, not 17"):
        pk.icp(data, [0, 1] * 20, "X0")
