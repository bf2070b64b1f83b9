import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pgmkit.graphs.dag import DAG
from pgmkit.models.linear import LinearSEM

MEDIATION = LinearSEM(
    {("x", "m"): 2.0, ("m", "y"): 0.5, ("x", "y"): -0.25}, sigma={"y": 3}, intercepts={"x": 1}
)


def test_moments_by_hand():
    assert MEDIATION.mean.tolist() == [1, 2, 0.75]
    expected = [[1, 2, 0.75], [2, 5, 2], [0.75, 2, 0.75**2 + 0.25 + 9]]
    np.testing.assert_allclose(MEDIATION.covariance, expected)


@pytest.mark.parametrize(
    ("noise", "skew", "kurtosis"),
    [("normal", 0, 0), ("exponential", 2, 6), ("laplace", 0, 3), ("gumbel", 1.14, 2.4)],
)
def test_samples_have_the_moments_of_the_model_and_the_shape_of_the_noise(noise, skew, kurtosis):
    model = LinearSEM(MEDIATION.weights, sigma=[1, 1, 3], intercepts={"x": 1}, noise=noise)
    data = model.sample(200_000, seed=0)
    np.testing.assert_allclose(data.mean(), MEDIATION.mean, atol=0.03)
    np.testing.assert_allclose(data.cov(), MEDIATION.covariance, rtol=0.04)
    assert stats.skew(data["x"]) == pytest.approx(skew, abs=0.1)
    assert stats.kurtosis(data["x"]) == pytest.approx(kurtosis, abs=0.6)


@given(st.integers(1, 9), st.floats(0, 1), st.sampled_from(["er", "sf"]), st.integers(0, 999))
def test_random_models(nodes, density, graph, seed):
    edges = round(density * nodes * (nodes - 1) / 2)
    model = LinearSEM.random(nodes, edges, seed, graph=graph, weights=(0.1, 1))
    W = model.weights.to_numpy()
    assert model.graph.nodes == tuple(f"X{i}" for i in range(nodes))
    assert len(model.graph.edges) == np.count_nonzero(W) == edges
    assert ((np.abs(W[W != 0]) >= 0.1) & (np.abs(W[W != 0]) <= 1)).all()
    paths = nx.all_simple_paths(nx.DiGraph(W), 0, nodes - 1)
    by_paths = sum(np.prod(W[path[:-1], path[1:]]) for path in paths)
    assert model.total_effect("X0", f"X{nodes - 1}") == pytest.approx(by_paths)


def test_a_seed_fixes_everything_and_the_noise_leaves_the_weights_alone():
    first, again = (LinearSEM.random(20, 40, 1, variances="unequal") for _ in range(2))
    assert first.sample(5, seed=2).equals(again.sample(5, seed=2))
    assert not first.sample(5, seed=2).equals(first.sample(5, seed=3))
    assert (first.sigma**2).between(0.5, 10).all() and first.sigma.nunique() == 20
    quiet = LinearSEM.random(20, 40, 1, sigma=0.1, noise="gumbel")
    assert quiet.weights.equals(first.weights) and (quiet.sigma == 0.1).all()


def test_scale_free_graphs_have_hubs_and_numbering_hides_the_order():
    er, sf = (LinearSEM.random(500, 1000, 0, graph=g).weights.to_numpy() != 0 for g in ("er", "sf"))
    assert sf.sum(axis=0).max() > 3 * er.sum(axis=0).max()
    assert 400 < np.triu(er).sum() < 600


def test_an_intervention_cuts_the_parents_and_keeps_the_individuals():
    assert set(MEDIATION.do({"m": 4}).graph.edges) == {("m", "y"), ("x", "y")}
    seen, done = MEDIATION.sample(9, seed=0), MEDIATION.sample(9, seed=0, do={"m": 4})
    assert (done["m"] == 4).all() and done["x"].equals(seen["x"])
    np.testing.assert_allclose(done["y"] - seen["y"], 0.5 * (4 - seen["m"]))


def test_fit_is_least_squares_in_any_units():
    data = MEDIATION.sample(30, seed=0).assign(x=lambda t: t.x * 1e-12, note="text")
    fitted = LinearSEM.fit("m -> y", data)
    line = stats.linregress(data["m"], data["y"])
    assert fitted.weights.loc["m", "y"] == pytest.approx(line.slope)
    assert fitted.intercepts["y"] == pytest.approx(line.intercept)
    assert fitted.sigma["y"] == pytest.approx(line.stderr * data["m"].std() * np.sqrt(29))
    assert fitted.sigma["m"] == pytest.approx(data["m"].std())
    tiny, usual = (LinearSEM.fit(MEDIATION.graph, t) for t in (data, MEDIATION.sample(30, seed=0)))
    assert tiny.total_effect("x", "y") == pytest.approx(1e12 * usual.total_effect("x", "y"))


def test_matrices_are_read_by_label_and_names_are_kept():
    assert LinearSEM(MEDIATION.weights.iloc[::-1]).weights.equals(MEDIATION.weights)
    assert LinearSEM(np.array([[0, 2], [0, 0]]), nodes=["a", "b"]).graph == DAG("a -> b")
    odd = LinearSEM({((1, 2), 0): 1.0})
    assert list(odd.do({0: 1}).sample(2)) == [(1, 2), 0]


def test_a_model_cannot_be_changed_through_its_tables():
    sigma, weights = MEDIATION.sigma, MEDIATION.weights
    sigma["x"] = 9
    with pytest.raises(ValueError, match="read-only"):
        weights.iloc[0, 1] = 9
    assert MEDIATION.sigma["x"] == 1


def test_it_draws_its_weights():
    assert {"2", "0.5", "-0.25"} <= {text.get_text() for text in MEDIATION.plot().texts}
    assert MEDIATION._repr_svg_().startswith("<svg")


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: LinearSEM({("a", "b"): 1, ("b", "a"): 1}), "cycle"),
        (lambda: LinearSEM({"ab": 1}), "pair"),
        (lambda: LinearSEM([("a", "b"), ("b", "c")]), "square matrix"),
        (lambda: LinearSEM({("a", "b"): np.nan}), "finite"),
        (lambda: LinearSEM({("a", "b"): 1}, sigma={"A": 1}), "Did you mean 'a'"),
        (lambda: LinearSEM({("a", "b"): 1}, sigma=[1, -1]), "negative for 'b'"),
        (lambda: LinearSEM({("a", "b"): 1}, sigma=[1]), "1 values for 2"),
        (lambda: LinearSEM(pd.DataFrame([[0]], ["a"], ["b"])), "same names"),
        (lambda: LinearSEM.random(4, 7), "at most 6 edges"),
        (lambda: LinearSEM.random(10**9, 1), "at most 10,000 nodes"),
        (lambda: LinearSEM.random(4, 2, weights=(2, 1)), "low"),
        (lambda: MEDIATION.sample(10**12), "fewer rows"),
        (lambda: MEDIATION.do({"M": 1}), "Did you mean 'm'"),
        (lambda: LinearSEM.fit("x -> Y", MEDIATION.sample(9)), "Did you mean 'y'"),
        (lambda: LinearSEM.fit(MEDIATION.graph, MEDIATION.sample(3)), "at least 4 rows"),
        (lambda: LinearSEM.fit("x -> y <- z", MEDIATION.sample(9).eval("z = 2 * x")), "collinear"),
    ],
)
def test_bad_input(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()
