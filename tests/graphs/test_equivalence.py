import copy
from collections import defaultdict
from itertools import combinations, product

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pgmkit.graphs.dag import DAG
from pgmkit.graphs.equivalence import Orientation, meek_step
from pgmkit.graphs.pdag import PDAG
from pgmkit.models.ranking import all_dags


def colliders(edges, skeleton):
    pairs = combinations(sorted(edges), 2)
    return {(a, b, c) for (a, b), (c, d) in pairs if b == d and frozenset((a, c)) not in skeleton}


def test_every_class_on_four_nodes():
    classes = defaultdict(set)
    for dag in all_dags(range(4)):
        skeleton = frozenset(map(frozenset, dag.edges))
        classes[skeleton, frozenset(colliders(dag.edges, skeleton))].add(dag)
    assert len(classes) == 185
    for members in classes.values():
        [cpdag] = {dag.cpdag() for dag in members}
        assert set(cpdag.directed) == set.intersection(*(set(dag.edges) for dag in members))
        listed = cpdag.to_dag().equivalent_dags()
        assert (set(listed), len(listed)) == (members, len(members))


@settings(max_examples=400)
@given(st.lists(st.sampled_from("  ---->><"), min_size=15, max_size=15), st.integers(4, 6))
def test_the_dags_of_any_pdag_equal_brute_force(marks, size):
    marked = list(zip(combinations(range(size), 2), marks, strict=False))
    directed = [pair[:: 1 if mark == ">" else -1] for pair, mark in marked if mark in "<>"]
    undirected = [pair for pair, mark in marked if mark == "-"][:7]
    skeleton = set(map(frozenset, directed + undirected))
    expected = []
    for choice in product(*((pair, pair[::-1]) for pair in undirected)):
        edges = [*directed, *choice]
        same = colliders(edges, skeleton) == colliders(directed, skeleton)
        if same and nx.is_directed_acyclic_graph(nx.DiGraph(edges)):
            expected.append(sorted(edges))
    found = PDAG(range(size), directed, undirected).dags()
    assert sorted(sorted(dag.edges) for dag in found) == sorted(expected)


@pytest.mark.parametrize(
    ("rule", "directed", "undirected", "triple"),
    [
        (1, [(2, 0)], [(0, 1)], (1, 0, 2)),
        (2, [(0, 2), (2, 1)], [(0, 1)], None),
        (3, [(2, 1), (3, 1)], [(0, 1), (0, 2), (0, 3)], (2, 0, 3)),
        (4, [(2, 3), (3, 1)], [(0, 1), (0, 2), (0, 3)], (1, 0, 2)),
    ],
)
def test_each_rule(rule, directed, undirected, triple):
    graph = Orientation(4, directed, undirected)
    lists = (graph.parents, graph.children, graph.neighbours)
    before = copy.deepcopy(lists)
    assert meek_step(*lists) == [(0, 1, rule)]
    assert lists == before
    assert meek_step(*lists, rules={1, 2, 3, 4} - {rule}) == []
    if triple:
        assert meek_step(*lists, {triple}) == []
        graph.adjacent[triple[0]].add(triple[2])
        graph.adjacent[triple[2]].add(triple[0])
        assert meek_step(*lists, adjacent=graph.adjacent) == []


def test_a_pdag_from_data_may_fit_no_dag():
    for text in ("a -> b -> c -> a", "a -- b -- c -- d -- a", "a <-> b"):
        assert PDAG(text).dags() == []
        with pytest.raises(ValueError, match="No DAG fits"):
            PDAG(text).to_dag()


def test_pdag_views():
    pdag = PDAG(["ab", "d"], [("ab", "x")], [("x", "d")], [("d", "ab")])
    assert (pdag.undirected, pdag.conflicts) == ((("d", "x"),), (("ab", "d"),))
    assert (pdag.parents("x"), pdag.children("x"), pdag.adjacent("x")) == (("ab",), (), ("ab", "d"))
    assert pdag.to_networkx().edges["x", "d"] == {"kind": "undirected"}
    assert len({pdag, eval(repr(pdag))}) == 1
    assert DAG("a -> b").cpdag() == PDAG("b -- a") != PDAG("a <-> b")


def test_edges_are_not_taken_for_a_pdags_nodes():
    with pytest.raises(ValueError, match="directed="):
        PDAG([("a", "b")])
    assert PDAG([("a", "b")], directed=[]).nodes == (("a", "b"),)
