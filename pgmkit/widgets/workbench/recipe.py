"""Calls that can be both made and written down, so that the script is what the workbench ran."""

import inspect
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from pgmkit._progress import Progress
from pgmkit.discovery.result import Result
from pgmkit.widgets.workbench.transfer import File


@dataclass(frozen=True)
class Written:
    """An argument whose `repr` would not do, with the Python that gives it."""

    value: Any = field(compare=False)
    code: str

    def __repr__(self) -> str:
        return self.code


@dataclass(frozen=True)
class Call:
    """A function of pgmkit, or a DataFrame's method, with all but its first arguments."""

    function: Callable[..., Any]
    options: Mapping[str, Any] = field(default_factory=dict)

    def __call__(self, *arguments: Any, progress: Progress = False) -> Any:
        values = {key: v.value if isinstance(v, Written) else v for key, v in self.options.items()}
        if "progress" in inspect.signature(self.function).parameters:
            values["progress"] = progress
        return self.function(*arguments, **values)

    def code(self, *arguments: str) -> str:
        """
        >>> Call(pd.DataFrame.drop, {"columns": ["id"]}).code("data")
        "data.drop(columns=['id'])"
        """
        ours = self.function.__module__.startswith("pgmkit")
        owner, *parts = ["pk", *arguments] if ours else arguments
        parts += [f"{key}={value!r}" for key, value in self.options.items()]
        return f"{owner}.{self.function.__name__}({', '.join(parts)})"


@dataclass(frozen=True, eq=False)
class Table:
    """The data as it stands, and how it came to be so."""

    name: str
    data: pd.DataFrame
    lines: tuple[str, ...]  # Python that leaves it in the variable `data`.
    files: tuple[File, ...] = ()  # The uploads that those lines read.
    labels: tuple[Hashable, ...] = ()  # Columns that are not measurements.
    groupings: Mapping[Hashable, Written] = field(default_factory=dict)  # For the bootstrap.
    options: Mapping[str, Any] = field(default_factory=dict)  # What every method is given.
    regulators: tuple[str, ...] = ()  # If any, the only sources of edges.
    notes: tuple[str, ...] = ()  # What the check found, and what was warned of.

    def then(self, function: Callable[..., Any], **options: Any) -> "Table":
        """The table after one more call. Options that are empty are left out."""
        call = Call(function, {key: value for key, value in options.items() if value})
        return replace(
            self, data=call(self.data), lines=(*self.lines, f"data = {call.code('data')}")
        )

    def reading(self, file: File) -> "Table":
        if any(other.name == file.name and other != file for other in self.files):
            raise ValueError(f"Two different uploads are named {file.name!r}. Rename one of them.")
        return replace(self, files=(*self.files, file))


@dataclass(frozen=True, eq=False)
class Extra:
    """A bootstrap or a comparison, for the page, the report and the script."""

    title: str
    html: str
    lines: tuple[str, ...]
    tables: Mapping[str, pd.DataFrame]  # By file name.
    files: tuple[File, ...] = ()


@dataclass(frozen=True, eq=False)
class Run:
    """One network, with all that is needed to make it again."""

    table: Table
    method: str
    call: Call
    result: Result
    notes: tuple[str, ...]
    extras: dict[str, Extra] = field(default_factory=dict)

    @property
    def files(self) -> list[File]:
        return [*self.table.files, *(file for e in list(self.extras.values()) for file in e.files)]

    @property
    def script(self) -> str:
        names = ", ".join(repr(file.name) for file in self.files)
        head = [f"# Run this in the folder that holds {names}."] * bool(names)
        analysis = [f"result = {self.call.code('data')}", "print(result.edges)"]
        parts = [[*head, "import pgmkit as pk"], self.table.lines, analysis]
        parts += [extra.lines for extra in list(self.extras.values())]
        return "\n\n".join(map("\n".join, parts)) + "\n"
