"""The optimal PAC learners, to be measured. With its seed fixed, each is a deterministic learner."""

import numpy as np
from numpy.typing import ArrayLike

from shatterproof.bounds.checks import check_count
from shatterproof.classes.finite import FiniteClass
from shatterproof.errors import InputError
from shatterproof.information.distribution import Distribution, Integers
from shatterproof.information.laws import Laws
from shatterproof.information.learners import ClassLearner, uninterrupted
from shatterproof.information.samples import Symmetry
from shatterproof.learners.finite import majority_of_erms, projection_learner
from shatterproof.learners.subsamples import Scheme, count_voters, subsamples
lazy from shatterproof.dimensions.stars import projection_number


class Majority(ClassLearner):
    """Votes over ERMs of subsamples: ``"hanneke"``'s, ``"bagging"``'s or ``"three"`` disjoint thirds."""

    proper = False

    def __init__(self, hypotheses: FiniteClass | ArrayLike, scheme: Scheme = "three", seed: int = 0) -> None:
        super().__init__(hypotheses)
        self.hypotheses.require_binary("a majority of ERMs")
        count_voters(scheme, 1)  # refuses an unknown scheme
        self.scheme, self.seed = scheme, check_count("seed", seed, most=2**64 - 1)

    def laws(self, points: Integers, labels: Integers) -> Laws:
        parts = subsamples(self.scheme, points.shape[1], seed=self.seed)
        return Laws.certain(majority_of_erms(self.hypotheses, points, labels, parts))

    def work(self, n: int) -> float:
        return count_voters(self.scheme, n) * (super().work(n) / 3 + 50) + 30 * n + 500

    def symmetry(self, distribution: Distribution) -> Symmetry:
        return "sequence"


class Projection(ClassLearner):
    """The proper learner of Bousquet, Hanneke, Moran and Zhivotovskiy, for realisable distributions."""

    def __init__(self, hypotheses: FiniteClass | ArrayLike, seed: int = 0) -> None:
        super().__init__(hypotheses)
        self.seed = check_count("seed", seed, most=2**64 - 1)
        number = uninterrupted(projection_number(self.hypotheses, time_limit=10)).value
        if number is None:
            raise InputError(
                "the projection learner needs the class's projection number, which is too hard to find."
            )
        self.projection_number = number

    def laws(self, points: Integers, labels: Integers) -> Laws:
        rows = projection_learner(
            self.hypotheses, points, labels, projection_number=self.projection_number, seed=self.seed
        )
        return Laws.certain(self.hypotheses.matrix[rows])

    def work(self, n: int) -> float:
        levels = max(0, int(np.log2(n)) - 1)  # a call is settled early once its sample has fixed the ERM
        return (self.projection_number + 1.0) ** min(levels, 3) * (super().work(n) / 3 + 100) + 30 * n + 500

    def symmetry(self, distribution: Distribution) -> Symmetry:
        return "sequence"

    def check(self, distribution: Distribution, n: int) -> None:
        super().check(distribution, n)
        if not distribution.fits(self.rows):
            raise InputError(
                "the projection learner needs a distribution that some row fits: it takes no noise."
            )
