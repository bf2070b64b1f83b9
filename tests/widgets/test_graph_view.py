import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pgmkit as pk
from pgmkit.widgets import GraphView


def from_page(view, event, **details):
    """Deliver a message as graph_view.js sends it."""
    view._handle_custom_msg({"event": event, "version": view._scene["version"], **details}, [])


def drawn(view):
    return {node["name"]: node for node in view._scene["nodes"]}


def test_a_click_observes_and_a_second_one_forgets():
    view = GraphView("a -> b; b [latent]")
    from_page(view, "node", node=0)
    assert view.observed == {"a"}
    assert [node["marks"] for node in drawn(view).values()] == [["observed"], ["latent"]]
    view.click("a")
    assert view.observed == set()
    with pytest.raises(ValueError, match="Did you mean 'a'"):
        view.click("A")


@given(st.lists(st.tuples(st.sampled_from("abcde"), st.sampled_from("abcde")), max_size=12))
def test_the_editor_takes_just_the_edges_that_close_no_cycle(attempts):
    view, edges = GraphView("a; b; c; d; e", editable=True), set()
    for edge in attempts:
        view.add_edge(*edge)
        if nx.is_directed_acyclic_graph(nx.DiGraph([*edges, edge])):
            edges.add(edge)
        else:
            assert "would close the cycle" in view.message
        assert set(view.graph.edges) == edges


def test_editing_from_the_page():
    edits = []
    view = GraphView("a -> b", editable=True, on_edit=edits.append)
    from_page(view, "add", name=" c ")
    from_page(view, "node", node=1)
    from_page(view, "node", node=2)
    from_page(view, "edge", edge=0)
    from_page(view, "remove", node=0)
    assert edits == list(map(pk.DAG, ["a -> b; c", "a -> b -> c", "a; b -> c", "b -> c"]))


@pytest.mark.parametrize(
    ("event", "details", "message"),
    [
        ("add", {"name": " "}, "Type a name first."),
        ("add", {"name": "a"}, "There is a node a already."),
        ("add", {"name": "c"}, "The editor holds at most 2 nodes."),
        ("remove", {}, "Click a node first."),
    ],
)
def test_a_refused_edit_says_why(event, details, message):
    view = GraphView("a -> b", editable=True, limit=2)
    from_page(view, event, **details)
    assert (view.message, view.graph) == (message, pk.DAG("a -> b"))


def test_delete_does_nothing_outside_the_editor():
    view = GraphView("a -> b")
    from_page(view, "remove", node=0)
    assert view.graph == pk.DAG("a -> b")


def test_a_click_on_an_old_picture_is_dropped():
    view = GraphView("a -> b -> c", editable=True)
    old = view._scene["version"]
    for _ in range(2):  # A double click on one edge must not remove the next one too.
        from_page(view, "edge", edge=0, version=old)
    assert view.graph == pk.DAG("a; b -> c")


def test_a_dragged_node_stays_until_tidied():
    view = GraphView("a -> b")
    start = drawn(view)["a"]["x"]
    from_page(view, "move", node=0, to=[300, 40])
    view.show(view.graph, observed="b")
    assert drawn(view)["a"]["x"] == 300 < view._scene["width"]
    from_page(view, "tidy")
    assert drawn(view)["a"]["x"] == start


def test_bars_never_round_the_possible_to_zero():
    clicks = []
    bars = {"a": {0: 0.0, 1: 1e-9, 2: 1 - 1e-9}}
    view = GraphView("a", bars=bars, on_bar=lambda *click: clicks.append(click))
    assert [text for *_, text in drawn(view)["a"]["bars"]] == ["0%", "<0.1%", ">99.9%"]
    from_page(view, "node", node=0, bar=0)
    assert clicks == [("a", 0)]


def test_an_error_in_a_callback_is_shown():
    view = GraphView("a", on_node=lambda node: pk.DAG("b").parents(node))
    from_page(view, "node", node=0)
    assert "There is no node 'a'" in view.message


def test_a_large_graph_is_cut_and_says_so():
    view = GraphView(pk.datasets.network("andes").graph)
    assert len(drawn(view)) <= 50
    assert "of 223 nodes" in view.message
