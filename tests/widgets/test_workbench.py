"""The workbench, worked from Python. Whatever it shows, its script must give again."""

import io
import threading
import zipfile

import numpy as np
import pandas as pd
import pytest

import pgmkit as pk
from pgmkit.discovery.methods import METHODS
from pgmkit.widgets.workbench.report import archive, report
from pgmkit.widgets.workbench.transfer import File

pytestmark = pytest.mark.filterwarnings("ignore::pgmkit.PgmkitWarning")


def upload(frame, name="mine.csv", **options):
    return File(name, frame.to_csv(**options).encode())


@pytest.fixture
def bench():
    return pk.widgets.Workbench("ecoli70")


@pytest.fixture
def genes():
    data = pk.LinearSEM.random(nodes=12, edges=12, seed=1).sample(120, seed=1)
    return data.set_axis([f"s{i}" for i in range(120)])


@pytest.fixture
def replay(tmp_path, monkeypatch):
    """Unpack the download, run its script there, and check that the edges are the same."""

    def replay(bench):
        edges = bench.result.edges
        assert (bench._choosing.error, bench._preparing.error, bench._learning.error) == ("",) * 3
        zipfile.ZipFile(io.BytesIO(archive(bench._run))).extractall(tmp_path)
        monkeypatch.chdir(tmp_path)
        exec((tmp_path / "results" / "analysis.py").read_text("utf-8"), variables := {})
        assert len(edges)
        pd.testing.assert_frame_equal(variables["result"].edges, edges)
        return variables

    return replay


def press(bench, label):
    rows = bench._preparing._findings.children
    (button,) = [row.children[-1] for row in rows if row.children[-1].description == label]
    button.click()


def test_the_slider_reruns_the_method(bench):
    data = pk.datasets.ecoli70().sample(500, seed=0)
    bench._learning.set(threshold=0.5)
    assert bench.result.edges.equals(pk.bayesian_pc(data, 0.5).edges)
    assert not bench.result.edges.equals(pk.bayesian_pc(data, 0.9).edges)
    assert bench._explorer.result is bench.result


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("regulators", ["", "near, far"])
def test_the_script_repeats_every_method_and_its_tests(bench, replay, method, regulators):
    data = pk.Organism.random(15, seed=0).experiment(15, wild_types=60, seed=0)
    data["mutant"] = np.where(data["target"].isna(), "no", "yes")
    data["near"] = 2 * data["target"].isna() + np.random.default_rng(0).normal(size=75)
    data["far"] = data["near"] + np.random.default_rng(1).normal(size=75)
    bench._choosing.add(upload(data, index=False))
    bench._preparing.set(regulators=regulators)
    bench._learning.set(method=method, column="mutant" if method == "lcd" else "target", weight=0.1)
    trust = bench._trusting
    assert trust.versus.set(other="score").error == ""
    assert trust.bootstrap.set(resamples=20).error == ""
    assert trust.versus.set(other="pc").error == ""
    assert "mutant" not in dict(trust.bootstrap.controls["groups"].options).values()
    measured = data.drop(columns=["target", "mutant"])
    forbidden = pk.only_sources(["near", "far"], measured) if regulators else ()
    assert replay(bench)["other"].graph == pk.pc(measured, forbidden=forbidden).graph


def test_a_new_weight_needs_no_refit_and_gives_what_a_refit_would(bench, genes, replay):
    bench._choosing.add(upload(genes))
    bench._learning.set(method="colide-ev")
    before = len(bench.result.edges)
    bench._learning.set(weight=1.0)
    assert len(replay(bench)["result"].edges) < before


def test_the_remedies_mend_what_the_check_finds(bench, genes, replay):
    batch = np.arange(120) % 3
    data = (2 ** (genes / genes.std()).add(3 * batch, axis=0)).assign(batch=batch, flat=1.0)
    data.iloc[5, 0] = np.nan
    bench._choosing.add(upload(pd.concat([data, data[:1].rename({"s0": "again"})])))
    for label in ("Drop those rows", "Leave them out", "Drop the repeats", "Take logs"):
        press(bench, label)
    bench._preparing.set(labels=("flat", "batch"))
    press(bench, "Adjust for it")
    assert "nothing to mend" in bench._preparing.text
    assert replay(bench)["data"].shape == (119, 12)


def test_counts_with_genes_in_rows(bench, replay):
    rng = np.random.default_rng(0)
    means = np.exp(rng.normal(5, 0.5, (1, 60)) + np.repeat(rng.normal(size=(80, 30)), 2, axis=1))
    counts = pd.DataFrame(rng.poisson(means)).add_prefix("g").rename(index="s{}".format)
    bench._choosing.set(transpose=True).add(upload(counts.T, sep="\t"))
    press(bench, "Use log-CPM")
    bench._preparing.set(top=50)
    assert replay(bench)["data"].shape == (80, 50)


