import numpy as np
import pandas as pd
import pytest

import pgmkit as pk


def test_sachs():
    everything = pk.datasets.sachs(conditions="all")
    assert (everything["condition"].nunique(), len(everything)) == (9, 7466)
    assert set(pk.datasets.sachs_network().nodes) == set(pk.datasets.sachs())
    assert len(pk.datasets.sachs_network().edges) == 17


def test_the_fitted_networks():
    sizes = [
        (len(m.graph.nodes), len(m.graph.edges))
        for m in (pk.datasets.ecoli70(), pk.datasets.arth150())
    ]
    assert sizes == [(46, 70), (107, 150)]


def test_riboflavin_has_the_published_values(downloads, shared):
    expected = pd.read_csv(shared / "data" / "trials" / "riboflavin.csv.gz")
    data = pk.datasets.riboflavin(top=None)
    assert data.shape == (71, 4089)
    assert np.allclose(data, expected[data.columns], atol=1e-4)
    assert data.iloc[:, :-1].var().is_monotonic_decreasing
    assert data.columns[-1] == "logRiboflavin"


def test_offline_the_loader_says_which_file_to_put_where(offline, tmp_path):
    with pytest.raises(pk.datasets.DownloadError) as caught:
        pk.datasets.riboflavin()
    assert f"save it as {tmp_path / 'cache' / 'riboflavin.RData'}" in str(caught.value)
