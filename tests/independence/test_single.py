import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import multigammaln

import pgmkit as pk

seeds = st.integers(0, 10_000)


def gaussian(seed):
    return pk.LinearSEM.random(nodes=5, edges=5, seed=seed).sample(40, seed=seed)


@given(seeds, st.integers(0, 3))
def test_fisher_z_is_a_correlation_of_residuals(seed, size):
    data = gaussian(seed)
    others = list(data)[2 : 2 + size]
    design = np.column_stack([np.ones(40), data[others]])
    pair = data[["X0", "X1"]].to_numpy()
    r = np.corrcoef((pair - design @ np.linalg.lstsq(design, pair)[0]).T)[0, 1]
    result = pk.fisher_z(data, "X0", "X1", others)
    assert result.partial_correlation == pytest.approx(r)
    assert result.p_value == pytest.approx(
        2 * stats.norm.sf(abs(np.arctanh(r)) * (37 - size) ** 0.5)
    )


@given(seeds, st.integers(0, 3), st.floats(4.5, 20), st.booleans())
def test_the_bayes_factor_is_a_ratio_of_wishart_marginals(seed, size, a, diagonal):
    data, root = gaussian(seed), np.random.default_rng(seed).normal(size=(5, 9))
    U = root @ root.T * (np.eye(5) if diagonal else 1)
    X = (data - data.mean()).to_numpy()

    def log_marginal(*columns):
        if not columns:
            return 0
        k, block = len(columns), np.ix_(columns, columns)
        df = a - 5 + k
        prior, posterior = (np.linalg.slogdet(m[block])[1] for m in (U, U + X.T @ X))
        gammas = multigammaln((df + 40) / 2, k) - multigammaln(df / 2, k)
        return gammas + df / 2 * prior - (df + 40) / 2 * posterior

    S = range(2, 2 + size)
    expected = log_marginal(0, *S) + log_marginal(1, *S) - log_marginal(*S) - log_marginal(0, 1, *S)
    options = {"a": a, "U": U, "prior_odds": 0.25, "standardise": False}
    result = pk.bayes_factor(data, "X0", "X1", [f"X{k}" for k in S], **options)
    assert result.log_bf01 == pytest.approx(expected, abs=1e-7)
    assert result.probability == pytest.approx(0.25 / (0.25 + np.exp(expected)))


@given(seeds, st.sampled_from([(pk.g_squared, "log-likelihood"), (pk.chi_squared, "pearson")]))
def test_count_tests_add_up_scipy_over_the_strata(seed, case):
    test, kind = case
    codes = np.random.default_rng(seed).integers([3, 2, 2], size=(200, 3))
    data = pd.DataFrame(codes, columns=list("xyz"))
    parts = [
        stats.chi2_contingency(pd.crosstab(rows["x"], rows["y"]), correction=False, lambda_=kind)
        for _, rows in data.groupby("z")
    ]
    statistic, df = sum(part.statistic for part in parts), sum(part.dof for part in parts)
    result = test(data, "x", "y", "z")
    assert (result.statistic, result.df) == (pytest.approx(statistic), df)
    assert result.p_value == pytest.approx(stats.chi2.sf(statistic, df))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: pk.fisher_z(d, "X0", "X0"), "different columns"),
        (lambda d: pk.fisher_z(d, "x0", "X1"), "Did you mean 'X0'"),
        (lambda d: pk.fisher_z(d[:4], "X0", "X1", "X2"), "Too few rows"),
        (lambda d: pk.bayes_factor(d, "X0", "X1", a=3), "above 4"),
        (lambda d: pk.bayes_factor(d, "X0", "X1", U=-np.eye(5)), "positive definite"),
        (lambda d: pk.g_squared(d, "X0", "X1"), "does not look categorical"),
    ],
)
def test_questions_that_have_no_answer(call, message):
    with pytest.raises(ValueError, match=message):
        call(gaussian(0))


def test_only_the_columns_in_the_question_are_validated():
    data = gaussian(0)
    assert pk.fisher_z(data.assign(note="text"), "X0", "X1") == pk.fisher_z(data, "X0", "X1")
