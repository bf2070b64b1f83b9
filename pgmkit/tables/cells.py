"""A file as a grid of text cells, before anything is known about what they mean."""

import csv
import gzip
import io
import itertools
import re
import zipfile
import zlib
from dataclasses import dataclass
from typing import IO

import numpy as np
import pandas as pd
from bs4.dammit import UnicodeDammit

from pgmkit._messages import listed, unknown

MAX_BYTES = 200_000_000  # Once decompressed.
MAX_CELLS = 25_000_000

_SEPARATORS = ["\t", ";", "|", ",", " "]  # Commas come late: they may be decimal marks.
_TEXT = np.dtypes.StringDType()


@dataclass(frozen=True)
class Cells:
    """The rows of a file that are not blank, padded with empty cells to one width."""

    grid: np.ndarray
    lines: np.ndarray  # Each row's line in the file, for messages.
    widths: np.ndarray  # Each row's number of cells before padding.
    separator: str | None  # None for a workbook.


def read_cells(
    file: IO[bytes], name: str, sep: str | None, sheet: str | None, encoding: str | None
) -> Cells:
    """Split delimited text, gzipped text or an Excel workbook into cells."""
    suffix = name.lower().rpartition(".")[2]
    if suffix in ("xls", "ods", "numbers", "zip", "rdata", "rds", "parquet"):
        raise ValueError(f"a .{suffix} file cannot be read. Save the table as .csv or .xlsx.")
    try:
        if suffix in ("xlsx", "xlsm"):
            return _workbook_cells(file, sheet)
        raw = (gzip.GzipFile(fileobj=file) if suffix == "gz" else file).read(MAX_BYTES + 1)
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, KeyError) as error:
        raise ValueError(f"it is damaged, or not a .{suffix} file. Save it again.") from error
    check_size(len(raw), MAX_BYTES, "bytes")
    known = [encoding] if encoding else []
    text = UnicodeDammit(raw, known, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise ValueError("it is not text in a known encoding. Save it as 'CSV UTF-8' or .xlsx.")
    return _text_cells(text, sep)


def check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise ValueError(
            f"it holds more than {limit:,} {unit}, the most that is read. "
            "Keep fewer columns or rows, or load it with pandas and pass the DataFrame."
        )


def _separator(text: str) -> str:
    """Sniff the separator on lines from the body, where no title disturbs the counts."""
    lines = (found[0] for found in re.finditer(r"[^\r\n]*\w[^\r\n]*", text[:2_000_000]))
    top = [re.sub(r'"[^"]*"', "x", line) for line in itertools.islice(lines, 60)]
    middle = top[len(top) // 2 :][: max(2, len(top) // 4)]
    sniffer = csv.Sniffer()
    sniffer.preferred = _SEPARATORS
    present = [mark for mark in _SEPARATORS if all(mark in line for line in middle)]
    if len(present) < 2 or not middle:
        return (present or [","])[0]
    try:
        sample = "\n".join(middle).replace("'", "").replace('"', "")
        return sniffer.sniff(sample, "".join(present[:-1] if " " in present else present)).delimiter
    except csv.Error as error:
        raise ValueError(
            f"its rows do not split evenly at any of {listed(present)}. Look for a row with too "
            "many or too few cells, or name the separator with sep= (--sep)."
        ) from error


def _text_cells(text: str, sep: str | None) -> Cells:
    sep = sep or _separator(text)
    check_size(text.count(sep) + text.count("\n"), MAX_CELLS, "cells")
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=sep, skipinitialspace=True)
    rows, lines, line = [], [], 1
    try:
        for row in reader:
            if "".join(row).strip():
                rows.append(np.array(row, dtype=_TEXT))
                lines.append(line)
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line} cannot be split ({error}). Is a quote left open?") from error
    widths = np.array([len(row) for row in rows], dtype=int)
    check_size(len(rows) * widths.max(initial=0), MAX_CELLS, "cells")
    grid = np.zeros((len(rows), widths.max(initial=0)), dtype=_TEXT)
    for index, cells in enumerate(rows):
        grid[index, : len(cells)] = np.strings.strip(cells)
    return Cells(grid, np.array(lines), widths, sep)


def _workbook_cells(file: IO[bytes], sheet: str | None) -> Cells:
    with zipfile.ZipFile(file) as archive:
        check_size(sum(part.file_size for part in archive.infolist()), MAX_BYTES, "bytes")
    with pd.ExcelFile(file, engine="openpyxl") as workbook:
        if sheet is not None and sheet not in workbook.sheet_names:
            raise unknown(sheet, workbook.sheet_names, "sheet")
        for page in workbook.book.worksheets:
            check_size((page.max_row or 0) * (page.max_column or 0), MAX_CELLS, "cells")
        pages = pd.read_excel(
            workbook, [sheet] if sheet else None, header=None, dtype=str, na_filter=False
        )
    # A sheet of one column holds notes, not a table.
    tables = {title: page for title, page in pages.items() if page.shape[1] > 1} or pages
    if len(tables) > 1:
        raise ValueError(f"it has the sheets {listed(tables)}. Choose one with sheet= (--sheet).")
    (page,) = tables.values()
    grid = np.strings.strip(page.fillna("").to_numpy(dtype=object).astype(_TEXT))
    used = np.flatnonzero((grid != "").any(axis=1))
    return Cells(grid[used], used + 1, np.full(len(used), grid.shape[1]), None)
