import argparse

import pytest

import pgmkit as pk
from pgmkit.cli import lcd_options


def run(table, line):
    parser = argparse.ArgumentParser()
    parser.set_defaults(alpha=0.05, seed=3, missing="error", progress=False)
    lcd_options.add_arguments(parser)
    return lcd_options.run(table, parser.parse_args(line.split()))


@pytest.fixture
def data():
    return pk.Organism.random(30, seed=0).experiment(25, wild_types=20, seed=0)


def test_a_context_column(data):
    data["target"] = data["target"].notna()
    expected = pk.lcd(data, "target", test="fisher_z", alpha_dependence=0.05)
    assert run(data, "--context target --context-test fisher_z").edges.equals(expected.edges)


def test_an_intervention_column(data):
    expected = pk.knockout_lcd(
        data, context="original", subsamples=5, alpha_dependence=0.05, seed=3
    )
    line = "--intervention target --context original --subsamples 5 --jobs 2 --wild-type WT"
    assert run(data.fillna("WT"), line).edges.equals(expected.edges)
    everything = run(data, "--intervention target --preselect 0 --subsamples 0").parameters
    assert (everything["variant"], everything["preselect"]) == ("published", None)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "needs --context"),
        ("--context target --subsamples 5", "--subsamples applies only"),
        ("--context X0 --intervention target", "not a column"),
        ("--intervention target --wild-type WT", "no target 'WT'"),
    ],
)
def test_options_that_make_no_sense(data, line, message):
    with pytest.raises(ValueError, match=message):
        run(data, line)
