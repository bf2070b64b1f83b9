"""Conditional probability tables: from what a person types, to checked arrays."""

import math
from collections.abc import Hashable, Mapping, Sequence
from itertools import product
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pgmkit._messages import listed, unknown, warn
from pgmkit.graphs.dag import DAG
from pgmkit.models.elimination import MAX_CELLS
from pgmkit.models.factor import States, state_index, state_number

# Three thirds written as 0.333 pass; a slip in the second decimal does not.
ROW_SUM_TOLERANCE = 0.002
_MAX_PARENTS = 30


class CPT(NamedTuple):
    """P(node | parents): ``values`` has an axis for each parent, and then one for ``states``."""

    parents: tuple[Hashable, ...]
    states: tuple[Hashable, ...]
    values: np.ndarray


class Typed(NamedTuple):
    """A table in any form that a person may type, with the order of its parents settled."""

    parents: tuple[Hashable, ...]
    table: Any


def table_shape(node: Hashable, parents: Sequence[Hashable], states: States) -> tuple[int, ...]:
    """The shape of a node's table, which is refused if it is too large to hold."""
    shape = tuple(len(states[member]) for member in (*parents, node))
    if len(parents) > _MAX_PARENTS or math.prod(shape) > MAX_CELLS:
        raise ValueError(
            f"The table of {node!r} would pass the limit of {MAX_CELLS:,} numbers or "
            f"{_MAX_PARENTS} parents. Give it fewer parents, or them fewer states."
        )
    return shape


def as_states(node: Hashable, states: Any) -> tuple[Hashable, ...]:
    if isinstance(states, str | set | frozenset) or not pd.api.types.is_list_like(states):
        raise ValueError(f"The states of {node!r} must be a list of names, not {states!r}.")
    names = tuple(states.tolist() if hasattr(states, "tolist") else states)
    if not all(isinstance(s, Hashable) for s in names) or not 0 < len(set(names)) == len(names):
        raise ValueError(f"{node!r} needs one or more states with distinct names, not {names!r}.")
    return names


def table_frame(
    node: Hashable, parents: Sequence[Hashable], states: States, values: Any
) -> pd.DataFrame:
    """A table with a row for each combination of the parents' states."""
    return pd.DataFrame(
        np.array(values).reshape(-1, len(states[node])),
        index=state_index({parent: states[parent] for parent in parents}),
        columns=state_index({node: states[node]}),
    )


def condition(parents: Sequence[Hashable], states: States, row: Sequence[int]) -> str:
    """A row of a table in words, such as " given fo=true, bp=false"."""
    pairs = (f"{parent}={states[parent][i]}" for parent, i in zip(parents, row, strict=True))
    return " given " + ", ".join(pairs) if parents else ""


def read_tables(
    graph: DAG | None, tables: Mapping[Any, Any], declared: Mapping[Any, Any]
) -> tuple[DAG, dict[Hashable, CPT]]:
    """Check the tables against the graph, or take the graph from their headings."""
    headed: dict[Hashable, tuple[tuple[Hashable, ...] | None, Any]] = {}
    for heading, table in tables.items():
        node, parents = read_heading(heading, table, graph)
        if node in headed:
            raise ValueError(f"{node!r} has two tables. Keep one.")
        headed[node] = parents, table.table if isinstance(table, Typed) else table
    if graph is None:
        graph = DAG([(p, node) for node, (ps, _) in headed.items() for p in ps or ()], headed)
    for node in (*headed, *declared):
        if node not in graph:
            raise unknown(node, graph.nodes)
    if absent := [node for node in graph.nodes if node not in headed]:
        raise ValueError(f"Every node needs a table. Add one for {listed(absent)}.")

    states = {node: as_states(node, own) for node, own in declared.items()}
    checked = {}
    for node in graph.topological_order():
        parents, table = headed[node]
        if parents is None:
            parents = graph.parents(node)
            if isinstance(table, Mapping) and len(parents) > 1:
                _warn_if_order_is_unclear(graph, node, states)
        elif sorted(map(repr, parents)) != sorted(map(repr, graph.parents(node))):
            raise ValueError(
                f"The table of {node!r} is conditioned on {list(parents)}, but its parents in "
                f"the graph are {list(graph.parents(node))}. Make them agree."
            )
        values = _read_table(node, parents, table, states)
        checked[node] = CPT(parents, states[node], _normalised(node, parents, states, values))
    return graph, {node: checked[node] for node in graph.nodes}


def read_heading(heading: Any, table: Any, graph: DAG | None) -> tuple[Hashable, tuple | None]:
    """The node, and its parents if the heading ("c | a, b") or the table names them."""
    if isinstance(table, CPT | Typed):
        return heading, table.parents
    node, parents = heading, None
    if isinstance(heading, str) and "|" in heading and (graph is None or heading not in graph):
        node, _, given = (part.strip() for part in heading.partition("|"))
        parents = tuple(name.strip() for name in given.split(",") if name.strip())
    if isinstance(table, pd.DataFrame) and None not in table.index.names:
        parents = tuple(table.index.names)
    return node, parents


