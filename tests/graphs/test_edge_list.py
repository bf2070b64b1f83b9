import io

import pytest

import pgmkit as pk


def read(text):
    return pk.read_edges(io.BytesIO(text.encode()), ["a", "b", "c"])


@pytest.mark.parametrize(
    "text",
    [
        "a,b\nb,c\n",
        "Target;Source\nb;a\nc;b\n",
        "My network\n\nfrom\tto\tscore\na\tb\t0.5\nb\tc\t0.25\n",
        "a\tb\t1\nb\tc\t1\na\tc\t0\n",
    ],
)
def test_the_usual_forms(text):
    assert set(read(text).edges) == {("a", "b"), ("b", "c")}


def test_strangers_are_reported():
    with pytest.warns(pk.PgmkitWarning, match="Is 'C' meant to be 'c'"):
        assert list(read("a,b\nb,C\n").edges) == [("a", "b")]
    with pytest.raises(ValueError, match="not in the data"):
        read("x,y\nu,v\n")
