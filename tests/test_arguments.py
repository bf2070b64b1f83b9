"""The forms in which other programs hand over names, tables and paths."""

import copy
import io
import pickle

import numpy as np
import pandas as pd
import pytest

import pgmkit as pk

A, B, C = NAMES = [("u", 1), ("u", 2), ("v", 1)]


@pytest.fixture
def chain():
    return pk.LinearSEM({("a", "b"): 1.0, ("b", "c"): 1.0}).sample(300, seed=0)


@pytest.mark.parametrize("levels", [False, True])
def test_a_tuple_can_be_one_name(chain, levels):
    data = chain.set_axis(pd.Index(NAMES, tupleize_cols=levels), axis=1)
    assert pk.pc(data).hubs().to_dict() == {B: 2, A: 1, C: 1}
    assert pk.fisher_z(data, A, C, given=B).p_value == pk.fisher_z(chain, "a", "c", "b").p_value
    context = [0, 1] * 150
    assert pk.mean_variance(data, context, C, given=B).given == (B,)
    assert pk.most_variable(data, 1, keep=A).columns.tolist() == [A, C]
    assert pk.only_sources(A, data) == [(B, None), (C, None)]


def test_every_resample_gets_what_a_generator_held(chain):
    forbidden = (pair for pair in [("a", "b"), ("b", "a")])
    result = pk.bootstrap(pk.pc, chain, 4, forbidden=forbidden)
    assert (result.frequency("a", "b"), result.frequency("b", "c")) == (0, 1)


@pytest.mark.parametrize("method", [pk.pc, pk.bayesian_pc, pk.colide, pk.score_search])
def test_a_result_with_no_edges_is_a_whole_result(method, tmp_path):
    result = method(np.random.default_rng(0).normal(size=(300, 2)))
    for each in (result, copy.deepcopy(result), pickle.loads(pickle.dumps(result))):
        assert each.hubs().empty
        assert each.neighbours("X0") == []
    edges = result.save(tmp_path) / "edges.csv"
    assert not pk.read_edges(edges, ["X0", "X1"]).edges


@pytest.mark.parametrize("mean", [0, 100])
def test_a_total_is_found_in_single_precision_too(chain, mean):
    data = (chain + mean).astype("float32")
    with pytest.raises(ValueError, match="'total' is collinear with columns 'a' and 'c'"):
        pk.pc(data.assign(total=data.a + data.c))
    close = data.a + np.random.default_rng(0).normal(0, 0.01, len(data)).astype("float32")
    assert "a" in pk.pc(data.assign(close=close)).neighbours("close")


def test_edges_from_an_array_or_a_set():
    assert repr(pk.DAG(np.array([["a", "b"]])).nodes) == "('a', 'b')"
    assert pk.DAG(set(zip("abcde", "bcdef", strict=True))).nodes == tuple("abcdef")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda data: pk.fisher_z(data, "a", "b", given=[["c"]]), "flat list"),
        (lambda data: pk.pc(data, forbidden=3), "list of .source, target. pairs"),
        (lambda data: pk.pc(data, required=pk.DAG("a -> b")), "list of .source, target. pairs"),
        (lambda data: pk.pc(data, forbidden=[(["a"], "b")]), "list of .source, target. pairs"),
        (lambda data: pk.pc(data, colliders=np.array(["a", "b"])), "must be one of"),
        (lambda data: pk.pc([[1, 2], [3]]), "rows differ in length"),
        (lambda data: pk.pc(data.set_axis(["a", None, "c"], axis=1)), "Column 2 has no name"),
        (lambda data: pk.pc(data.assign(d=None)), "missing in column 'd'"),
        (lambda data: pk.pc(data.assign(d=pd.Categorical([0, 1] * 150))), "'d'.*astype"),
        (lambda data: pk.adjust(data.assign(d=[0.5, np.inf] * 150), "d"), "infinite.*'d'"),
        (lambda data: pk.pc(data).hubs(-1), "top must be"),
        (lambda data: pk.pc(data).save(None), "name of a file or folder"),
        (lambda data: pk.pc(data).save(f"{__file__}/out"), "Cannot write in"),
        (lambda data: pk.read_table(data), "name of a file or folder"),
        (lambda data: pk.read_bif(None), "name of a file or folder"),
        (lambda data: pk.read_bif(io.BytesIO(b"")), "as text"),
        (lambda data: pk.read_bif(pk.datasets.student().to_bif()), "StringIO"),
        (lambda data: pk.datasets.student().sample(5, seed="a"), "seed must be"),
    ],
)
def test_a_wrong_argument_is_named(chain, call, message):
    with pytest.raises(ValueError, match=message):
        call(chain)
