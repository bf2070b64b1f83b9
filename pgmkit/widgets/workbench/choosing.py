"""Step 1: pick or upload a table, and look at it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets as ipw

from pgmkit._html import table, tag
from pgmkit._messages import collecting_warnings, counted, warn
from pgmkit.datasets.named import NAMED, load_named
from pgmkit.tables.reading import read_table
from pgmkit.widgets.controls import menu, row, switch, text_box
from pgmkit.widgets.panel import Panel
from pgmkit.widgets.workbench.recipe import Call, Table
from pgmkit.widgets.workbench.transfer import File, Upload

_AUTOMATIC = ("work it out", None)


class Choosing(Panel):
    """A table that cannot be read changes nothing below: the last good one stays in use."""

    def __init__(self, on_table: Callable[[Table], None], start: Any) -> None:
        self._on_table, self._in_use = on_table, ""
        self._loaded: tuple[Any, Table] | None = None
        self._choices: dict[str, Any] = {f"{name}: {NAMED[name][0]}": name for name in NAMED}
        if start not in NAMED:
            self._choices[str(start)] = start = Path(start)
        self._path = text_box("or its path", "a path, then Enter")
        self._path.observe(lambda _: self._typed(self._path.value), "value")
        rare = {
            "sheet": text_box("Sheet", "for a workbook"),
            "sep": menu("Separator", [_AUTOMATIC, *zip([",", ";", "tab"], ",;\t", strict=True)]),
            "decimal": menu("Decimal mark", [_AUTOMATIC, ("point", "."), ("comma", ",")]),
            "header": menu("Header row", [_AUTOMATIC, ("yes", True), ("no", False)]),
        }
        controls = {
            "source": menu("Table", list(self._choices.items()), start),
            "upload": Upload("Upload your table", self.add),
            "path": row(self._path),
            "transpose": switch("The file has genes in rows (transpose)"),
        }
        self._rare = rare
        for control in rare.values():
            control.observe(self._moved, "value")
        options = ipw.Accordion([row(*rare.values())], titles=["Reading options"])
        super().__init__(self._load, controls, views=[options])

    def add(self, source: File | Path) -> None:
        """Offer a file in the menu, and choose it."""
        self._choices[source.name if isinstance(source, File) else str(source)] = source
        self._loaded, self._paused = None, True
        self.controls["source"].options = list(self._choices.items())
        self._rare["sheet"].value = ""
        self.set(source=source)

    def _typed(self, path: str) -> None:
        if path := path.strip().strip("\"'"):
            self.add(Path(path))

    def _load(self, source: Any, transpose: bool) -> Any:
        options = {name: control.value for name, control in self._rare.items()}
        options = {"transpose": transpose or None, **options, "sheet": options["sheet"] or None}
        options = {name: value for name, value in options.items() if value is not None}
        request = (source, {} if isinstance(source, str) else options)
        if self._loaded is None or self._loaded[0] != request:
            try:
                chosen = _read(*request)
            except ValueError as error:
                kept = f" Below, {self._in_use} is still in use." if self._in_use else ""
                raise ValueError(f"{error}{kept}") from None
            self._loaded, self._in_use = (request, chosen), chosen.name
            self._on_table(chosen)
        for note in self._loaded[1].notes:
            warn(note)
        rows, columns = (data := self._loaded[1].data).shape
        size = f"{counted(rows, 'sample')} (rows) × {counted(columns, 'variable')} (columns)"
        corner = tag("div", table(data.iloc[:4, :8]), class_="scroll")
        return f"{self._in_use}: {size}. It starts:", corner


def _read(source: str | File | Path, options: dict[str, Any]) -> Table:
    if isinstance(source, str):
        data, code = load_named(source)
        return Table(source, data, (f"data = table = {code}",))
    call, uploaded = Call(read_table, options), isinstance(source, File)
    with collecting_warnings() as notes:
        data = call(source.open() if isinstance(source, File) else source)
    if data.shape[1] < 2:
        raise ValueError(f"{source.name!r} has only one column, and a network needs at least two.")
    line = f"data = table = {call.code(repr(source.name if uploaded else str(source)))}"
    files = (source,) if isinstance(source, File) else ()
    return Table(source.name, data, (line,), files, notes=tuple(notes))