def test_sheet_regulators_bootstrap_and_comparisons(bench, genes, replay):
    bench._choosing.add(upload(genes.assign(sex=["f", "m"] * 60)))
    sheet = pd.DataFrame({"batch": list("abcde") * 24}, index=genes.index)
    bench._preparing.add_sheet(upload(sheet[::-1], "sheet.csv"))
    bench._preparing.add_regulators(File("tf.txt", b"X0\nX1\nX2\nX3\nX4\n"))
    bench._preparing.set(adjust=("batch", "sex"))
    assert set(bench.result.edges["source"]) <= {"X0", "X1", "X2", "X3", "X4"}
    trust = bench._trusting
    assert trust.bootstrap.set(resamples=20, groups="batch").error == ""
    assert trust.versus.set(other="score").error == ""
    trust.add_reference(upload(bench.result.edges[:2], "edges.csv", index=False))
    assert trust.reference.text.startswith("2 of this network's")
    variables = replay(bench)
    assert variables["data"].attrs["pgmkit_spent_df"] == 5
    saved = pd.read_csv("results/bootstrap.csv")
    assert saved["frequency"].tolist() == variables["stable"].frequencies["frequency"].tolist()
    assert all(title in report(bench._run) for title in ("Bootstrap", "Against Score search"))

    bench._learning.set(threshold=0.8)
    assert "bootstrap" not in bench.script
    assert "came back" not in trust.bootstrap.text
    assert "edges.csv" in bench.script


def test_categories(bench, replay):
    bench._choosing.add(upload(pk.datasets.network("asia").sample(2000, seed=0), index=False))
    assert "categories" in bench._learning.wait().error
    bench._learning.set(method="pc", categories=True)
    replay(bench)
    assert "is of categories" in bench._trusting.versus.set().error
    assert bench._trusting.bootstrap.set(resamples=20).error == ""


def test_regulators_among_categories_of_text_and_numbers(bench, replay):
    data = pk.datasets.network("asia").sample(2000, seed=0)
    bench._choosing.add(upload(data.assign(xray=(data["xray"] == "yes") * 1), index=False))
    bench._preparing.set(regulators="smoke")
    bench._learning.set(method="pc", categories=True)
    assert set(replay(bench)["result"].edges["source"]) == {"smoke"}


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (File("ragged.csv", b"a,b,c\n1,2,3\n4,5\n6,7,8\n1,1,1\n"), "line 3 has 2 cells"),
        (File("book.xlsx", b"not a workbook"), "damaged"),
        (File("notes.txt", b"just\nsome\nwords\n"), "only one column"),
        (File("huge.csv", b"", 10**10), "more than 200,000,000 bytes"),
    ],
)
def test_a_bad_upload_loses_nothing(bench, file, cause):
    bench._preparing.set(top=20)
    result = bench.result
    bench._choosing.add(file)
    assert cause in bench._choosing.error
    assert "ecoli70 is still in use" in bench._choosing.error
    assert bench.result is result
    bench._choosing.set(source="sachs").set(source="ecoli70")
    assert bench.result.edges.equals(result.edges)


def test_an_ambiguous_file_is_read_once_the_option_is_given(bench):
    rows = "\n".join(f'"{1 + i},{i * 37 % 900 + 100}","2,{i * i % 900 + 100}"' for i in range(30))
    bench._choosing.add(File("marks.csv", f"a,b\n{rows}\n".encode()))
    assert "decimal" in bench._choosing.error
    bench._choosing._rare["decimal"].value = ","
    assert bench.data["a"].iloc[0] == 1.1


def test_a_new_request_cancels_the_running_one(bench, monkeypatch):
    started, cancelled = threading.Event(), []

    def endless(data, progress, **options):
        started.set()
        try:
            while True:
                progress("Working", 0.5)
        finally:
            cancelled.append(True)

    monkeypatch.setitem(METHODS, "pc", type(METHODS["pc"])("PC", endless, ""))
    bench._learning.controls["method"].value = "pc"
    assert started.wait(60)
    bench._learning.set(method="bayesian-pc", threshold=0.7)
    assert cancelled
    assert bench.result.parameters["threshold"] == 0.7


def test_names_stay_text(bench, genes, replay):
    names = ["<script>alert(1)</script>", "$x$", "=1+1", 'it\'s "so"']
    data = genes.rename(columns=dict(zip(genes, names, strict=False)))
    bench._choosing.add(upload(data.assign(**{"</pre><img>": ["u", "v"] * 60}), "<b>'.csv"))
    replay(bench)
    page = report(bench._run)
    assert not any(markup in page for markup in ("<script", "<b>'", "<img>"))
    assert "&lt;script&gt;" in page


def test_saving_never_replaces(bench, tmp_path):
    assert bench.result
    bench._exporting.save(tmp_path)
    edges = tmp_path / "results" / "edges.csv"
    edges.write_text("mine")
    with pytest.raises(ValueError, match="another folder"):
        bench._exporting.save(tmp_path)
    assert edges.read_text() == "mine"


def test_a_download_that_is_not_there(offline):
    bench = pk.widgets.Workbench("riboflavin")
    with pytest.raises(ValueError, match=r"riboflavin\.RData"):
        _ = bench.result
    bench._choosing.set(source="sachs")
    assert bench.result.neighbours("Raf") == ["Mek"]


def test_a_menu_shows_the_option_that_stands_for_none(bench):
    top = bench._preparing.controls["top"]
    first = top.label
    bench._preparing.set(top=top.options[1][1]).set(top=None)
    assert top.label == first == top.options[0][0]


def test_a_failed_run_says_which_network_is_still_shown(bench, genes):
    edges = len(bench.result.edges)
    bench._choosing.add(upload(genes.assign(twin=genes["X0"])))
    assert "duplicates" in bench._learning.wait().error
    assert "still show Bayesian PC" in bench._learning.error
    assert f"on ecoli70: {edges} edges" in bench._learning.error
