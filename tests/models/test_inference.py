import json
import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pgmkit._messages import PgmkitWarning
from pgmkit.datasets.networks import family_out, network
from pgmkit.graphs.dag import DAG
from pgmkit.models import junction_tree
from pgmkit.models.network import BayesianNetwork, read_bif

seeds = st.integers(0, 2**32)


def random_case(seed):
    """A network with some zeros, and its joint table with evidence and an intervention applied."""
    rng = np.random.default_rng(seed)
    size, density = rng.integers(1, 9), rng.uniform(0.1, 0.8)
    edges = [pair for pair in combinations(range(size), 2) if rng.random() < density]
    dag, sizes = DAG(edges, rng.permutation(size).tolist()), rng.choice([1, 2, 2, 3, 4], size)
    evidence, do = (
        {n: int(rng.integers(sizes[n])) for n in range(size) if rng.random() < p}
        for p in (0.3, 0.1)
    )
    tables, joint = {}, np.ones(sizes)
    for node in range(size):
        family = [*dag.parents(node), node]
        table = rng.random(sizes[family]) + 0.01
        table[(table < 0.2) & (table < table.max(axis=-1, keepdims=True))] = 0
        tables[node] = table = table / table.sum(axis=-1, keepdims=True)
        if node in do:
            table, family = np.eye(sizes[node])[do[node]], [node]
        joint = np.einsum(joint, range(size), table, family, range(size))
    for node, state in evidence.items():
        joint = np.einsum(joint, range(size), np.eye(sizes[node])[state], [node], range(size))
    return BayesianNetwork(dag, tables), evidence, do, joint


def margin(joint, nodes):
    return np.einsum(joint, range(joint.ndim), nodes) / joint.sum()


@settings(max_examples=250)
@given(seeds)
def test_inference_equals_the_brute_force_joint(seed):
    bn, evidence, do, joint = random_case(seed)
    assert bn.probability(evidence, do=do) == pytest.approx(joint.sum(), rel=1e-12, abs=0)
    if not joint.any():
        for ask in (bn.marginals, bn.most_probable, lambda e, do: bn.query(0, e, do=do)):
            with pytest.raises(ValueError, match="probability zero"):
                ask(evidence, do=do)
        return
    marginals = bn.marginals(evidence, do=do)
    assert marginals.evidence_probability == pytest.approx(joint.sum(), rel=1e-12)
    for node in bn.nodes:
        np.testing.assert_allclose(marginals[node], margin(joint, [node]), atol=1e-13)
    for nodes in (bn.nodes[:1], bn.nodes[::-2]):
        answer = bn.query(nodes, evidence, do=do)
        assert tuple(answer.index.names) == nodes
        np.testing.assert_allclose(answer, margin(joint, nodes).ravel(), atol=1e-13)
    best = bn.most_probable(evidence, do=do)
    states = best.states | evidence
    assert joint[tuple(states[node] for node in sorted(states))] == pytest.approx(joint.max())
    assert best.probability == pytest.approx(joint.max() / joint.sum())


@given(seeds)
def test_propagation_in_logarithms_equals_the_joint_too(seed):
    bn, evidence, do, joint = random_case(seed)
    tree = junction_tree.JunctionTree(bn.do(do)._families, bn.do(do)._values)
    tree._floors[:] = 0
    total, values = tree.marginals(bn._numbered(evidence))
    assert math.exp(total) == pytest.approx(joint.sum(), rel=1e-12, abs=0)
    if joint.any():
        expected = np.concatenate([margin(joint, [node]) for node in bn.nodes])
        np.testing.assert_allclose(values, expected, atol=1e-13)


@given(seeds)
def test_d_separation_implies_independence_in_the_joint(seed):
    bn, *_ = random_case(seed)
    joint = (
        bn.query(sorted(bn.nodes)).to_numpy().reshape([len(bn.states[n]) for n in sorted(bn.nodes)])
    )
    for x, y, z in bn.graph.implied_independencies():
        p = margin(joint, [x, y, *z])
        np.testing.assert_allclose(
            p * p.sum((0, 1)), p.sum(1, keepdims=True) * p.sum(0), atol=1e-14
        )


