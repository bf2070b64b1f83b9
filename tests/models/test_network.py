import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from pgmkit._messages import PgmkitWarning
from pgmkit.datasets.networks import NETWORKS, family_out, network, student
from pgmkit.models.factor import Factor
from pgmkit.models.network import BayesianNetwork


def test_the_student_numbers_of_the_lecture():
    bn = student()
    np.testing.assert_allclose(bn.query(["I", "S"]), [0.665, 0.035, 0.06, 0.24])
    np.testing.assert_allclose(bn.query("I"), [0.7, 0.3])
    np.testing.assert_allclose(bn.query("S", {"I": "i0"}), [0.95, 0.05])
    assert bn.joint()["i1", "s1", "g2"] == pytest.approx(0.0408)
    assert (bn.parameter_count, bn.joint_parameter_count, len(bn.joint())) == (7, 11, 12)
    assert bn.query("G", {"S": "s1"})["g1"] > bn.query("G", {"S": "s0"})["g1"]
    np.testing.assert_allclose(bn.query("G", {"I": "i1", "S": "s1"}), [0.74, 0.17, 0.09])


def test_family_out_explains_away():
    bn = family_out()
    assert bn.query("fo", {"lo": "true", "hb": "false"})["true"] == pytest.approx(
        0.500552, abs=5e-7
    )
    assert (bn.parameter_count, bn.joint_parameter_count) == (10, 31)
    dog_out = bn.query("bp", {"do": "true"})["true"]
    assert bn.query("bp", {"do": "true", "fo": "false"})["true"] > dog_out > 0.01
    assert bn.query("bp", do={"do": "true"})["true"] == pytest.approx(0.01)
    assert family_out(long_names=True).graph.parents("hear_bark") == ("dog_out",)


def test_parameter_counts_match_the_bnlearn_repository():
    counts = {name: network(name).parameter_count for name in NETWORKS}
    published = {"asia": 18, "alarm": 509, "child": 230, "hepar2": 1453, "andes": 1157}
    assert published.items() <= counts.items()
    with pytest.raises(ValueError, match="Did you mean 'alarm'"):
        network("Alarm")


def test_every_way_of_typing_a_network_agrees():
    bn = family_out()
    states = dict.fromkeys(bn.nodes, ("true", "false"))
    frames = {node: bn.table(node) for node in bn.nodes}
    arrays = {node: frame.to_numpy() for node, frame in frames.items()} | {
        "fo": 0.15,
        "bp": [0.01, 0.99],
    }
    swapped = frames | {"do": frames["do"].swaplevel().iloc[::-1, ::-1]}
    for other in (
        BayesianNetwork(frames),
        BayesianNetwork(bn.graph, arrays, states=states),
        BayesianNetwork(bn.graph, swapped, states=states),
        pickle.loads(pickle.dumps(bn)),
    ):
        pd.testing.assert_series_equal(other.joint(), bn.joint())


def test_replace_changes_one_table_of_a_copy():
    bn = family_out()
    changed = bn.replace({"fo": 0.5, "lo": {"true": 1, "false": {"false": 1}}})
    assert changed.query("lo")["true"] == pytest.approx(0.5)
    assert bn.query("fo")["true"] == pytest.approx(0.15)


def test_rows_whose_order_is_unclear_get_a_warning():
    rows = {(a, b): 0.5 for a in ("true", "false") for b in ("true", "false")}
    with pytest.warns(PgmkitWarning, match=r"'c \| b, a'"):
        BayesianNetwork("b; a -> c; b -> c", {"a": 0.1, "b": 0.2, "c": rows})


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"a": [0.5, 0.4]}, "'a' sum to 0.9"),
        ({"a": [1.5, -0.5]}, "between 0 and 1"),
        ({"a": [np.nan, 1]}, "between 0 and 1"),
        ({"a": ["x", "y"]}, "must hold numbers"),
        ({"a": []}, "'a'"),
        ({"a": None}, "'a'"),
        ({"b | a": {"true": 0.5}}, "Add one for 'a'"),
        ({"a": 0.5, "b | a": {"true": 0.5}}, "no row given a=false"),
        ({"a": 0.5, "b | a": {"True": 0.5, "false": 0.5}}, "Did you mean 'true'"),
        ({"a": 0.5, "b | a": {"true": 0.5, "false": 2}}, "'b' given a=false"),
        ({"a": 0.5, "b | a": {"true": [0.5, 0.5], "false": [1]}}, "each of its 2 states"),
        ({"a": 0.5, "b | a": {"true": {"x": 1, "y": 0}, "false": 0.5}}, "One number"),
        ({"a": 0.5, "b | a": 0.5}, "needs a row for each"),
        ({"a": 0.5, "b | a": np.ones((3, 1))}, "needs shape"),
        ({"a": 0.5, "b": 0.5, "c | a, b": {"true": 0.5}}, "one state for each"),
        ({"a": 0.5, "b": {"true": [0.5, 0.5], "false": [0.5, 0.5]}}, "Name its parents"),
        ({"a | b": {}, "b | a": {}}, "cycle"),
        ({"a": 0.5, "a |": 0.5}, "two tables"),
    ],
)
def test_a_bad_table_is_named(tables, message):
    with pytest.raises(ValueError, match=message):
        BayesianNetwork(tables)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda bn: bn.query("FO"), "Did you mean 'fo'"),
        (lambda bn: bn.query(["fo", "fo"]), "each once"),
        (lambda bn: bn.query("fo", {"lo": "True"}), "'lo'.*Did you mean 'true'"),
        (lambda bn: bn.marginals({"lo": ["true"]}), "one state"),
        (lambda bn: bn.marginals(["lo"]), "node: state"),
        (lambda bn: bn.marginals(do={"Lo": "true"}), "Did you mean 'lo'"),
        (lambda bn: bn.sample(0), "at least 1"),
        (lambda bn: bn.sample(10**10), "at most"),
        (lambda bn: bn.replace({"lo | bp": {"true": 1, "false": 0}}), "parents in the graph"),
        (lambda bn: network("alarm").joint(), "fewer nodes"),
        (lambda bn: Factor({"fo": "xy"}, [1, 1]) * bn.factors()[0], "same states"),
    ],
)
def test_a_bad_question_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(family_out())


def test_samples_follow_the_joint_and_the_seed():
    bn = network("asia")
    data = bn.sample(100_000, seed=0)
    joint = bn.joint()
    counts = data.value_counts().reindex(joint.index, fill_value=0)
    assert counts.between(*binom.interval(1 - 0.01 / len(joint), len(data), joint)).all()
    assert data.equals(bn.sample(100_000, seed=0))
    forced = bn.sample(2000, seed=0, do={"lung": "yes"})
    assert set(forced.lung) == set(forced.either) == {"yes"}
    assert (forced.smoke == "yes").mean() == pytest.approx(0.5, abs=0.05)


def test_displays_keep_names_as_text():
    bn = BayesianNetwork({"<i>": {"<u>": 0.5, "v": 0.5}, "c | <i>": {"<u>": 0.1, "v": 0.2}})
    for shown in (bn, bn.marginals({"<i>": "<u>"}), bn.factors()[1]):
        html = shown._repr_html_()
        assert "&lt;u&gt;" in html and "<u>" not in html and "<i>" not in html
    assert "c: true 0.15, false 0.85" in repr(bn.marginals())
