"""Any model, as one function from rows of floats to a column for each output."""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from pgmkit._messages import counted
from pgmkit.explain.features import Feature, decode
from pgmkit.models.network import BayesianNetwork

MAX_CELLS = 2_000_000  # in one call of the model


class Predictor:
    """Calls the model in batches, and checks what comes back.

    A Bayesian network gives NaN for a row that it holds impossible; any other model may not.
    """

    def __init__(
        self, model: Any, features: Sequence[Feature], target: Hashable | None, as_array: bool
    ) -> None:
        self.features, self._as_array = features, as_array
        self._may_refuse = isinstance(model, BayesianNetwork)
        self.outputs: list[Hashable] = []
        self.probabilities = self._may_refuse or hasattr(model, "predict_proba")
        self._call: Callable[[Any], Any]
        if isinstance(model, BayesianNetwork):
            self._call, self.outputs = _posterior(model, target), list(model.states[target])
        elif self.probabilities:
            self._call, self.outputs = model.predict_proba, _classes(model)
        elif hasattr(model, "classes_") and hasattr(model, "decision_function"):
            self._call, classes = model.decision_function, _classes(model)
            self.outputs = classes[1:] if len(classes) == 2 else classes
        elif hasattr(model, "predict") or callable(model):
            self._call = getattr(model, "predict", model)
        else:
            raise ValueError(
                f"Cannot predict with this {type(model).__name__}. Give a fitted scikit-learn "
                "model, a function of a table, or a BayesianNetwork and its target=."
            )

    def inputs(self, rows: np.ndarray) -> Any:
        """The rows in the form that the model takes."""
        if self._as_array and all(feature.levels is None for feature in self.features):
            whole = all(f.integer_type for f in self.features) and (rows == rows.round()).all()
            return rows.astype(np.int64 if whole else float)
        frame = decode(self.features, rows.copy())  # the model may write in its input
        return frame.to_numpy() if self._as_array else frame

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        step = max(1, MAX_CELLS // rows.shape[1])
        return np.concatenate([self._batch(rows[i : i + step]) for i in range(0, len(rows), step)])

    def _batch(self, rows: np.ndarray) -> np.ndarray:
        answer = self._call(self.inputs(rows))
        if isinstance(answer, list) and self.probabilities and np.ndim(answer[0]) == 2:
            answer = np.hstack(answer)  # a classifier with several targets
        try:
            y = np.asarray(answer, dtype=float)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"The model must return numbers ({error}). Of a classifier, explain probabilities."
            ) from None
        width = y.shape[1] if y.ndim == 2 else 1
        fits = y.ndim in (1, 2) and len(y) == len(rows) and y.size
        if not fits or width != (len(self.outputs) or width):
            outputs = counted(len(self.outputs), "output") if self.outputs else "each output"
            raise ValueError(
                f"For {counted(len(rows), 'row')} the model returned the shape {y.shape}. It must "
                f"take a whole table, and return a value of {outputs} for every row."
            )
        y = y.reshape(len(rows), width)
        if not self.outputs:
            default: list[Any] = ["y"] if width == 1 else [f"y{k}" for k in range(width)]
            self.outputs = list(answer.columns) if isinstance(answer, pd.DataFrame) else default
        if not self._may_refuse and not np.isfinite(y).all():
            row, k = np.argwhere(~np.isfinite(y))[0]
            shown = decode(self.features, rows[[row]]).to_dict("records")[0]
            raise ValueError(
                f"The model returned {'NaN' if np.isnan(y[row, k]) else y[row, k]} for output "
                f"{self.outputs[k]!r} at {shown}. Narrow limits= to where the model is defined."
            )
        return y


def _classes(model: Any) -> list[Hashable]:
    classes = getattr(model, "classes_", [])
    if len(classes) and np.ndim(classes[0]):
        return [f"y{k}={level}" for k, levels in enumerate(classes) for level in levels]
    return np.asarray(classes).tolist()


def _posterior(network: BayesianNetwork, target: Hashable) -> Callable[[pd.DataFrame], np.ndarray]:
    """P(target | a row's values), by exact inference."""

    @lru_cache(maxsize=20_000)
    def query(*evidence: tuple[Hashable, Hashable]) -> np.ndarray:
        try:
            return network.query([target], dict(evidence)).to_numpy()
        except ValueError:
            if network.log_probability(dict(evidence)) > -np.inf:
                raise
            return np.full(len(network.states[target]), np.nan)

    return lambda frame: np.array([query(*row.items()) for row in frame.to_dict("records")])
