import numpy as np
import pytest

from pgmkit.discovery.colide.algorithm import colide
from pgmkit.models.linear import LinearSEM


@pytest.fixture(scope="module")
def result():
    return colide(LinearSEM({("$\\x$", "y"): -2}).sample(500, seed=0), record=True)


def test_the_matrix_has_sources_in_rows_and_names_as_text(result):
    ax = result.plot_weights()
    ax.figure.canvas.draw()
    np.testing.assert_array_equal(ax.images[0].get_array(), result.weights)
    assert [text.get_position() for text in ax.texts] == [(1, 0)]


def test_the_path_is_drawn(result):
    np.testing.assert_array_equal(
        result.path.plot().lines[0].get_ydata(), result.path.weights[:, 0, 1]
    )
    assert result.path.plot("score").lines[0].get_ydata()[-1] == result.score
    assert result.path.plot("acyclicity").get_yscale() == "log"
