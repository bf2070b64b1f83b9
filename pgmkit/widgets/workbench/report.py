"""A run as one page that needs no other file, and as a folder of results."""

import io
import zipfile
from pathlib import Path

from pgmkit._html import Html, table, tag
from pgmkit._version import __version__
from pgmkit.discovery.export import result_files, spreadsheet_csv
from pgmkit.discovery.methods import METHODS
from pgmkit.plot.graph import graph_html
from pgmkit.widgets.workbench.learning import headline
from pgmkit.widgets.workbench.recipe import Run

_MOST_EDGES = 2000
_PAGE = (
    "body { max-width: 60em; margin: 2em auto; font-family: sans-serif; border: none !important }"
)
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def report(run: Run) -> str:
    result, notes = run.result, dict.fromkeys([*run.table.notes, *run.notes])
    rows, columns = run.table.data.shape
    sections = {
        "The table": [
            tag("p", f"{run.table.name}, as analysed: {rows:,} rows and {columns:,} columns."),
            *(tag("p", note, class_="note") for note in notes),
            *[tag("p", "The check found nothing to mend.", class_="good")] * (not notes),
        ],
        "The network": [tag("p", METHODS[run.method].reading), graph_html(result._drawn())],
        "Hubs": [table(result.hubs().to_frame())],
        "Edges, strongest first": [tag("div", table(result.edges, _MOST_EDGES), class_="scroll")],
        **{extra.title: [Html(extra.html)] for extra in list(run.extras.values())},
        "The Python that repeats this": [
            tag("pre", run.script),
            tag("p", f"pgmkit {__version__}; data {result.checksum}", class_="faint"),
        ],
    }
    body = [tag("h1", "Network report"), tag("p", tag("b", headline(run)))]
    body += [tag("section", tag("h2", title), *parts) for title, parts in sections.items()]
    style = (Path(__file__).parents[1] / "panel.css").read_text(encoding="utf-8") + _PAGE
    head = f'<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    head += f"<title>Network report</title><style>{style}</style>"
    page = tag("body", tag("main", *body, class_="widget-html-content"), class_="pgm-panel")
    return f'<!DOCTYPE html>\n<html lang="en"><head>{head}</head>{page}</html>\n'


def all_files(run: Run) -> dict[str, bytes]:
    """The results, the report and the script, beside the uploads that the script reads."""
    results = result_files(run.result)
    for extra in list(run.extras.values()):
        results |= {name: spreadsheet_csv(rows).encode() for name, rows in extra.tables.items()}
    results |= {"report.html": report(run).encode(), "analysis.py": run.script.encode()}
    uploads = {file.name: file.content for file in run.files}
    return uploads | {f"results/{name}": content for name, content in results.items()}


def archive(run: Run) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in all_files(run).items():
            zipped.writestr(name, content)
    return buffer.getvalue()
