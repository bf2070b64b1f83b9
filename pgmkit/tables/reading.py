"""`read_table`: from a file as people save it to a DataFrame."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from pgmkit._files import PathLike, as_path
from pgmkit._messages import check_choice, listed, warn
from pgmkit.tables.cells import Cells, read_cells
from pgmkit.tables.numbers import MISSING, is_number, parse_columns

_ID_HEADER = re.compile(r"(samples?|subject|row)?[ _.]?(id|name)?s?|index|unnamed: 0", re.I)
_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average):?", re.I)
_DATE = re.compile(r"\d{4}-\d\d-\d\d 00:00:00|\d\d?-(Mar|Sep|Oct|Dec)")


def read_table(
    path: PathLike | IO[bytes],
    *,
    transpose: bool = False,
    header: bool | None = None,
    sheet: str | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, gzipped or Excel table with one sample a row.

    Titles above the header and blank rows are skipped, and so, with a warning, are rows of units
    or totals. A first column of sample names becomes the index, and names stay as typed. This only
    parses: each method checks the columns it uses.

    Parameters
    ----------
    path
        A file name, or an open binary file whose ``name`` ends in the format's suffix.
    transpose
        The file has one variable (gene) a row, with its name in the first column.
    header
        True takes a first row of numbers as names; False names the columns X0, X1, ...
    sheet
        Which sheet of a workbook that holds several tables.
    sep, decimal, encoding
        For a file that is ambiguous about them.

    Examples
    --------
    >>> import io
    >>> read_table(io.BytesIO(b"My plate\\n\\n;NA;007\\ns1;1,5;2\\ns2;NA;3\\n"))
         NA  007
    s1  1.5    2
    s2  NaN    3
    """
    check_choice("decimal", decimal, [None, ".", ","])
    try:
        codecs.lookup(encoding or "utf-8")
    except LookupError:
        raise ValueError(f"There is no encoding {encoding!r}. Name one such as 'cp1250'.") from None
    sep = "\t" if sep == r"\t" else sep  # As a shell passes it on.
    if sep is not None and not (isinstance(sep, str) and len(sep) == 1):
        raise ValueError(f"sep must be one character; got {sep!r}.")
    with _opened(path, sep, sheet, encoding) as cells:
        return _frame(_table(cells, header, transpose), transpose, decimal, cells.separator)


def read_text_rows(path: PathLike | IO[bytes]) -> list[list[str]]:
    """The rows of a file under any titles, as text: for a list of names or of edges."""
    with _opened(path) as cells:
        grid = cells.grid[_header_row(cells.grid) :]
        return grid[:, (grid != "").any(axis=0)].tolist()


def read_names(path: PathLike | IO[bytes]) -> list[str]:
    """A list of names, written down the first column or along one line."""
    rows = read_text_rows(path)
    if len(rows) == 1:
        return rows[0]
    if len(rows[0]) > 1:
        warn(f"Only the list's first column is read, not the one that starts with {rows[0][1]!r}.")
    return [row[0] for row in rows]


@contextmanager
def _opened(
    path: Any, sep: str | None = None, sheet: str | None = None, encoding: str | None = None
) -> Iterator[Cells]:
    """A file's cells. Errors inside the block get the file's name."""
    is_open = hasattr(path, "read")
    name = (Path(str(getattr(path, "name", "table"))) if is_open else as_path(path)).name
    try:
        with nullcontext(path) if is_open else as_path(path).open("rb") as file:
            cells = read_cells(file, name, sep, sheet, encoding)
        if len(cells.grid) == 0:
            raise ValueError("it is empty.")
        yield cells
    except OSError as error:
        raise ValueError(f"Cannot read '{path}': {error.strerror or error}.") from error
    except ValueError as error:
        raise ValueError(f"Cannot read '{name}': {error}") from error


def _has_numbers(row: np.ndarray) -> bool:
    return any(map(is_number, row[:200].tolist()))


