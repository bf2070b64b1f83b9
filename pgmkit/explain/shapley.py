"""Shapley values by enumeration, to set beside CIU."""

from collections.abc import Callable

import numpy as np
from scipy.special import comb

MAX_FEATURES = 14


def shapley_values(
    predict: Callable[[np.ndarray], np.ndarray],
    row: np.ndarray,
    background: np.ndarray,
    report: Callable[[str, float], None],
) -> np.ndarray:
    """Each feature's mean effect on each output, over all orders of revealing the features.

    A subset is worth the mean output when its features are the row's, and the others come from
    the background.
    """
    d = len(row)
    subsets = np.arange(2**d)
    has = (subsets[:, None] >> np.arange(d) & 1).astype(bool)
    worth, step = [], max(1, 50_000 // len(background))
    for first in range(0, len(has), step):
        report("Shapley values", first / len(has))
        rows = np.where(has[first : first + step, None], row, background)
        worth.append(predict(rows.reshape(-1, d)).reshape(*rows.shape[:2], -1).mean(axis=1))
    value, shares = np.concatenate(worth), []
    for j in range(d):
        without = subsets[~has[:, j]]
        weight = 1 / (d * comb(d - 1, has[without].sum(axis=1)))
        shares.append(weight @ (value[without + 2**j] - value[without]))
    return np.array(shares)