def test_every_answer_agrees_with_pyagrum(shared):
    networks = json.loads((shared / "reference" / "inference.json").read_text())["networks"]
    assert len(networks) == 7
    for name, reference in networks.items():
        bn = network(name)
        assert bn.states == {node: tuple(own) for node, own in reference["states"].items()}
        for case in reference["cases"]:
            evidence, marginals = case["evidence"], bn.marginals(case["evidence"])
            for probability in (marginals.evidence_probability, bn.probability(evidence)):
                assert probability == pytest.approx(case["p_evidence"], rel=1e-12, abs=0)
            for node, expected in case["marginals"].items():
                np.testing.assert_allclose(marginals[node], expected, rtol=0, atol=1e-12)
            for node in list(case["marginals"])[:: len(bn.nodes) // 4]:
                answer = bn.query(node, evidence)
                np.testing.assert_allclose(answer, case["marginals"][node], rtol=0, atol=1e-12)


def test_impossible_evidence_is_an_error_even_far_from_the_query():
    asia, evidence = network("asia"), {"either": "yes", "lung": "no", "tub": "no"}
    assert asia.probability(evidence) == 0
    for ask in (asia.marginals, asia.likelihood_weighting, lambda e: asia.query("dysp", e)):
        with pytest.raises(ValueError, match="probability zero"):
            ask(evidence)


def test_a_thousand_observations_that_cancel_do_not_underflow():
    sensors = {f"s{i} | cause": {"true": 0.99, "false": 0.01} for i in range(1001)}
    bn = BayesianNetwork({"cause": 0.3, "apart": 0.25} | sensors)
    evidence = {f"s{i}": "true" if i < 500 else "false" for i in range(1000)}
    marginals = bn.marginals(evidence)
    assert marginals["cause"]["true"] == pytest.approx(0.3, abs=1e-9)
    assert marginals["s1000"]["true"] == pytest.approx(0.304, abs=1e-9)
    assert marginals["apart"]["true"] == pytest.approx(0.25)
    assert bn.query("cause", evidence)["true"] == pytest.approx(0.3, abs=1e-9)
    for total in (marginals.log_evidence_probability, bn.log_probability(evidence)):
        assert total == pytest.approx(500 * math.log(0.0099))
    assert bn.most_probable(evidence).probability == pytest.approx(0.7 * 0.75 * 0.99)
    estimate = bn.likelihood_weighting(evidence, samples=5000, seed=0)
    assert estimate["cause"]["true"] == pytest.approx(0.3, abs=0.03)


def test_a_very_unlikely_state_is_not_taken_for_an_impossible_one():
    sensors = {f"s{i} | cause": {"true": 1e-30, "false": 0.5} for i in range(20)}
    proof = {"proof | cause": {"true": 1, "false": 0}}
    for tables in (sensors | proof, proof | sensors):
        bn = BayesianNetwork({"cause": 0.5} | tables)
        assert bn.marginals(dict.fromkeys(bn.nodes[1:], "true"))["cause"]["true"] == pytest.approx(
            1
        )


@pytest.mark.parametrize("name", ["link", "munin1"])
def test_large_cliques_are_refused_and_sampling_takes_over(shared, name):
    bn = read_bif(shared / "data" / "trials" / f"{name}.bif")
    for ask in (bn.marginals, bn.most_probable):
        with pytest.raises(ValueError, match="likelihood_weighting"):
            ask()
    estimate = bn.likelihood_weighting(samples=10_000, seed=0)
    for node in bn.graph.topological_order()[:120:20]:
        np.testing.assert_allclose(estimate[node], bn.query(node), atol=0.02)


def test_likelihood_weighting_converges_to_the_exact_answer():
    bn, evidence, do = network("alarm"), {"BP": "LOW", "HRBP": "HIGH"}, {"TPR": "HIGH"}
    estimate = bn.likelihood_weighting(evidence, do=do, samples=200_000, seed=1)
    exact = bn.marginals(evidence, do=do)
    error = (estimate.to_frame().probability - exact.to_frame().probability).abs().max()
    assert error < 2.5 / math.sqrt(estimate.effective_samples) < 0.02
    assert estimate.evidence_probability == pytest.approx(exact.evidence_probability, rel=0.03)


def test_likelihood_weighting_warns_when_few_samples_count():
    bn = BayesianNetwork({"rare": 0.001, "sign | rare": {"true": 1, "false": 1e-9}})
    with pytest.warns(PgmkitWarning, match="effective samples"):
        bn.likelihood_weighting({"sign": "true"}, samples=10_000, seed=0)


def test_an_answer_can_be_changed_without_harm():
    bn = family_out()
    marginals = bn.marginals()
    answer = marginals["fo"]
    answer.iloc[0], answer.index.name = 9, "changed"
    assert marginals["fo"]["true"] == pytest.approx(0.15)
    assert bn.marginals()["fo"].index.name == "fo"
    assert "Fo" not in marginals
    with pytest.raises(ValueError, match="Did you mean 'fo'"):
        marginals["Fo"]
