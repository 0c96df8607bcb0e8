"""The rows of a table as the ladder sees them. A row is right if the predicted label equals its label."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import _safe_indexing

from shatterproof.certification.examples import Examples, Fingerprints
from shatterproof.errors import InputError
from shatterproof.traces import Indices, Mask


@dataclass(frozen=True)
class RowExamples(Examples):
    """Rows `X` with labels `y`, for any classifier."""

    X: Any
    y: Any
    unit = "row"

    def __post_init__(self) -> None:
        if len(self.X) != len(self.y):
            raise InputError(f"there are {len(self.X)} rows but {len(self.y)} labels.")

    def __len__(self) -> int:
        return len(self.y)

    def _input_fingerprints(self) -> Fingerprints:
        return np.asarray(pd.util.hash_pandas_object(pd.DataFrame(self.X), index=False), np.uint64)

    def fingerprints(self) -> Fingerprints:
        rows = pd.DataFrame({"input": self._input_fingerprints(), "label": np.asarray(self.y)})
        return np.asarray(pd.util.hash_pandas_object(rows, index=False), np.uint64)

    def fit(self, learner: Any, indices: Indices) -> Any:
        learner.fit(_safe_indexing(self.X, indices), np.asarray(self.y)[indices])
        return learner

    def wrong(self, model: Any, indices: Indices) -> Mask:
        predicted = np.asarray(model.predict(_safe_indexing(self.X, indices)))
        if predicted.shape != indices.shape:
            raise InputError(f"predict returned the shape {predicted.shape} for {len(indices)} rows.")
        return np.asarray(predicted != np.asarray(self.y)[indices])

    def wrong_means(self, model: Any) -> str:
        return "unless the predicted label equals its label"

    def repeated_inputs(self, trained: Indices, tested: Indices) -> int:
        inputs = self._input_fingerprints()
        return int(np.isin(inputs[tested], inputs[trained]).sum())

    def why_not_learned(self, model: Any, wrong: Mask, tested: Indices) -> str | None:
        commonest = pd.Series(np.asarray(self.y)[tested]).value_counts().max() if len(tested) else 0
        if wrong[tested].any() and wrong[tested].sum() >= len(tested) - commonest:
            return "the model does no better than always giving the commonest label"
        return None
