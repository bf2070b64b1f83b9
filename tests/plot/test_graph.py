import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pgmkit as pk
from pgmkit.graphs.layout import lay_out
from pgmkit.graphs.sketch import Sketch
from pgmkit.plot.graph import graph_svg


@given(st.integers(0, 10_000), st.integers(0, 22))
def test_arrows_point_down_and_nothing_runs_through_a_node(seed, edges):
    dag = pk.LinearSEM.random(nodes=12, edges=edges, seed=seed).graph
    layout = lay_out(Sketch.of(dag))
    centres, halves = layout.centres, {n: np.divide(s, 2) for n, s in layout.sizes.items()}
    for a, b in itertools.combinations(dag.nodes, 2):
        assert (np.abs(centres[a] - centres[b]) >= halves[a] + halves[b]).any()
    for a, b in dag.edges:
        assert centres[a][1] < centres[b][1]
        knots = [centres[a], *layout.bends[a, b], centres[b]]
        line = np.vstack([np.linspace(p, q, 60) for p, q in itertools.pairwise(knots)])
        for node in set(dag.nodes) - {a, b}:
            assert (np.hypot(*((line - centres[node]) / halves[node]).T) > 1).all()


def test_names_stay_text():
    names = ["$x_$", "<script>", r"\frac"]
    graph = pk.DAG([names[:2], names[1:]])
    ax = pk.plot.draw_graph(graph)
    ax.figure.canvas.draw()
    assert [text.get_text() for text in ax.texts] == names
    assert "<script>" not in graph_svg(graph)


def test_a_large_network_shows_a_part_and_says_so():
    result = pk.pc(pk.datasets.tissue())
    texts = [text.get_text() for text in result.plot().texts]
    assert len(texts) <= 51
    assert "of 500 nodes" in texts[0]
    hub = result.hubs().index[0]
    near = {text.get_text() for text in result.plot(hub, radius=1).texts}
    assert near == {hub, *result.neighbours(hub)}
    with pytest.raises(ValueError, match=f"Did you mean '{hub}'"):
        result.plot(hub.lower())
