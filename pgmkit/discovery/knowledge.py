"""What the user knows beforehand: edges that are forbidden or required."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from pgmkit._messages import as_names, listed, nearest, unknown, warn
from pgmkit.tables.prepare import measurements
from pgmkit.tables.validation import Data, as_frame

Pairs = Iterable[tuple[Hashable, Hashable]]


def only_sources(regulators: Any, data: Data) -> list[tuple[Hashable, None]]:
    """A value for ``forbidden=`` that lets edges start only at the regulators.

    A forbidden pair ``(gene, None)`` stands for every edge out of that gene. Regulators that are
    not in the table are reported in one warning. Text columns beside measurements are labels, and
    are left out; in a table of text and whole numbers, every column counts.

    >>> only_sources(["X0"], np.eye(3))
    [('X1', None), ('X2', None)]
    """
    frame = as_frame(data)
    allowed = as_names(regulators, frame.columns)
    names = measurements(frame)
    if not (frame[names] % 1).any(axis=None):
        names = frame.columns.tolist()
    if absent := [name for name in allowed if name not in frame.columns]:
        close = nearest(absent[0], names)
        text = f"{len(absent):,} of the {len(allowed):,} regulators are not in the table: "
        text += (
            listed(absent) + "." + (f" Is {absent[0]!r} meant to be {close!r}?" if close else "")
        )
        if len(absent) == len(allowed):
            raise ValueError(text)
        warn(text)
    if not allowed:
        raise ValueError("The list of regulators is empty, so no edge would be allowed.")
    return [
        (name, None)
        for name in frame.columns.difference(allowed, sort=False).intersection(names, sort=False)
    ]


def edge_mask(
    pairs: Pairs | None, names: Sequence[Hashable], what: str = "forbidden"
) -> np.ndarray:
    """A boolean matrix that is True at [source, target] for each pair. None stands for any name."""
    index: dict[Hashable, Any] = {None: slice(None)} | {name: i for i, name in enumerate(names)}
    mask = np.zeros((len(names), len(names)), dtype=bool)
    for pair in pairs if isinstance(pairs, Iterable) else as_names(pairs):
        is_pair = isinstance(pair, tuple | list | np.ndarray) and len(pair) == 2
        if not (is_pair and isinstance(pair[0], Hashable) and isinstance(pair[1], Hashable)):
            raise ValueError(
                f"{what} must be a list of (source, target) pairs, such as [('a', 'b')]; "
                f"it holds {pair!r}."
            )
        try:
            mask[index[pair[0]], index[pair[1]]] = True
        except KeyError as error:
            raise ValueError(f"In {what}: {unknown(error.args[0], names, 'column')}") from None
    np.fill_diagonal(mask, False)
    return mask


def mask_pairs(mask: np.ndarray, names: Sequence[Hashable]) -> list[tuple[Hashable, Hashable]]:
    """Pairs that give this mask again, for the record of a run. A whole row is one pair."""
    if not mask.any():
        return []
    whole = (mask.sum(axis=1) == len(names) - 1) & (len(names) > 10)
    rows = [(names[source], None) for source in np.flatnonzero(whole).tolist()]
    return rows + [(names[i], names[j]) for i, j in np.argwhere(mask & ~whole[:, None]).tolist()]
