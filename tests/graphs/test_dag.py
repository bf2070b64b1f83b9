import copy
import pickle

import networkx as nx
import pytest

from pgmkit._messages import PgmkitWarning
from pgmkit.graphs.dag import DAG
from pgmkit.graphs.pdag import PDAG

OVERWEIGHT = DAG("dag{ o -> h; s -> h; s ->c }")
FAMILY = DAG("dag{ fo -> lo; fo -> do; bp -> do;do->hb }")


def statements(dag):
    return {(*sorted((s.x, s.y)), *s.given) for s in dag.implied_independencies()}


def test_the_overweight_queries_of_the_lecture():
    assert set(OVERWEIGHT.children("s")) == {"c", "h"}
    assert OVERWEIGHT.parents("h") == ("o", "s")
    assert [str(path) for path in OVERWEIGHT.paths("o", "c")] == ["o → h ← s → c"]
    assert [path.nodes for path in OVERWEIGHT.paths("s", "c", directed=True)] == [("s", "c")]
    assert OVERWEIGHT.paths("o", "c", directed=True) == []
    assert statements(OVERWEIGHT) == {("c", "h", "s"), ("c", "o"), ("o", "s")}
    assert OVERWEIGHT.factorisation() == "P(o) P(s) P(h | o, s) P(c | s)"


@pytest.mark.parametrize(
    ("x", "y", "given", "separated"),
    [
        ("fo", "hb", [], False),
        ("fo", "hb", ["do"], True),
        ("lo", "do", [], False),
        ("lo", "do", ["fo"], True),
        ("fo", "bp", [], True),
        ("fo", "bp", ["do"], False),
        ("fo", "bp", ["hb"], False),
    ],
)
def test_the_family_out_queries_of_the_lecture(x, y, given, separated):
    assert FAMILY.d_separated(x, y, given) is separated


def test_the_family_out_independencies_of_the_lecture():
    listed = ["bp fo", "bp hb do", "bp lo", "do lo fo", "fo hb do", "hb lo fo", "hb lo do"]
    assert statements(FAMILY) == {tuple(line.split()) for line in listed}
    assert FAMILY.topological_order() == ("fo", "bp", "lo", "do", "hb")


def test_a_path_names_its_roles_and_its_reason():
    dag = DAG("A <- Z1 -> Z2 -> Z3 <- B; Z3 -> D")
    [path] = dag.paths("A", "B")
    assert path.roles == ("fork", "chain", "collider")
    assert (path.blockers, path.is_back_door, path.is_directed) == (("Z3",), True, False)
    assert (
        path.reason == "Blocked: Z3 is a collider, and neither it nor any descendant is observed."
    )
    assert "its descendant D is observed" in dag.paths("A", "B", "D")[0].reason
    assert dag.paths("A", "B", ["Z2", "Z3"])[0].reason == "Blocked: Z2 is a chain and is observed."


def test_relatives_moral_graph_and_surgery():
    assert FAMILY.ancestors("hb") == {"fo", "bp", "do"}
    assert FAMILY.descendants(["fo", "do"]) == {"lo", "do", "hb"}
    assert FAMILY.markov_blanket("fo") == {"lo", "do", "bp"}
    assert FAMILY.moral_graph() == PDAG("lo -- fo -- do -- hb; fo -- bp -- do")
    assert FAMILY.do("do") == DAG("fo -> lo; do -> hb; bp")
    assert len(FAMILY.edges) == 4
    assert set(DAG("a -> c; b -> c").topological_orders()) == {tuple("abc"), tuple("bac")}


def test_latex_keeps_names_as_text():
    latex = DAG([("x1", "a_b$"), ("w_1_2", "a_b$")]).factorisation().latex
    assert latex == r"P(x_{1})\, P(w_{1,2})\, P(\mathrm{a\_b\$} \mid x_{1}, w_{1,2})"


def test_every_source_gives_an_equal_graph():
    dag = DAG("u [latent] x [exposure] u -> x -> y; z")
    copies = [DAG(dag), DAG(dag.to_networkx()), pickle.loads(pickle.dumps(dag)), copy.deepcopy(dag)]
    assert all(other == dag and other.exposure == {"x"} for other in copies)
    assert len({dag, DAG([("x", "y"), ("u", "x")], ["z"], latent="u"), eval(repr(dag))}) == 1
    assert dag != DAG("u -> x -> y; z")
    with pytest.raises(AttributeError):
        dag.nodes = ()


def test_names_may_be_any_hashable():
    dag = DAG([((0, 1), 0), (0, 1)])
    assert dag.d_separated((0, 1), 1, given=0)
    assert dag.descendants((0, 1)) == {0, 1}
    assert dag.ancestors([0, 1]) == {(0, 1), 0}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: FAMILY.parents("Fo"), "Did you mean 'fo'"),
        (lambda: FAMILY.parents(["fo"]), "one node"),
        (lambda: FAMILY.d_separated("fo", "hb", ["DO"]), "Did you mean 'do'"),
        (lambda: FAMILY.d_separated("fo", "hb", "fo"), "overlap"),
        (lambda: FAMILY.d_separated("fo", []), "at least one"),
        (lambda: FAMILY.adjustment_sets(), "Name the exposure"),
        (lambda: FAMILY.paths("fo", "hb", limit=0), "limit"),
        (lambda: DAG(["ab"]), "pair of names"),
        (lambda: DAG([("a", "b", 1.0)]), "pair of names"),
        (lambda: DAG(None), "list of pairs"),
        (lambda: DAG(nx.path_graph(3)), "undirected"),
        (lambda: DAG("a", positions={"a": (1,)}), "two finite numbers"),
        (lambda: PDAG("a -> b -- a"), "two edges"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_exponential_lists_are_cut_and_say_so():
    complete = DAG([(a, b) for b in range(25) for a in range(b)])
    ladder = DAG([e for i in range(25) for e in (("x", i), (i, -1 - i), (-1 - i, "y"))])
    for ask in (
        lambda: complete.paths(0, 1, limit=20),
        lambda: complete.equivalent_dags(limit=20),
        lambda: ladder.topological_orders(limit=20),
        lambda: ladder.minimal_separators("x", "y", limit=20),
        lambda: ladder.implied_independencies(limit=20),
    ):
        with pytest.warns(PgmkitWarning, match="cut at 20"):
            found = ask()
        assert (len(found), found.truncated) == (20, True)
        assert "cut at the limit" in repr(found)
    assert not FAMILY.paths("fo", "hb", limit=1).truncated


def test_a_long_chain_needs_no_recursion():
    chain = DAG([("a", 0), ("b", 0), *((i, i + 1) for i in range(5000))])
    assert len(chain.open_path("a", 5000).nodes) == 5002
    assert not chain.d_separated("a", "b", 5000)
    assert not chain.cpdag().undirected
    assert len(chain.do(0).cpdag().to_dag().edges) == 5000
    assert DAG(chain.to_dagitty()).parents("5000") == ("4999",)


def test_graphs_draw_themselves():
    assert "<svg" in FAMILY._repr_svg_()
    assert "<svg" in FAMILY.cpdag()._repr_svg_()
    assert {text.get_text() for text in FAMILY.plot(observed="hb").texts} == set(FAMILY.nodes)
