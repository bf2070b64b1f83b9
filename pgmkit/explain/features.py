"""The values that each feature may take. Inside this package a row is an array of floats, in which
a category is the number of its level."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from pgmkit._messages import listed, nearest, unknown

_SURELY_WHOLE = 20  # this many floats without a fraction are counts, and no coincidence


@dataclass(frozen=True, eq=False)
class Feature:
    """One input: numbers from `low` to `high`, or else its `levels`."""

    name: Hashable
    low: float
    high: float
    whole: bool = False
    levels: pd.Index | None = None
    seen: np.ndarray | None = None  # its values in the data
    integer_type: bool = False

    @property
    def count(self) -> float:
        """How many values it can take."""
        if self.low == self.high:
            return 1
        return self.high - self.low + 1 if self.whole else np.inf

    def grid(self, most: int, *, even: bool = False) -> np.ndarray:
        """All its values, or `most` of them: evenly spaced, but a third where the data lie."""
        if self.levels is not None or self.count <= most:
            return self.low + np.arange(self.count, dtype=float)
        crowded = 0 if even or self.seen is None else most // 3
        values = np.linspace(self.low, self.high, most - crowded)
        if crowded and self.seen is not None:
            quantiles = np.quantile(self.seen, (np.arange(crowded) + 0.5) / crowded)
            values = np.append(values, quantiles.clip(self.low, self.high))
        return np.unique(values.round() if self.whole else values)

    def admits(self, values: np.ndarray) -> np.ndarray:
        return (self.low <= values) & (values <= self.high) & ~(self.whole & (values % 1 != 0))

    def widened(self, value: float) -> "Feature":
        """The same feature, with limits that take in this value."""
        if self.admits(np.asarray(value)):
            return self
        low, high = min(self.low, value), max(self.high, value)
        return replace(self, low=low, high=high, whole=self.whole and value % 1 == 0)

    def encode(self, column: pd.Series) -> np.ndarray:
        """The user's values as floats."""
        if column.isna().any():
            where = column.index[column.isna().argmax()]
            raise ValueError(f"{self.name!r} is missing in instance {where}. Give it a value.")
        if self.levels is not None:
            number = {level: code for code, level in enumerate(self.levels)}
            codes = np.array([number.get(value, -1) for value in column.tolist()], dtype=float)
            if (codes < 0).any():
                stranger = column.tolist()[codes.argmin()]
                close = nearest(stranger, self.levels)
                advice = f"Its levels are {listed(self.levels, 12)}; limits= can add one."
                advice = advice if close is None else f"Did you mean {close!r}?"
                raise ValueError(f"{self.name!r} has no level {stranger!r}. {advice}")
            return codes
        values = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
        if not np.isfinite(values).all():
            odd = column.tolist()[np.isfinite(values).argmin()]
            raise ValueError(f"{self.name!r} must be a finite number, not {odd!r}.")
        return values

    def decode(self, codes: np.ndarray) -> Any:
        """Floats as the model expects them."""
        if self.levels is not None:
            return self.levels.take(codes.astype(np.intp)).array
        if self.integer_type and (codes == codes.round()).all():
            return codes.astype(np.int64)
        return codes


def read_features(data: pd.DataFrame | None, limits: Mapping[Any, Any]) -> list[Feature]:
    """A feature for each column of the data or, without data, for each entry of `limits`."""
    names = list(limits) if data is None else data.columns.tolist()
    for name in limits:
        if name not in names:
            raise ValueError(f"In limits: {unknown(name, names, 'feature')}")
    features = []
    for name in names:
        feature = None if data is None else _from_column(data[name])
        features.append(_limited(name, feature, limits[name]) if name in limits else feature)
    return [feature for feature in features if feature is not None]


def _categorical(name: Hashable, levels: pd.Index) -> Feature:
    return Feature(name, 0, len(levels) - 1, whole=True, levels=levels)


def _from_column(column: pd.Series) -> Feature:
    column = column.infer_objects()
    if column.dtype.kind not in "fiu":
        levels = pd.Index(column.drop_duplicates(), tupleize_cols=False)
        try:
            return _categorical(column.name, levels.sort_values())
        except TypeError:  # text mixed with numbers has no order
            return _categorical(column.name, levels)
    values = column.to_numpy(dtype=float, copy=True)
    if np.isinf(values).any():
        raise ValueError(f"There are infinite values in column {column.name!r}. Replace them.")
    integers = column.dtype.kind != "f"
    whole = integers or bool(len(values) >= _SURELY_WHOLE and (values % 1 == 0).all())
    return Feature(column.name, values.min(), values.max(), whole, None, values, integers)


