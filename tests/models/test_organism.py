import networkx as nx
import numpy as np
import pytest

import pgmkit as pk


def test_a_knockout_is_the_models_intervention():
    organism = pk.Organism.random(15, seed=0)
    genes = list(organism.genes)
    for gene in organism.regulators[:3]:
        expected = organism.sem.sample(4, seed=1, do={gene: -2.5})[genes]
        assert np.allclose(organism.experiment([gene] * 4, seed=1)[genes], expected)


def test_ancestry_is_reachability():
    organism = pk.Organism.random(40, regulators=12, seed=0)
    graph = organism.sem.graph.to_networkx()
    for gene, row in organism.ancestry.iterrows():
        assert set(row.index[row]) == nx.descendants(graph, gene)
    assert 0 < len(organism.regulators) <= 12


def test_the_shared_response_spreads_and_measurement_noise_does_not():
    sem = pk.LinearSEM({("h", "a"): 1.0, ("a", "b"): 2.0}, sigma=0.01, nodes=["k"])
    organism = pk.Organism(sem, hidden=["h"], shared_response={"a": 3}, measurement_noise=0.5)
    data = organism.experiment(["k"] * 2000, wild_types=2000, seed=0)
    assert list(data.columns) == ["target", "k", "a", "b"]
    wild, mutants = data.iloc[:2000, 1:], data.iloc[2000:, 1:]
    assert (mutants.mean() - wild.mean()).tolist() == pytest.approx([-2.5, 3, 6], abs=0.05)
    assert np.allclose(wild.cov(), np.eye(3) / 4, atol=0.03)


@pytest.mark.parametrize(
    ("knockouts", "message"),
    [(["x1"], "Did you mean"), (["H0"], "no gene"), (11, "0 to 10"), ([], "needs some")],
)
def test_bad_experiments(knockouts, message):
    with pytest.raises(ValueError, match=message):
        pk.Organism.random(10, seed=0).experiment(knockouts)