def _header_row(grid: np.ndarray) -> int:
    """The first row that spans most of the table; those above it are titles and notes."""
    filled = (grid[:200] != "").sum(axis=1)
    typical = np.median(filled[len(filled) // 2 :])
    for row, count in enumerate(filled):
        below = grid[row + 1 : row + 3]
        if count <= typical / 2 and not (count == 1 and typical == 2 and grid[row, 0] == ""):
            continue
        may_lack_corner = grid[row, 0] == "" or count > 3
        fuller_names_follow = (
            len(below) == 2
            and filled[row + 1] > count + may_lack_corner
            and not _has_numbers(below[0])
            and _has_numbers(below[1])
        )
        if not fuller_names_follow:
            return row
    return 0


def _table(cells: Cells, header: bool | None, transpose: bool) -> np.ndarray:
    """The header and the rows under it, aligned, without empty columns."""
    top = _header_row(cells.grid)
    grid, lines, widths = cells.grid[top:], cells.lines[top:], cells.widths[top:]
    if header is False:
        names = [""] * transpose + [f"X{i}" for i in range(grid.shape[1] - transpose)]
        grid = np.vstack([np.array(names, dtype=grid.dtype), grid])
        lines, widths = np.r_[0, lines], np.r_[widths[0], widths]
    if len(grid) < 2:
        raise ValueError("it has a header but no rows under it.")
    # Each row's last filled cell tells more than its width, as some programs end rows with a comma.
    ends = grid.shape[1] - (grid != "")[:, ::-1].argmax(axis=1)
    if ends[0] + 1 == np.median(ends[1:]) and widths[0] == ends[0] and grid[0, 0] != "":
        grid[0] = np.roll(grid[0], 1)  # R gives the sample names no header cell.
        ends[0] = widths[0] = ends[0] + 1
    uneven = np.flatnonzero((widths < ends[0]) | ((ends > ends[0]) & (widths > widths[0])))
    if len(uneven):
        row = uneven[0]
        raise ValueError(
            f"line {lines[row]} has {widths[row]} cells, but the header (line {lines[0]}) has "
            f"{ends[0]}. Mend or delete that line; a cell that holds the separator needs quotes."
        )
    grid = grid[:, (grid != "").any(axis=0)]
    if header is None and _looks_like_data(grid):
        raise ValueError(
            f"line {lines[0]} holds numbers where the names should be. Add a header row, or pass "
            "header=False (--no-header); if those are the names, pass header=True (--header)."
        )
    first = grid[1:200, 0].tolist()
    if transpose and not header and all(map(is_number, first)) and not "".join(first).isdigit():
        raise ValueError(
            f"its first column holds numbers ({first[0]}) where each row's name should be. Put the "
            "names first; if those are the names, pass header=True (--header)."
        )
    return grid


def _looks_like_data(grid: np.ndarray) -> bool:
    """Whole numbers can be names (gene IDs, pandas' 0, 1, 2), unless the rows look the same."""
    first, below = grid[0, 1:200].tolist(), grid[1:20, 1:200].ravel().tolist()
    if grid[0, 0] == "" or not first or not all(map(is_number, first)):
        return False
    if not all(name.isdigit() for name in first):
        return True
    if any(len(name) > 1 and name[0] == "0" for name in first):
        return False
    counts_up = len(first) > 1 and (np.diff([int(name) for name in first]) == 1).all()
    return not counts_up and is_number(grid[0, 0]) and all(cell.isdigit() for cell in below)


def _holds_sample_names(title: str, cells: list[str]) -> bool:
    if title == "":
        return True
    if _ID_HEADER.fullmatch(title) and len(title) > 1:
        return len(set(cells)) == len(cells) or not any(map(is_number, cells))
    distinct = len(set(cells)) == len(cells) > 2 and "" not in cells
    return distinct and not any(map(is_number, cells))


def _without_units(grid: np.ndarray) -> np.ndarray:
    """Leave out a row of words between the header and the numbers."""
    if len(grid) < 4:
        return grid
    over_numbers = [top for top, *below in grid[1:4, :200].T.tolist() if all(map(is_number, below))]
    words = [cell for cell in over_numbers if cell.lower() not in MISSING]
    if len(over_numbers) < 2 or not words or any(map(is_number, words)):
        return grid
    warn(f"The row under the header ({listed(words, 3)}) is taken as units, and left out.")
    return np.delete(grid, 1, axis=0)


def _without_annotation(grid: np.ndarray) -> np.ndarray:
    """Of a transposed table of numbers, leave out what describes the genes and is not a sample."""
    words = [
        row
        for row, cells in enumerate(grid[1:, 1:], start=1)
        if not _has_numbers(cells) and any(cell.lower() not in MISSING for cell in cells.tolist())
    ]
    if not 0 < len(words) < (len(grid) - 1) / 2:
        return grid
    warn(f"Left out {listed(grid[words, 0])}, which holds text about the rows and is no sample.")
    return np.delete(grid, words, axis=0)


def _without_totals(grid: np.ndarray, decimal: str | None, separator: str | None) -> np.ndarray:
    """Leave out last rows that are named as a total or a mean of the others, and are one."""
    end = len(grid)
    while end > 3 and _SUMMARY.fullmatch(grid[end - 1, 0]):
        end -= 1
    if end == len(grid):
        return grid
    columns = parse_columns(grid[1:, 1:], grid[0, 1:].tolist(), decimal, separator)
    values = pd.DataFrame([column for column in columns if column.dtype.kind in "fi"]).T
    body, summaries = values[: end - 1], values[end - 1 :].to_numpy()
    close = [np.isclose(summaries, x, 0.01, 0.005) for x in (body.sum(), body.mean())]
    if not values.size or np.any(close, axis=0).mean() <= 0.5:
        return grid
    warn(f"Left out {listed(grid[end:, 0])}, which only sums up the rest of the table.")
    return grid[:end]


def _frame(
    grid: np.ndarray, transpose: bool, decimal: str | None, separator: str | None
) -> pd.DataFrame:
    grid = _without_totals(grid, decimal, separator)
    if transpose:
        grid = _without_totals(_without_annotation(grid.T), decimal, separator)
    else:
        grid = _without_units(grid)
    index = None
    if grid.shape[1] > 1 and (transpose or _holds_sample_names(grid[0, 0], grid[1:, 0].tolist())):
        index = pd.Index(grid[1:, 0].tolist(), name=None if transpose else grid[0, 0] or None)
        grid = grid[:, 1:]
    names = grid[0].tolist()
    what = "row" if transpose else "column"
    if "" in names:
        at = names.index("")
        place = f"after {names[at - 1]!r}" if at else "that comes first"
        raise ValueError(f"the {what} {place} has values but no name. Name it or delete it.")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"more than one {what} is named {listed(repeated)}. Rename or merge them.")
    if dates := [name for name in names if _DATE.fullmatch(name)]:
        warn(
            f"The names {listed(dates)} look like dates. Excel does that to genes such as "
            "SEPT10 and MARCH1: if so, retype them in cells formatted as text."
        )
    columns = parse_columns(grid[1:], names, decimal, separator)
    return pd.DataFrame(dict(zip(names, columns, strict=True)), index=index)
