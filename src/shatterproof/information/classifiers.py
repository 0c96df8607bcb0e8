"""Estimates of evaluated CMI for any scikit-learn classifier on a table."""

from dataclasses import dataclass
from math import log
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn.utils import _safe_indexing, indexable
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import column_or_1d

from shatterproof.bounds.checks import check_count
from shatterproof.bounds.information import cmi_gap
from shatterproof.errors import InputError
from shatterproof.information.distribution import Integers
from shatterproof.information.estimates import (
    MAX_SELECTOR_BITS,
    InformationEstimate,
    Plugin,
    all_selectors,
    information_over,
    mean_of,
    seeded,
)
from shatterproof.information.laws import Laws, entropy
from shatterproof.learners.base import clone
from shatterproof.learners.fresh import seeded_copy, unfitted_copy
from shatterproof.progress import progress_bar
from shatterproof.results import Estimate


@dataclass(frozen=True, slots=True, kw_only=True)
class ClassifierLeak:
    """What a classifier's mistakes tell of which rows it was trained on. Information is in nats.

    Attributes
    ----------
    evaluated_cmi
        I(L; U | Z), where L lists the mistakes on all 2n rows. Most real classifiers give a new list on
        every fit, which puts this estimate at its ceiling.
    pairwise_cmi
        The sum over pairs of I(L_i; U_i | Z), where L_i is the mistakes on pair i. It is at most the
        evaluated CMI, bounds the gap by the same formula, and has no such ceiling.
    gap
        The error on the rows left out, less the error on those trained on.
    """

    n: int
    evaluated_cmi: InformationEstimate
    pairwise_cmi: Estimate
    gap: Estimate

    @property
    def estimated_bounds(self) -> dict[str, float]:
        """``sqrt(2 I / n)`` for each estimate, unless it is near its ceiling or the gap refutes it."""
        estimates = {"pairwise_cmi": self.pairwise_cmi, "evaluated_cmi": self.evaluated_cmi}
        bounds = {name: cmi_gap(cmi=e.value, n=self.n) for name, e in estimates.items() if not e.near_ceiling}
        return {name: bound for name, bound in bounds.items() if bound >= self.gap.value}


def classifier_leak(
    classifier: Any,
    X: Any,
    y: Any,
    *,
    n: int | None = None,
    supersamples: int = 8,
    selectors: int = 32,
    seed: int = 0,
    n_jobs: int | None = None,
) -> ClassifierLeak:
    """Estimate how much a classifier trained on n rows leaks, from ``supersamples * selectors`` fits.

    A supersample is 2n rows drawn without replacement; n is half the table by default. The standard errors
    cover the draws from this table, and leave out how the table itself might have differed.

    Parameters
    ----------
    classifier
        It is cloned for every fit, and each ``random_state`` that is None is fixed by `seed`.
    selectors
        An even number: each selector comes with its opposite, so every row is trained on equally often.
    n_jobs
        How many fits to run at once. It does not change the result.
    """
    X, y = _checked_table(X, y)
    n = check_count("n", len(y) // 2 if n is None else n, least=1, most=len(y) // 2)
    check_count("supersamples", supersamples, least=2)
    if check_count("selectors", selectors, least=2, most=MAX_SELECTOR_BITS // n) % 2:
        raise InputError(f"selectors={selectors} must be even: each comes with its opposite.")
    rng, exhaustive = seeded(seed), n < selectors.bit_length()
    template = seeded_copy(unfitted_copy(classifier), int(rng.integers(2**31)))
    evaluated, pairwise, gaps = [], [], []
    with progress_bar("fitting", supersamples, "supersample") as bar, Parallel(n_jobs) as parallel:
        for done in range(supersamples):
            pairs = rng.choice(len(y), size=(n, 2), replace=False)
            half = rng.integers(2, size=(selectors // 2, n))
            bits = all_selectors(n) if exhaustive else np.r_[half, 1 - half]
            wrong = np.array(parallel(delayed(_mistakes)(template, X, y, pairs, row) for row in bits))
            if not done and (_mistakes(template, X, y, pairs, bits[0]) != wrong[0]).any():
                raise InputError(
                    "the classifier answered differently on the same rows. Give it a fixed seed."
                )
            evaluated.append(Plugin.of(Laws.certain(np.packbits(wrong.reshape(len(bits), -1), axis=1))))
            pairwise.append(_pairwise_information(wrong, bits))
            gaps.append(np.mean((wrong[:, :, 1].astype(int) - wrong[:, :, 0]) * (1 - 2 * bits)))
            bar.update()
    return ClassifierLeak(
        n=n,
        evaluated_cmi=information_over(evaluated, exhaustive=exhaustive),
        pairwise_cmi=mean_of(pairwise, "none" if exhaustive else "high"),
        gap=mean_of(gaps),
    )


def _checked_table(X: Any, y: Any) -> tuple[Any, NDArray[Any]]:
    try:
        X, y = indexable(X, column_or_1d(y))
        check_classification_targets(y)
    except (TypeError, ValueError) as error:
        raise InputError(f"X and y must be a table and a class for each of its rows: {error}") from None
    if len(y) < 2:
        raise InputError("the table needs at least two rows.")
    return X, y


def _mistakes(template: Any, X: Any, y: NDArray[Any], pairs: Integers, bits: Integers) -> NDArray[np.bool_]:
    """Train on the selected row of each pair, and mark the mistakes on both rows of every pair."""
    rows = pairs[np.arange(len(pairs)), bits]
    if (y[rows] == y[rows[0]]).all():  # many classifiers refuse one class; the answer is then that class
        return np.asarray(y[pairs] != y[rows[0]])
    try:
        model = clone(template).fit(_safe_indexing(X, rows), y[rows])
        predicted = np.asarray(model.predict(_safe_indexing(X, pairs.ravel())))
    except ValueError as error:
        raise InputError(f"the classifier failed on {len(rows):,} rows of the table: {error}") from error
    return np.asarray(predicted.reshape(pairs.shape) != y[pairs])


def _pairwise_information(wrong: NDArray[np.bool_], bits: Integers) -> float:
    """Sum the plug-in I(L_i; U_i). With U_i exactly fair it is convex in the counts, so it errs high."""
    draws, n = bits.shape
    cells = 8 * np.arange(n) + 4 * bits + 2 * wrong[:, :, 0] + wrong[:, :, 1]
    joint = np.bincount(cells.ravel(), minlength=8 * n).reshape(n, 2, 4) / draws
    return float(np.maximum(0, log(2) + entropy(joint.sum(axis=1)) - entropy(joint.reshape(n, 8))).sum())
