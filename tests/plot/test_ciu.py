import numpy as np
import pandas as pd
import pytest

import pgmkit as pk
from pgmkit.plot.style import rendered

LIMITS = {"$x_{": (0, 2), "<b>$y": (0, 1), "kind": [r"$\u$", "v"]}
ROWS = pd.DataFrame({"$x_{": np.linspace(0.5, 2, 25), "<b>$y": 1.0, "kind": "v"})


@pytest.fixture
def found():
    """An explanation whose model fails if it is called again."""
    weights = [3.0]
    ciu = pk.CIU(
        lambda t: weights[0] * t["$x_{"] + t["<b>$y"] + 2 * (t.kind == "v"),
        output_range=(0, 10),
        limits=LIMITS,
        outputs=r"$\cost$",
    )
    explanation = ciu.explain(ROWS, [*LIMITS, ("$x_{", "kind")])
    weights.clear()
    return explanation


def test_every_plot_draws_names_as_typed_without_the_model(found):
    plots = [lambda kind=kind: found.plot(kind) for kind in ("overlap", "bars", "influence", "pie")]
    plots += [lambda name=name: found.plot_curve(name, instance=3) for name in LIMITS]
    plots += [
        found.plot_surface,
        found.plot_beeswarm,
        lambda: found.plot_contrast(against_instance=9),
    ]
    assert len({rendered(plot, dpi=30) for plot in plots}) == len(plots)
    assert "<b>" not in found._repr_html_()


def test_the_marks_are_the_figures_of_the_table(found):
    widths = [bar.get_width() for bar in found.plot().patches]
    assert widths == pytest.approx([0.8, 0.6, 0.2, 0.1, 0.35, 0.15, 0.2, 0.1])
    x, y = found.plot_curve("$x_{").lines[0].get_data()
    np.testing.assert_allclose(y, 3 * x + 3)
    dots = found.plot_beeswarm("cu").collections[1].get_offsets()
    np.testing.assert_allclose(dots[:, 0], ROWS["$x_{"] / 2)


def test_what_was_not_kept_is_refused(found):
    with pytest.raises(ValueError, match="Explain it alone"):
        found.plot_curve("kind", instance=24)
    with pytest.raises(ValueError, match="coalition of two"):
        found.plot_surface("kind")
