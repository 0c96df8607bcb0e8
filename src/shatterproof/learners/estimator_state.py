"""A scikit-learn estimator as bytes, through skops. Only the types listed here are written or read."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import skops.io
lazy from skops.io.exceptions import UnsupportedTypeException, UntrustedTypesFoundException

from shatterproof.errors import InputError

# Beside these, skops trusts scikit-learn's public estimators, NumPy's arrays and Python's containers.
_TRUSTED_BY_MODULE = {
    "builtins": "object",
    "functools": "partial",  # skops checks the function inside
    "numpy": "dtype number",
    "shatterproof.learners.majority": "MajorityClassifier",
    "shatterproof.learners.stable_svc": "StableSVC",
    "shatterproof.learners.tables.classifier": "TableClassifier",
    "shatterproof.learners.tables.encoding": "TableEncoder",
    "sklearn.calibration": "_CalibratedClassifier _SigmoidCalibration",
    "sklearn.compose._column_transformer": "make_column_selector",
    "sklearn.ensemble._hist_gradient_boosting.predictor": "TreePredictor",
    "sklearn.feature_selection._mutual_info": "mutual_info_classif",
    "sklearn.feature_selection._univariate_selection": "chi2 f_classif",
    "sklearn.gaussian_process._gpc": "_BinaryGaussianProcessClassifierLaplace",
    "sklearn.gaussian_process.kernels": "ConstantKernel DotProduct Matern Product RBF Sum WhiteKernel",
    "sklearn.metrics._classification": "accuracy_score balanced_accuracy_score f1_score",
    "sklearn.metrics._dist_metrics": "EuclideanDistance64 ManhattanDistance64",
    "sklearn.metrics._scorer": "_PassthroughScorer _Scorer",
    "sklearn.model_selection._split": "KFold StratifiedKFold",
    "sklearn.neighbors._ball_tree": "BallTree",
    "sklearn.neighbors._kd_tree": "KDTree",
    "sklearn.neural_network._stochastic_optimizers": "AdamOptimizer SGDOptimizer",
    "sklearn.tree._tree": "Tree",
    "sklearn.utils._bunch": "Bunch",
    "sklearn.utils.validation": "check_array",
}
TRUSTED = [f"{module}.{name}" for module, names in _TRUSTED_BY_MODULE.items() for name in names.split()]


def dump_estimator(estimator: Any) -> NDArray[np.uint8]:
    """Return an estimator's bytes, refusing one that `load_estimator` would refuse."""
    try:
        contents = skops.io.dumps(estimator)
    except (UnsupportedTypeException, TypeError, RecursionError) as error:
        raise InputError(f"this {type(estimator).__name__} cannot be saved: {error}") from None
    if untrusted := _untrusted(contents):
        raise InputError(
            f"this model cannot be saved: it holds {untrusted}, and loading that could run code. "
            "A model file holds scikit-learn's own estimators and shatterproof's."
        )
    return np.frombuffer(contents, np.uint8)


def load_estimator(array: NDArray[np.uint8]) -> Any:
    """Rebuild an estimator from the bytes of `dump_estimator`."""
    contents = array.tobytes()
    try:
        estimator = skops.io.loads(contents, trusted=TRUSTED)
    except UntrustedTypesFoundException:
        raise InputError(f"the model holds {_untrusted(contents)}, which is not a trusted type.") from None
    if not (hasattr(estimator, "fit") and all(_trees_are_sound(estimator, 0, set()))):
        raise InputError("the model file is damaged: its estimator is not whole.")
    return estimator


def _untrusted(contents: bytes) -> str:
    return ", ".join(name for name in skops.io.get_untrusted_types(data=contents) if name not in TRUSTED)


def _trees_are_sound(value: Any, width: int, seen: set[int]) -> Iterator[bool]:
    """Check every decision tree in `value`, since scikit-learn follows their indices without looking."""
    if id(value) in seen:
        return
    seen.add(id(value))
    if type(value).__name__ == "Tree":
        splits = value.children_left != -1
        yield _is_tree(splits, value.children_left, value.children_right, value.feature, width)
    elif type(value).__name__ == "TreePredictor":
        nodes, sets = value.nodes, len(value.raw_left_cat_bitsets)
        yield _is_tree(nodes["is_leaf"] == 0, nodes["left"], nodes["right"], nodes["feature_idx"], width)
        yield bool((nodes["bitset_idx"][nodes["is_categorical"] != 0] < sets).all())
    else:
        width = getattr(value, "__dict__", {}).get("n_features_in_", width)
        for part in _parts(value):
            yield from _trees_are_sound(part, width, seen)


def _is_tree(splits: Any, left: Any, right: Any, feature: Any, width: int) -> bool:
    """Whether each split reads a feature that exists, and leads to later nodes that exist."""
    later = [(np.arange(len(splits)) < child) & (child < len(splits)) for child in (left, right)]
    return len(splits) > 0 and bool((later[0] & later[1] & (feature >= 0) & (feature < width))[splits].all())


def _parts(value: Any) -> list[Any]:
    if isinstance(value, np.ndarray):
        return list(value.flat) if value.dtype == object else []
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, Mapping):
        return list(value.values())
    return [] if isinstance(value, type) else list(getattr(value, "__dict__", {}).values())