def _limited(name: Hashable, feature: Feature | None, given: Any) -> Feature:
    """Two numbers are (low, high), a range is whole numbers, and any other collection is levels."""
    if isinstance(given, range) and given.step == 1 and len(given):
        return Feature(name, given[0], given[-1], whole=True, integer_type=True)
    categorical = feature is not None and feature.levels is not None
    is_pair = isinstance(given, tuple if categorical else tuple | list) and len(given) == 2
    if is_pair and all(isinstance(end, Real) and not isinstance(end, bool) for end in given):
        low, high = map(float, given)
        if not -np.inf < low <= high < np.inf:
            raise ValueError(f"The limits of {name!r} must be finite, the lower first: {given}.")
        if categorical:
            raise ValueError(f"{name!r} is categorical, so give its limits as a list of levels.")
        feature = feature or Feature(name, low, high)
        return replace(
            feature, low=low, high=high, whole=feature.whole and low % 1 == high % 1 == 0
        )
    if not pd.api.types.is_list_like(given) or not len(given):
        raise ValueError(
            f"The limits of {name!r} must be (low, high), a range or a list of levels: {given!r}."
        )
    levels = pd.Index(sorted(given, key=str) if isinstance(given, set) else list(given)).unique()
    if feature is not None and isinstance(feature.levels, pd.CategoricalIndex):
        known = feature.levels.categories
        levels = pd.CategoricalIndex(levels, known.append(levels.difference(known)))
    return _categorical(name, levels)


def decode(features: Sequence[Feature], rows: np.ndarray) -> pd.DataFrame:
    """Rows of floats as the table that the model expects."""
    columns = np.ascontiguousarray(rows.T)
    decoded = {f.name: f.decode(column) for f, column in zip(features, columns, strict=True)}
    return pd.DataFrame(decoded, copy=False)


def read_instances(features: Sequence[Feature], instances: Any) -> tuple[pd.Index, np.ndarray]:
    """The labels and rows of a table, a Series, a mapping, or an array in the features' order."""
    names = [feature.name for feature in features]
    if isinstance(instances, pd.Series):
        label = 0 if instances.name is None else instances.name
        frame = pd.DataFrame([instances.to_dict()], index=[label])
    elif isinstance(instances, pd.DataFrame):
        frame = instances
    elif isinstance(instances, Mapping):
        many = any(pd.api.types.is_list_like(value) for value in instances.values())
        frame = pd.DataFrame(dict(instances) if many else [dict(instances)])
    elif isinstance(instances, list) and all(isinstance(row, Mapping) for row in instances):
        frame = pd.DataFrame(instances)
    else:
        rows = np.atleast_2d(np.asarray(instances, dtype=getattr(instances, "dtype", object)))
        if rows.ndim != 2 or rows.shape[1] != len(names):
            raise ValueError(
                f"An instance has a value for each of the {len(names)} features ({listed(names)}),"
                f" and this has the shape {rows.shape}. Give a table, a Series or a dict."
            )
        frame = pd.DataFrame(rows, columns=names)
    if not len(frame):
        raise ValueError("There is no instance to explain: the table has no rows.")
    require_columns(frame, names, "The instance")
    return frame.index, np.column_stack([f.encode(frame[f.name]) for f in features])


def require_columns(frame: pd.DataFrame, names: Sequence[Hashable], whose: str) -> None:
    """Refuse a table that lacks one of these columns, or has one twice."""
    if absent := [name for name in names if name not in frame.columns]:
        close = nearest(absent[0], frame.columns.difference(names, sort=False))
        advice = "Add it." if close is None else f"Is {close!r} meant to be {absent[0]!r}?"
        raise ValueError(f"{whose} has no column {listed(absent)}. {advice}")
    if twice := [name for name in frame.columns[frame.columns.duplicated()] if name in names]:
        raise ValueError(f"More than one column is named {listed(twice)}. Rename them.")
