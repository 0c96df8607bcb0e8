"""Alternate between solving a small pool of rows and searching all the others for violations."""

from typing import Protocol

from shatterproof.compression.margin.exact import ExactPool, OutOfWorkError
from shatterproof.compression.margin.floats import FloatPool
from shatterproof.compression.margin.outcomes import Optimum, Outcome, Rows, Separator, Undecided
from shatterproof.progress import progress_bar
from shatterproof.traces import Indices

MAX_COLUMNS = 2047  # sums of this many products of residues are exact in a float
BUDGET = 3 * 10**10  # for exact arithmetic, in multiplications or thereabouts
_GLANCE = 40  # times the columns squared: rows worth searching before paying for an exact solution


class Constraints(Protocol):
    """Rows that can be searched without being listed. Each has an integer for a name."""

    @property
    def columns(self) -> int:
        """The length of a row."""

    def violated(self, separator: Separator, most: int, reach: int | None) -> tuple[Indices, Rows]:
        """Return the names and the rows of at most `most` constraints that the separator violates.

        The search may stop after `reach` rows. If that is None, it returns none only if, in exact
        arithmetic, there is none.
        """


def solve(
    constraints: Constraints,
    *,
    likely: tuple[Indices, Rows] | None = None,
    budget: int = BUDGET,
    refute: bool = True,
) -> Outcome:
    """Minimise ``|v|^2`` subject to ``row @ v >= 1`` for every row.

    Parameters
    ----------
    likely
        The names and the rows of constraints that are likely to be tight, the likeliest first.
    budget
        The most work to spend on exact arithmetic before returning `Undecided`.
    refute
        Whether to go on in integers when floats find no separator. If not, that case is `Undecided`.
    """
    floats, glance = FloatPool(constraints.columns), _GLANCE * constraints.columns**2
    floats_work = likely is None or floats.absorb(*likely)
    guess, exact = floats.guess, None
    with progress_bar("separating", unit="step") as bar:
        try:
            while True:
                bar.update()
                names, rows = constraints.violated(guess, floats.batch, None if exact else glance)
                if exact and not len(names):
                    return exact.outcome
                if len(names) and floats_work and (floats_work := floats.add(names, rows)):
                    guess, exact = floats.guess, None
                    continue
                if exact:
                    exact.add(names, rows)
                elif floats_work or refute:
                    exact = ExactPool(*floats.basis, budget, bar.update)
                else:
                    return Undecided(guess)
                if not isinstance(exact.outcome, Optimum):
                    return exact.outcome
                guess = exact.outcome.separator
        except OutOfWorkError:
            return Undecided(guess)
