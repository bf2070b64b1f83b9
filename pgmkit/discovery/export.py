"""The files that a result is saved as."""

import io
import json
import re
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np
import pandas as pd

from pgmkit._version import __version__

if TYPE_CHECKING:
    from pgmkit.discovery.result import Result

FILES = ("edges.csv", "graph.graphml", "network.png", "run.json")
FORMAT_VERSION = 1

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def result_files(result: "Result") -> dict[str, bytes]:
    """The contents of each of `FILES`."""
    from pgmkit.plot.style import rendered

    contents = (
        spreadsheet_csv(result.edges).encode(),
        _graphml(result),
        rendered(result.plot, "png"),
        _run_json(result).encode(),
    )
    return dict(zip(FILES, contents, strict=True))


def spreadsheet_csv(table: pd.DataFrame) -> str:
    """CSV in which text that starts like a formula gets an apostrophe, so that it stays text."""

    def defused(cell: Any) -> Any:
        risky = isinstance(cell, str) and re.match(r"[\t\r]|\s*[-+=@]", cell)
        return f"'{cell}" if risky else cell

    text = {name: column.map(defused) for name, column in table.items() if column.dtype.kind == "O"}
    safe = table.copy()
    for name, column in text.items():
        safe[name] = column
    return safe.rename(columns=defused).to_csv(index=False, lineterminator="\n")


def _graphml(result: "Result") -> bytes:
    graph = nx.DiGraph()
    for name in map(str, result.graph.nodes):
        if _NOT_XML.search(name):
            raise ValueError(f"GraphML cannot hold the control character in {name!r}. Rename it.")
        graph.add_node(name, name=name)
    for row in result.edges.to_dict("records"):
        source, target = str(row.pop("source")), str(row.pop("target"))
        evidence = {key: value for key, value in row.items() if not pd.isna(value)}
        graph.add_edge(source, target, **evidence)
    buffer = io.BytesIO()
    nx.write_graphml_xml(graph, buffer, named_key_ids=True)
    return buffer.getvalue()


def _run_json(result: "Result") -> str:
    def plain(value: Any) -> Any:
        return np.asarray(value).tolist() if hasattr(value, "__array__") else str(value)

    run = {
        "format_version": FORMAT_VERSION,
        "pgmkit_version": __version__,
        "method": result.method,
        "parameters": result.parameters,
        "seed": result.seed,
        "data_checksum": result.checksum,
    }
    return json.dumps(run, indent=2, default=plain, ensure_ascii=False) + "\n"
