"""Step 6: download or save the results, and copy the Python."""

from collections.abc import Callable
from typing import Any

import ipywidgets as ipw

from pgmkit._files import as_path, write_files
from pgmkit._html import tag
from pgmkit.widgets.controls import button, text_box
from pgmkit.widgets.panel import Panel
from pgmkit.widgets.workbench.recipe import Run
from pgmkit.widgets.workbench.report import all_files, archive, report
from pgmkit.widgets.workbench.transfer import Copy, Download, File


class Exporting(Panel):
    def __init__(self) -> None:
        self._run: Run | None = None
        self._copy, self._script = Copy("Copy the Python"), ipw.HTML()
        controls = {
            "zip": Download(
                "Download everything", lambda: self._file("pgmkit-results.zip", archive)
            ),
            "report": Download(
                "Download the report",
                lambda: self._file("report.html", lambda run: report(run).encode()),
            ),
            "copy": self._copy,
            "folder": text_box("or keep it all in the folder"),
            "save": button("Save", lambda: self._show(lambda: self.save(self.values["folder"]))),
        }
        controls["folder"].value = "my-network"
        super().__init__(lambda folder: None, controls)
        self.children = (*self.children, self._script)

    def use(self, run: Run) -> None:
        self._run, self._copy._text = run, run.script
        self._script.value = tag("pre", run.script)
        self.refresh()

    def save(self, folder: Any) -> str:
        if not str(folder).strip():
            raise ValueError("Name a folder first.")
        place = as_path(folder)
        files = {place / name: content for name, content in all_files(self._current()).items()}
        if any(path.exists() for path in files):
            raise ValueError(f"'{place}' already holds files of these names. Name another folder.")
        write_files(files)
        return f"Saved in {place.resolve()}."

    def _current(self) -> Run:
        if self._run is None:
            raise ValueError("There is no network yet. See the message in the steps above.")
        return self._run

    def _file(self, name: str, make: Callable[[Run], bytes]) -> File | None:
        made: list[File] = []
        self._show(lambda: made.append(File(name, make(self._current()))))
        return made[0] if made else None
