import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pgmkit.discovery.colide.adam import _gradient
from pgmkit.discovery.colide.newton import newton_path
from pgmkit.discovery.colide.objective import STAGES, Score, acyclicity, invert
from pgmkit.models.linear import LinearSEM

C = LinearSEM.random(5, 6, seed=0).covariance.to_numpy()
matrices = st.integers(0, 999).map(lambda s: np.random.default_rng(s).uniform(-0.35, 0.35, (5, 5)))


def finite_differences(score, W, mu, s):
    def objective(weights):
        return mu * score(weights) + acyclicity(weights, s)

    nudges = 1e-7 * np.eye(W.size).reshape(-1, *W.shape)
    return np.reshape([objective(W + e) - objective(W - e) for e in nudges], W.shape) / 2e-7


@given(matrices, st.sampled_from([0.7, 1.0]))
def test_h_and_the_inverse_agree_with_lapack(W, s):
    A, M = s * np.eye(5) - W * W, np.empty((5, 5))
    assert acyclicity(W, s) == pytest.approx(5 * np.log(s) - np.linalg.slogdet(A)[1])
    assert invert(W, s, M)
    np.testing.assert_allclose(M, np.linalg.inv(A))


def test_h_is_zero_on_a_dag_and_infinite_outside_its_domain():
    assert acyclicity(100 * LinearSEM.random(30, 200, seed=0).weights) == 0
    two_strong_loops = np.kron(np.eye(2), [[0, 2.0], [2, 0]])  # whose determinant is positive
    assert acyclicity(two_strong_loops) == np.inf
    assert not invert(two_strong_loops, 1.0, np.empty((4, 4)))


@given(matrices, st.integers(0, 2))
def test_the_gradient_agrees_with_finite_differences(W, noise):
    score = Score(C, noise, 0.05, 1e-6, ~np.eye(5, dtype=bool))
    M, G = np.empty((2, 5, 5))
    invert(W, 0.9, M)
    _gradient(W, M, C, C @ W, score.sigma(W), 0.05, 0.3, G)
    np.testing.assert_allclose(G, finite_differences(score, W, 0.3, 0.9), atol=1e-5)


@pytest.mark.parametrize("noise", range(3))
def test_newton_descends_to_a_stationary_point_of_the_published_objective(noise, monkeypatch):
    monkeypatch.setattr("pgmkit.discovery.colide.newton.TOLERANCE", 1e-13)
    score = Score(C, noise, 0.05, 1e-6, ~np.eye(5, dtype=bool))
    path = [(step.stage, step.weights.copy()) for step in newton_path(score, None, lambda: None)]
    for stage, (mu, s) in enumerate(STAGES):
        frames = [W for at, W in path if at == stage]
        assert (np.diff([mu * score(W) + acyclicity(W, s) for W in frames]) < 1e-12).all()
        W = frames[-1]
        slope = finite_differences(score, W, mu, s) / mu
        assert np.abs(slope[W != 0]).max() < 1e-3
        assert np.abs(slope[(W == 0) & score.allowed]).max(initial=0) < 0.05 + 1e-3
