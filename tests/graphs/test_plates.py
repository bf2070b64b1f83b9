import pytest
from matplotlib.patches import Rectangle

from pgmkit.graphs.dag import DAG
from pgmkit.graphs.plates import PlateDiagram

CROSSED = PlateDiagram(
    "s -> user -> r <- item <- t; noise -> r", {"U": ["user", "r"], "I": ["item", "r"]}
)
NESTED = PlateDiagram("a -> b -> c -> d; a -> d; e -> c", {"N": ["a", "c", "d"], "M": "c"})


def test_naive_bayes_features_are_independent_given_the_class():
    dag = PlateDiagram.naive_bayes().unroll(D=4)
    assert dag == DAG("Y -> {X_1 X_2 X_3 X_4}")
    assert dag.d_separated("X_1", "X_4", "Y")


def test_an_hmm_unrolls_into_a_chain():
    dag = PlateDiagram.hmm().unroll(T=3)
    assert dag == DAG("z_1 -> z_2 -> z_3; z_1 -> x_1; z_2 -> x_2; z_3 -> x_3")
    assert dag.positions["x_3"] == (3, 1)


def test_lda_words_see_their_own_topic_choice_and_every_topic():
    lda = PlateDiagram.lda()
    dag = lda.unroll(M=2, N=3, K=4)
    assert (len(dag.nodes), len(dag.edges)) == (2 + 2 + 6 + 6 + 4, 2 + 6 + 6 + 4 + 24)
    assert set(dag.parents("w_2_3")) == {"z_2_3", "phi_1", "phi_2", "phi_3", "phi_4"}
    assert dag.parents("z_2_3") == ("theta_2",)
    assert lda.copies(lda.observed, M=1, N=2, K=1) == {"w_1_1", "w_1_2"}


def test_crossed_plates_share_their_indices():
    assert set(CROSSED.unroll(U=2, I=3).parents("r_2_3")) == {"user_2", "item_3", "noise"}


@pytest.mark.parametrize("diagram", [PlateDiagram.hmm(), PlateDiagram.lda(), CROSSED, NESTED])
def test_each_box_holds_exactly_its_nodes(diagram):
    ax = diagram.plot()
    boxes = [patch.get_bbox() for patch in ax.patches if isinstance(patch, Rectangle)]
    at = {text.get_text(): text.get_position() for text in ax.texts}
    for box, nodes in zip(boxes, diagram.plates.values(), strict=True):
        assert {node for node in diagram.graph.nodes if box.contains(*at[node])} == nodes
    assert "<svg" in diagram._repr_svg_()


def test_sizes_draw_the_unrolled_graph():
    assert len(PlateDiagram.naive_bayes().plot(D=4).texts) == 5


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: PlateDiagram.lda().unroll(M=2, N=2), "plate K"),
        (lambda: PlateDiagram.hmm().unroll(t=2), "Did you mean 'T'"),
        (lambda: PlateDiagram.lda().unroll(M=10**6, N=10**6, K=2), "smaller sizes"),
        (lambda: PlateDiagram.lda().unroll(M=100, N=100, K=100), "smaller sizes"),
        (lambda: PlateDiagram("x; x_1", {"N": "x"}).unroll(N=2), "share a name"),
        (lambda: PlateDiagram("a -> b", {"T": "b"}, steps={"T": [("a", "b")]}), "on that plate"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
