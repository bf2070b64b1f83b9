"""Which columns of text are numbers, and whether their decimal mark is a point or a comma."""

import re

import numpy as np

MISSING = {"", "na", "n/a", "#n/a", "nan"}
_ALSO_MISSING_NUMBER = {"null", "none", "#div/0!", "#num!", "#value!", "#nv", "-", "–", "—", "."}
_GAPS = " \u00a0\u202f'’"  # Written between thousands.


def _number(decimal: str, thousands: str) -> str:
    whole = rf"(?:[1-9]\d{{0,2}}(?:[{thousands}{_GAPS}]\d{{3}})+(?!\d)|\d+)"
    return rf"[-+−]?(?:(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+−]?\d+)?|inf(?:inity)?)"


_BLANK = "|".join(map(re.escape, sorted(MISSING | _ALSO_MISSING_NUMBER)))
_NUMBER = {".": _number(".", ","), ",": _number(",", ".")}
_FLAGS = re.IGNORECASE | re.ASCII
_CELL = re.compile("|".join(_NUMBER.values()), _FLAGS)
# One match covers a whole column, each of whose cells ends with a NUL.
_COLUMN = {
    mark: re.compile(rf"(?:(?:{number}|{_BLANK})\0)*+", _FLAGS) for mark, number in _NUMBER.items()
}
_BLANK_CELL = re.compile(rf"(?<![^\0])(?:{_BLANK})\0", _FLAGS)
_DIGIT = re.compile(r"\d")


def is_number(cell: str) -> bool:
    """Whether a cell is a number with either decimal mark."""
    return _CELL.fullmatch(cell) is not None


def parse_columns(
    body: np.ndarray, names: list[str], decimal: str | None, separator: str | None
) -> list[np.ndarray]:
    """Turn each column into integers, floats or, failing that, text with None where missing."""
    joined = ["\0".join(column.tolist()) + "\0" for column in body.T]
    marks = decimal or ".,"
    fits = [[mark for mark in marks if _COLUMN[mark].fullmatch(text)] for text in joined]
    decimal = decimal or _decimal_mark(joined, fits, names, separator)
    return [
        _numbers(text, decimal) if decimal in fit and not _is_wordy(text) else _words(text)
        for text, fit in zip(joined, fits, strict=True)
    ]


def _is_wordy(text: str) -> bool:
    """A column of nothing but 'None' or '-' holds a category, not missing numbers."""
    return not _DIGIT.search(text) and not set(text.lower().split("\0")) <= MISSING


def _decimal_mark(
    joined: list[str], fits: list[list[str]], names: list[str], separator: str | None
) -> str:
    """The one mark that the file's numbers use. 1,234 alone does not tell."""
    witness = {fit[0]: name for fit, name in zip(fits, names, strict=True) if len(fit) == 1}
    if len(witness) == 2:
        raise ValueError(
            f"column {witness['.']!r} has decimal points and column {witness[',']!r} has decimal "
            "commas. Make them alike, or pass decimal='.' or ',' (--decimal)."
        )
    if witness:
        return next(iter(witness))
    usual, doubtful = (",", ".") if separator == ";" else (".", ",")
    for text, fit, name in zip(joined, fits, names, strict=True):
        if fit and (found := re.search(rf"\d+[{doubtful}]\d+", text)):
            raise ValueError(
                f"{found[0]} in column {name!r} may have a decimal mark or a thousands separator. "
                "Say which mark is decimal with decimal='.' or ',' (--decimal)."
            )
    return usual


def _numbers(text: str, decimal: str) -> np.ndarray:
    thousands = "," if decimal == "." else "."
    text = _BLANK_CELL.sub("nan\0", text)
    text = text.translate(str.maketrans(decimal + "−", ".-", thousands + _GAPS))
    values = np.array(text.split("\0")[:-1], dtype=float)
    is_whole = not re.search("[.a-zA-Z]", text) and np.abs(values).max(initial=0) < 2**53
    return values.astype(np.int64) if is_whole else values


def _words(text: str) -> np.ndarray:
    cells = text.split("\0")[:-1]
    return np.array([None if cell.lower() in MISSING else cell for cell in cells], dtype=object)
