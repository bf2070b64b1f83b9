"""``pgmkit discover --method lcd``: with a context column, or with a column of knock-outs."""

import argparse

import pandas as pd

from pgmkit._messages import unknown
from pgmkit._parallel import cluster
from pgmkit.discovery.knockouts.pipeline import VARIANTS, knockout_lcd
from pgmkit.discovery.lcd.all_pairs import lcd
from pgmkit.discovery.lcd.relations import RELATIONS, TESTS
from pgmkit.discovery.result import Result
from pgmkit.tables.labels import split_labels

_SHARED = ("relations", "alpha_independence", "missing", "forbidden")
_PASSED_ON = ("variant", "preselect", "subsamples")
_KNOCKOUTS_ONLY = (*_PASSED_ON, "wild_type", "jobs", "scheduler")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add LCD's options. Each defaults to None, which leaves the library's default in force."""
    add = parser.add_argument_group("LCD", "Give --context, or --intervention.").add_argument
    add(
        "--context",
        metavar="COLUMN",
        help="the column of contexts; with --intervention, 'order' (default) or 'original'",
    )
    add("--intervention", metavar="COLUMN", help="the column naming each row's knocked-out gene")
    add("--wild-type", metavar="LABEL", help="the target that marks a wild type, if not a blank")
    add("--context-test", choices=TESTS, help="default: mean_variance")
    add("--relations", choices=list(RELATIONS), help="default: versteeg")
    add(
        "--alpha-independence",
        type=float,
        metavar="P",
        help="the least p-value of the independence (default: 0.01); --alpha is for dependences",
    )
    add("--variant", choices=list(VARIANTS), help="default: combined")
    add("--preselect", type=int, metavar="N", help="predictors a gene (default: 8; 0: all pairs)")
    add("--subsamples", type=int, metavar="N", help="halves (default: 100; 0: all rows, once)")
    add("--jobs", type=int, metavar="N", help="workers (default: all cores)")
    add("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")


def run(table: pd.DataFrame, args: argparse.Namespace) -> Result:
    """Run the form of LCD that the options ask for."""
    given = {name: value for name, value in vars(args).items() if value is not None}
    renamed = {"alpha": "alpha_dependence", "context_test": "test", "jobs": "n_jobs"}
    names = (*_SHARED, *renamed, "progress")
    options = {renamed.get(name, name): given[name] for name in names if name in given}
    if args.intervention is None:
        if args.context is None:
            raise ValueError("LCD needs --context COLUMN, or for knock-outs --intervention COLUMN.")
        for name in _KNOCKOUTS_ONLY:
            if name in given:
                raise ValueError(f"--{name.replace('_', '-')} applies only with --intervention.")
        return lcd(table, args.context, **options)

    if args.context not in (None, "order", "original"):
        raise ValueError("With --intervention, --context is 'order' or 'original', not a column.")
    options |= {name: given[name] or None for name in _PASSED_ON if name in given}
    if args.preselect == 0:
        options.setdefault("variant", "published")
    table, targets = split_labels(table, args.intervention, "--intervention")
    if args.wild_type is not None:
        if not (wild := targets.map(str) == args.wild_type).any():
            raise unknown(args.wild_type, list(targets.dropna().unique()), kind="target")
        targets = targets.mask(wild)
    with cluster(args.scheduler):
        context = args.context or "order"
        return knockout_lcd(table, targets, context=context, seed=args.seed, **options)
