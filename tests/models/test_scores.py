import math
from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import multivariate_t, norm

from pgmkit.datasets.networks import student
from pgmkit.graphs.dag import DAG
from pgmkit.models.network import BayesianNetwork
from pgmkit.models.ranking import all_dags, rank_dags
from pgmkit.models.scores import kind_of, score_dag

GRADES = student().sample(200, seed=0)


def measurements(seed, columns=3, rows=40):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(rows, columns)) @ rng.normal(size=(columns, columns)) + 5
    return pd.DataFrame(values, columns=list("abcde")[:columns])


def test_discrete_likelihood_aic_and_bic():
    fitted = BayesianNetwork.fit("S <- I -> G", GRADES)
    fit = sum(fitted.log_probability(row) for row in GRADES.to_dict("records"))
    for score, penalty in {"log_likelihood": 0, "aic": 7, "bic": 3.5 * math.log(200)}.items():
        assert score_dag(fitted.graph, GRADES, score) == pytest.approx(fit - penalty)


def test_gaussian_likelihood_and_aic():
    data = measurements(0)
    design = np.c_[np.ones(40), data.a, data.b]
    residuals = [data.a - data.a.mean(), data.b - data.b.mean()]
    residuals.append(data.c - design @ np.linalg.lstsq(design, data.c)[0])
    fit = sum(norm(0, np.std(own)).logpdf(own).sum() for own in residuals)
    assert score_dag("a -> c <- b", data, "log_likelihood") == pytest.approx(fit)
    assert score_dag("a -> c <- b", data, "aic") == pytest.approx(fit - 8)


def test_bdeu_is_the_product_of_one_step_predictions():
    dag, seen, total, weight = DAG("S -> G <- I"), Counter(), 0.0, 3.0
    for row in GRADES.to_dict("records"):
        for node in dag.nodes:
            parents = (node, *(row[parent] for parent in dag.parents(node)))
            share, states = weight / 2 ** (len(parents) - 1), GRADES[node].nunique()
            total += math.log((seen[parents, row[node]] + share / states) / (seen[parents] + share))
            seen.update([parents, (parents, row[node])])
    assert score_dag(dag, GRADES, "bdeu", prior=weight) == pytest.approx(total)


def test_bge_is_the_product_of_one_step_predictions():
    data, weight, total = measurements(1), 2.0, 0.0
    mean, degrees = data.mean().to_numpy(), 4.0
    scale = np.diag(data.var(ddof=0)) * weight**2 / (weight + 1)
    for row in data.to_numpy():
        shape = scale * (weight + 1) / (weight * degrees)
        total += multivariate_t(mean, shape, df=degrees).logpdf(row)
        scale = scale + weight / (weight + 1) * np.outer(row - mean, row - mean)
        mean, weight, degrees = (weight * mean + row) / (weight + 1), weight + 1, degrees + 1
    assert score_dag("a -> b -> c <- a", data, "bge", prior=2) == pytest.approx(total)


@settings(max_examples=40)
@given(st.integers(0, 999), st.sampled_from(["log_likelihood", "aic", "bic", "bdeu", "bge"]))
def test_equivalent_dags_score_alike(seed, score):
    rng, data = np.random.default_rng(seed), measurements(seed, 4)
    if score == "bdeu" or (score != "bge" and seed % 2):
        data = (data > 5).astype(int) + (data > [6, 99, 7, 99])
    dag = DAG([pair for pair in combinations("abcd", 2) if rng.random() < 0.6], list("abcd"))
    scores = [score_dag(other, data, score) for other in dag.equivalent_dags()[:6]]
    assert scores == pytest.approx([score_dag(dag, data, score)] * len(scores), rel=1e-12)


@pytest.mark.parametrize(
    ("size", "dags", "classes"),
    [(1, 1, 1), (2, 3, 2), (3, 25, 11), (4, 543, 185), (5, 29281, 8782)],
)
def test_every_dag_is_ranked(size, dags, classes):
    data = measurements(2, size)
    ranking = rank_dags(data, "bge")
    table = ranking.table
    assert (len(table), table.graph.nunique(), table["class"].nunique()) == (dags, dags, classes)
    assert table.score.is_monotonic_decreasing and table["class"].is_monotonic_increasing
    assert table.weight.sum() == pytest.approx(1)
    np.testing.assert_allclose(table.weight / table.weight[0], np.exp(table.score - table.score[0]))
    for rank in range(0, dags, max(dags // 12, 1)):
        assert ranking[rank] == DAG(table.graph[rank], data.columns)
        assert table.score[rank] == pytest.approx(score_dag(ranking[rank], data, "bge"))


def test_the_true_class_wins_and_shares_its_weight():
    ranking = rank_dags(student().sample(3000, seed=1))
    assert {ranking[i] for i in range(3)} == set(student().graph.equivalent_dags())
    assert ranking.table.class_weight[0] > 0.99
    assert ranking.edge_weights.loc["I", "S"] == pytest.approx(2 / 3, abs=0.01)
    assert "25 DAGs in 11 equivalence classes" in ranking._repr_html_()


@pytest.mark.parametrize("score", ["bic", "bge"])
def test_units_do_not_change_the_weights(score):
    data = measurements(3)
    rescaled = rank_dags(data * [1e-6, 1, 1e9], score).edge_weights
    np.testing.assert_allclose(rescaled, rank_dags(data, score).edge_weights, atol=1e-9)


def test_the_kind_of_data():
    assert kind_of(pd.DataFrame({"a": [0, 1, 2.0], "b": list("xyx"), "c": True})) == "discrete"
    assert kind_of(pd.DataFrame({"a": range(20), "b": [0, 1] * 10})) == "gaussian"
    with pytest.raises(ValueError, match="mixes measurements"):
        kind_of(pd.DataFrame({"a": [0.5, 1.5], "b": ["x", "y"]}))


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="at most 5 nodes"):
        all_dags(range(6))
    with pytest.raises(ValueError, match="score must be one of"):
        score_dag("I", GRADES, "BIC")
    with pytest.raises(ValueError, match="text, not numbers"):
        score_dag("I", GRADES, "bge")
    with pytest.raises(ValueError, match="does not look categorical"):
        score_dag("a", measurements(0), "bdeu")
