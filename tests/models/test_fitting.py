import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta

from pgmkit._messages import PgmkitWarning
from pgmkit.datasets.networks import student
from pgmkit.models.network import BayesianNetwork

DATA = pd.DataFrame({"a": list("xxxxyy"), "b": [0, 0, 0, 1, 1, 1], "unused": np.nan})


def test_maximum_likelihood_is_the_share_of_cases():
    before = DATA.copy()
    fitted = BayesianNetwork.fit("a -> b", DATA)
    np.testing.assert_array_equal(fitted.counts("b"), [[3, 1], [0, 2]])
    np.testing.assert_array_equal(fitted.table("b"), [[0.75, 0.25], [0, 1]])
    assert fitted.query("a", {"b": 1})["x"] == pytest.approx(1 / 3)
    assert fitted.unseen.empty and DATA.equals(before)
    bounds = fitted.intervals("b").loc[("y", 0), ["lower", "upper"]]
    np.testing.assert_allclose(bounds, [0, beta(0.5, 2.5).ppf(0.975)])


def test_the_posterior_is_a_dirichlet():
    row = BayesianNetwork.fit("a -> b", DATA, prior=2).intervals("b", level=0.9).loc["x", 0]
    np.testing.assert_allclose(row, [3, 5 / 8, *beta(5, 3).interval(0.9)])


def test_intervals_cover_the_truth_as_often_as_they_claim():
    bn, hits = student(), []
    for seed in range(100):
        bounds = BayesianNetwork.fit(bn.graph, bn.sample(300, seed=seed), prior=1).intervals("G")
        hits += list(bn.table("G").stack().between(bounds.lower, bounds.upper))
    assert 0.92 < np.mean(hits) < 0.98


@pytest.mark.parametrize("prior", [0, 1])
def test_unseen_parent_states_are_uniform_and_reported(prior):
    with pytest.warns(PgmkitWarning, match="1 row in the tables of 'b'"):
        fitted = BayesianNetwork.fit("a -> b", DATA, prior=prior, states={"a": ["z", "y", "x"]})
    assert fitted.unseen.to_dict("records") == [{"node": "b", "given": {"a": "z"}}]
    np.testing.assert_array_equal(fitted.counts("b"), [[0, 0], [0, 2], [3, 1]])
    np.testing.assert_array_equal(fitted.table("b").loc["z"], [0.5, 0.5])


def test_missing_values_are_dropped_only_on_request():
    data = DATA.assign(a=[None, *"xxxyy"])
    with pytest.raises(ValueError, match="missing in column 'a'"):
        BayesianNetwork.fit("a -> b", data)
    with pytest.warns(PgmkitWarning, match="Dropped 1 of 6"):
        assert BayesianNetwork.fit("a -> b", data, missing="drop").counts("a").sum(axis=None) == 5


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        ("A -> b", {}, "Did you mean 'a'"),
        ("a <-> b", {}, "latent"),
        ("a -> b", {"prior": -1}, "prior"),
        ("a -> b", {"states": {"a": ["x"]}}, "holds 'y'"),
        ("a -> b", {"states": {"a": "xy"}}, "list of names"),
    ],
)
def test_bad_input_is_named(graph, options, message):
    with pytest.raises(ValueError, match=message):
        BayesianNetwork.fit(graph, DATA, **options)
