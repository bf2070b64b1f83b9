"""What the user knows beforehand: edges that are forbidden or required."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from pgmkit._messages import unknown

Pairs = Iterable[tuple[Hashable, Hashable]]


def edge_mask(
    pairs: Pairs | None, names: Sequence[Hashable], what: str = "forbidden"
) -> np.ndarray:
    """A boolean matrix that is True at [source, target] for each pair of names."""
    index = {name: i for i, name in enumerate(names)}
    mask = np.zeros((len(names), len(names)), dtype=bool)
    for pair in () if pairs is None else pairs:
        if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
            raise ValueError(
                f"{what} must be a list of (source, target) pairs, such as [('a', 'b')]; "
                f"it holds {pair!r}."
            )
        try:
            mask[index[pair[0]], index[pair[1]]] = True
        except KeyError as error:
            raise ValueError(f"In {what}: {unknown(error.args[0], names, 'column')}") from None
    return mask


def mask_pairs(mask: np.ndarray, names: Sequence[Hashable]) -> list[tuple[Hashable, Hashable]]:
    """The pairs of names at which a boolean matrix is True."""
    if not mask.any():
        return []
    return [(names[source], names[target]) for source, target in np.argwhere(mask).tolist()]
