"""Any Python function as a learner, with checks that it is what it is declared to be."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shatterproof.classes.finite import FiniteClass
from shatterproof.errors import InputError, unknown_name
from shatterproof.information.distribution import (
    Distribution,
    Integers,
    checked_labels,
    checked_probabilities,
)
from shatterproof.information.laws import Laws, number_rows
from shatterproof.information.learners import Learner, as_class, distinct_rows
from shatterproof.information.samples import SYMMETRIES, Symmetry

_TRIALS = 32  # random samples on which a declaration is tried before the work starts
_ASK_AGAIN = 16  # during the work, every so many samples are put to the function twice


class FunctionLearner(Learner):
    """Wraps ``function(points, labels)``, which is given one sample as two arrays of integers.

    Parameters
    ----------
    function
        Returns a label for every point of the domain.
    depends_on
        ``"multiset"`` if the function ignores the sample's order, and ``"subset"`` if it also ignores
        repeats (it may then be given fewer than n examples). Declaring this saves calls.
    randomised
        If true, the function draws nothing itself. It returns its law: a dict from each labelling, as a
        tuple, to its chance.
    hypotheses
        A class whose training errors the Russo-Zou form should take in, beside those of the answers.

    Examples
    --------
    >>> commoner = FunctionLearner(lambda points, labels: [labels.mean() > 0.5], depends_on="multiset")
    >>> laws = commoner.laws(np.array([[0, 0, 0]]), np.array([[1, 0, 1]]))
    >>> laws.labellings.tolist()
    [[1]]
    """

    def __init__(
        self,
        function: Callable[[Integers, Integers], Any],
        *,
        depends_on: Symmetry = "sequence",
        randomised: bool = False,
        hypotheses: FiniteClass | ArrayLike | None = None,
    ) -> None:
        if not callable(function):
            raise InputError(f"a learner is a Learner or a function of (points, labels), not {function!r}.")
        if depends_on not in SYMMETRIES:
            raise unknown_name("symmetry", str(depends_on), SYMMETRIES)
        self.function, self.depends_on, self.randomised = function, depends_on, randomised
        if hypotheses is not None:
            self.rows = distinct_rows(as_class(hypotheses))
            self.points = self.rows.shape[1]

    def work(self, n: int) -> float:
        return 20_000 + 200 * n

    def symmetry(self, distribution: Distribution) -> Symmetry:
        return self.depends_on

    def laws(self, points: Integers, labels: Integers) -> Laws:
        laws = self._ask(np.r_[points, points[::_ASK_AGAIN]], np.r_[labels, labels[::_ASK_AGAIN]])
        first = np.arange(len(points))
        if not laws[first[::_ASK_AGAIN]].same_as(laws[np.arange(len(points), len(laws))]):
            raise _unsteady()
        return laws[first]

    def check(self, distribution: Distribution, n: int) -> None:
        super().check(distribution, n)
        rng = np.random.default_rng(0)
        samples = distribution.draw(rng, _TRIALS, n)

        def ask(batch: Integers) -> Laws:
            return self._ask(distribution.points[batch], distribution.labels[batch])

        answers = ask(samples)
        if answers.labellings.shape[1] != distribution.shape[0]:
            raise InputError(
                f"the learner returned {answers.labellings.shape[1]:,} labels, but it must return one for "
                f"each of the {distribution.shape[0]:,} points."
            )
        if not _agree(answers, ask(samples)):
            raise _unsteady()
        if self.depends_on != "sequence" and not _agree(answers, ask(rng.permuted(samples, axis=1))):
            raise InputError(
                f"the learner is declared to depend on a {self.depends_on}, but order changes it."
            )
        if self.depends_on == "subset":
            without_repeats = Laws.joined([ask(np.unique(sample)[None]) for sample in samples])
            if not _agree(answers, without_repeats):
                raise InputError("the learner is declared to depend on a subset, but repeats change it.")

    def _ask(self, points: Integers, labels: Integers) -> Laws:
        answers = map(self.function, points, labels, strict=True)
        if not self.randomised:
            return Laws.certain(_labellings([_copied(answer) for answer in answers]))
        laws = [_law(answer) for answer in answers]
        named = _labellings([labelling for law in laws for labelling in law])
        firsts, numbers = number_rows(named)
        sizes = np.array([len(law) for law in laws])
        filled = np.arange(sizes.max()) < sizes[:, None]
        outputs, chances = np.zeros(filled.shape, np.intp), np.zeros(filled.shape)
        outputs[filled], chances[filled] = numbers, [chance for law in laws for chance in law.values()]
        return Laws(named[firsts], outputs, chances)


def as_learner(learner: Learner | Callable[[Integers, Integers], Any]) -> Learner:
    """Take a bare function as a deterministic learner that may depend on order."""
    return learner if isinstance(learner, Learner) else FunctionLearner(learner)


def _copied(answer: Any) -> Any:
    if isinstance(answer, Mapping):
        raise InputError("the learner returned a dict. To return a law, declare it with randomised=True.")
    return np.array(answer)  # the function may reuse its array


def _law(answer: Any) -> dict[tuple[int, ...], float]:
    if not isinstance(answer, Mapping):
        raise InputError(
            "a randomised learner must return its law: a dict from each labelling, as a tuple, to its chance."
        )
    chances = checked_probabilities(list(answer.values()), "the learner's law")
    return dict(sorted(pair for pair in zip(answer, chances, strict=True) if pair[1] > 0))


def _labellings(answers: list[Any]) -> Integers:
    labellings = checked_labels(answers, "the learner's answer")
    if labellings.ndim != 2:
        raise InputError("the learner must return a flat list with a label for every point of the domain.")
    return labellings


def _agree(first: Laws, second: Laws) -> bool:
    both, half = Laws.joined([first, second]), np.arange(len(first))
    return both[half].same_as(both[half + len(first)])


def _unsteady() -> InputError:
    return InputError(
        "the learner answered differently on the same sample. Fix its seed, or declare it with "
        "FunctionLearner(..., randomised=True) and return the chance of each labelling."
    )
