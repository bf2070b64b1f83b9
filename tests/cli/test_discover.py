import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import pgmkit as pk
from pgmkit.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::pgmkit.PgmkitWarning")


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        assert main(["discover", *line.split()]) == status
        out, err = capsys.readouterr()
        return (pd.read_csv(io.StringIO(out)), err) if status == 0 else (out, err)

    return run


def assert_same(edges, result):
    assert len(edges)
    pd.testing.assert_frame_equal(edges, result.edges, check_dtype=False)


@pytest.mark.parametrize(
    ("options", "call"),
    [
        ("pc --alpha 0.05 --no-stable", lambda d: pk.pc(d, 0.05, stable=False)),
        ("pc --require Raf PKA", lambda d: pk.pc(d, required=[("Raf", "PKA")])),
        ("bayesian-pc --threshold 0.5 --U 0.1", lambda d: pk.bayesian_pc(d, 0.5, U=0.1)),
        ("colide-ev", pk.colide),
        ("colide-nv --threshold 0.1", lambda d: pk.colide(d, noise="unequal", threshold=0.1)),
        ("score --log", lambda d: pk.score_search(pk.log_transform(d))),
        ("pc --bootstrap 10 --seed 2", lambda d: pk.bootstrap(pk.pc, d, 10, seed=2)),
    ],
)
def test_each_method_gives_what_the_library_gives(run, options, call):
    assert_same(run(f"sachs --method {options}")[0], call(pk.datasets.sachs()))


def test_an_excel_export_with_genes_in_rows(run, tmp_path):
    data = pk.datasets.tissue(labels=True).iloc[:, :61].rename(index="s{}".format)
    data.drop(columns="tissue").T.to_excel("genes.xlsx")
    data[["tissue"]].to_csv("sheet.csv")
    (tmp_path / "tf.txt").write_text("\n".join(data.columns[1:31]))
    line = "genes.xlsx --transpose --top 40 --adjust tissue --sample-sheet sheet.csv"
    edges, notes = run(f"{line} --method pc --regulators tf.txt --out out")
    prepared = pk.adjust(pk.most_variable(data, 40), "tissue")
    assert_same(edges, pk.pc(prepared, forbidden=pk.only_sources(data.columns[1:31], prepared)))
    assert "exact repeat" in notes
    assert pd.read_csv("out/edges.csv").equals(edges)
    assert "--overwrite" in run("sachs --method pc --out out", 1)[1]


def test_advice_names_the_option(run):
    assert "Try --log." in run("sachs --method pc")[1]
    assert "Note" not in run("sachs --method pc --quiet")[1]
    assert "Try --adjust tissue" in run("tissue --method pc --top 30")[1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Sachs --method pc", "Did you mean 'sachs'"),
        ("sachs --method score --alpha 0.1", "--alpha does not apply"),
        ("sachs --method pc --alpha 2", "alpha must be"),
        ("sachs --method pc --drop raf", "Did you mean 'Raf'"),
        ("gaps.csv --method pc --out out", "--missing drop"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_files(run, tmp_path, line, message):
    pk.datasets.sachs().replace(26.4, np.nan).to_csv("gaps.csv", index=False)
    out, err = run(line, 1)
    assert out == ""
    assert message in err.splitlines()[-1]
    assert not (tmp_path / "out").exists()


def test_as_a_program():
    command = [sys.executable, "-m", "pgmkit", "discover", "sachs", "--method", "bayesian-pc"]
    done = subprocess.run(command, capture_output=True, check=True, encoding="utf-8")
    assert_same(pd.read_csv(io.StringIO(done.stdout)), pk.bayesian_pc(pk.datasets.sachs()))


def test_a_place_that_cannot_be_written_is_refused_before_the_table_is_read(capsys):
    assert main(["discover", "absent.csv", "--method", "pc", "--out", __file__]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "Cannot write in" in line


def test_lcd_is_not_advised_to_adjust_its_contexts_away(capsys):
    assert main(["discover", "sachs-all", "--method", "lcd", "--context", "condition"]) == 0
    assert "--adjust" not in capsys.readouterr().err


def test_a_closed_pipe_gets_one_line():
    command = [sys.executable, "-m", "pgmkit", "discover", "sachs", "--method", "pc", "--quiet"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        lines = process.stderr.read().decode().splitlines()
    assert process.returncode == 0
    assert lines[-1] == "pgmkit: the pipe closed before all was written."
    assert all(line.startswith("Note:") for line in lines[:-1])