def _warn_if_order_is_unclear(graph: DAG, node: Hashable, states: States) -> None:
    parents = graph.parents(node)
    as_typed = tuple(parent for parent, child in graph.edges if child == node)
    if as_typed != parents and [states[p] for p in as_typed] == [states[p] for p in parents]:
        heading = f"{node} | {', '.join(map(str, parents))}"
        warn(f"The rows of {node!r} were read as {heading!r}. Use a heading like that to be sure.")


def _read_table(node: Hashable, parents: tuple, table: Any, states: dict[Any, Any]) -> np.ndarray:
    """The table as an array. The node's states are recorded, if they were not declared."""
    if isinstance(table, CPT):
        states[node] = table.states
        return table.values
    if isinstance(table, pd.DataFrame):
        if not table.index.is_unique or (not parents and len(table) != 1):
            raise ValueError(f"The table of {node!r} needs one row for each state of its parents.")
        as_states(node, table.columns)
        rows = table.to_dict("index")
        table = rows if parents else next(iter(rows.values()))
    if isinstance(table, pd.Series):
        as_states(node, table.index)
        table = table.to_dict()
    if not parents:
        return _read_row(node, table, states)
    if not isinstance(table, Mapping):
        values = _numbers(node, table)
        if values.ndim < 2:
            raise ValueError(
                f"{node!r} has the parents {listed(parents)}, so its table needs a row for each "
                "combination of their states: {states: probabilities}."
            )
        states.setdefault(node, tuple(range(values.shape[-1])))
        shape = table_shape(node, parents, states)
        if values.shape not in (shape, (math.prod(shape[:-1]), shape[-1])):
            raise ValueError(f"The table of {node!r} needs shape {shape}, not {values.shape}.")
        return values.reshape(shape)

    rows = {
        _row_number(node, parents, k, states): _read_row(node, row, states)
        for k, row in table.items()
    }
    if len(rows) < len(table):
        raise ValueError(f"The table of {node!r} gives one row twice. Keep one.")
    return stack_rows(node, parents, states, rows)


def stack_rows(
    node: Hashable, parents: tuple, states: States, rows: Mapping[tuple, Any]
) -> np.ndarray:
    """One array, from a row for each combination of the parents' state numbers."""
    ordered = []
    for row in product(*(range(len(states[parent])) for parent in parents)):
        if row not in rows:
            raise ValueError(f"The table of {node!r} has no row{condition(parents, states, row)}.")
        ordered.append(rows[row])
    return np.reshape(ordered, table_shape(node, parents, states))


def _row_number(node: Hashable, parents: tuple, key: Any, states: States) -> tuple[int, ...]:
    alone = not isinstance(key, tuple) or (len(parents) == 1 and key in states[parents[0]])
    labels = (key,) if alone else key
    if len(labels) != len(parents):
        raise ValueError(
            f"The row {key!r} of {node!r} needs one state for each of {list(parents)}, as a tuple."
        )
    try:
        return tuple(state_number(states, *pair) for pair in zip(parents, labels, strict=True))
    except ValueError as error:
        raise ValueError(f"In the table of {node!r}, given {list(parents)}. {error}") from None


def _read_row(node: Hashable, row: Any, states: dict[Any, Any]) -> np.ndarray:
    if isinstance(row, Real):
        own = states.setdefault(node, ("true", "false"))
        truths = [str(state).lower() in ("true", "yes", "1") for state in own]
        if sorted(truths) != [False, True]:
            raise ValueError(
                f"One number stands for P(true), but the states of {node!r} are {listed(own)}. "
                "Give a probability for each."
            )
        return np.where(truths, float(row), 1 - float(row))
    if isinstance(row, pd.Series):
        row = row.to_dict()
    if isinstance(row, Mapping):
        if any(isinstance(value, Mapping | list | tuple) for value in row.values()):
            raise ValueError(
                f"Expected a probability for each state of {node!r}, not a nested table. Name its "
                f"parents, as in '{node} | a, b', and label each row with a tuple of their states."
            )
        own = states.setdefault(node, as_states(node, list(row)))
        for state in row:
            state_number(states, node, state)
        row = [row.get(state, 0.0) for state in own]
    values = _numbers(node, row)
    own = states.setdefault(node, tuple(range(values.size)))
    if values.shape != (len(own),):
        raise ValueError(f"A row of {node!r} needs a number for each of its {len(own)} states.")
    return values


def _numbers(node: Hashable, values: Any) -> np.ndarray:
    try:
        return np.array(values, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(
            f"The table of {node!r} must hold numbers, in rows of one length."
        ) from None


def _normalised(node: Hashable, parents: tuple, states: States, values: np.ndarray) -> np.ndarray:
    in_range = np.asarray(((values >= 0) & (values <= 1 + ROW_SUM_TOLERANCE)).all(axis=-1))
    totals = values.clip(0, 2).sum(axis=-1)
    if not (valid := in_range & (abs(totals - 1) <= ROW_SUM_TOLERANCE)).all():
        row = np.unravel_index(valid.argmin(), valid.shape)
        fault = f"sum to {totals[row]:.6g}, not 1" if in_range[row] else "must lie between 0 and 1"
        raise ValueError(f"The probabilities of {node!r}{condition(parents, states, row)} {fault}.")
    # Rows that are right but for rounding stay as typed.
    values = values / np.where(abs(totals - 1) < 1e-15, 1.0, totals)[..., None]
    values.flags.writeable = False
    return values
