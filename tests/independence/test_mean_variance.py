import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import pgmkit as pk
from pgmkit.independence._invariance import _log_beta_tails


@given(
    st.integers(0, 999), st.lists(st.integers(3, 200), min_size=2, max_size=4), st.integers(0, 2)
)
def test_it_equals_scipy(seed, sizes, conditions):
    rng, c = np.random.default_rng(seed), np.repeat(range(len(sizes)), sizes)
    data = pd.DataFrame(rng.normal(size=(len(c), 3)), columns=["y", "a", "b"])
    data["y"] = data["y"] * (1 + rng.random() * c) + rng.random() * c + data["a"]
    names = ["a", "b"][:conditions]
    design = np.column_stack([np.ones(len(c)), data[names]])
    residuals = data["y"] - design @ np.linalg.lstsq(design, data["y"])[0]
    p = []
    for level in range(1 if len(sizes) == 2 else len(sizes)):
        a, b = residuals[c == level], residuals[c != level]
        f = (a.var() / b.var(), len(a) - 1, len(b) - 1)
        welch = stats.ttest_ind(a, b, equal_var=False).pvalue
        p.append(2 * min(welch, 2 * stats.f.cdf(*f), 2 * stats.f.sf(*f)))
    found = pk.mean_variance(data, c, "y", given=names).p_value
    assert found == pytest.approx(min(1, len(p) * min(p)), rel=1e-7, abs=0)


@given(st.floats(0.5, 1e5), st.floats(0.5, 1e5), st.floats(1e-12, 1 - 1e-9))
def test_beta_tails(a, b, quantile):
    x = stats.beta.ppf(quantile, a, b)
    expected = stats.beta.cdf(x, a, b), stats.beta.sf(x, a, b)
    assert np.exp(_log_beta_tails(a, b, x, 1 - x)) == pytest.approx(expected, rel=1e-6, abs=0)


def test_the_far_tail_matches_a_closed_form():
    assert _log_beta_tails(5000.0, 1.0, 0.1, 0.9)[0] == pytest.approx(5000 * np.log(0.1))


def test_it_sees_a_change_of_spread_that_fisher_z_misses():
    noise, c = np.random.default_rng(0).normal(size=400), np.repeat([0, 1], 200)
    data = pd.DataFrame({"c": c, "y": (1 + 2 * c) * noise})
    assert (
        pk.mean_variance(data, "c", "y").p_value < 1e-9 < 0.05 < pk.fisher_z(data, "c", "y").p_value
    )


def test_a_variable_held_fixed_in_one_context_depends_on_it():
    y = np.append(np.random.default_rng(0).normal(size=20), np.zeros(20))
    result = pk.mean_variance(pd.DataFrame({"y": y}), [0] * 20 + [1] * 20, "y")
    assert result.p_value < 1e-50 and np.isfinite(result.statistic)
