"""Which rungs are run, and each one's share of delta.

A rung's share may depend on the groups that it trains on, never on those that it is tested on, and the
shares never sum to more than delta. ``docs/certificates.md`` proves that this is enough.
"""

from collections.abc import Callable
from typing import Literal

from shatterproof import bounds
from shatterproof.certification.rungs import Rung, Rungs, declares_kernel
from shatterproof.errors import ShatterproofError
from shatterproof.progress import progress_bar

type Method = Literal["auto", "holdout", "compression"]

SCHEDULE_VERSION = 1  # raise it whenever the same sample and seed would give other rungs or shares
_EARLY_DIVISORS = (64, 32, 16, 8, 4)
_LEAST_PROBE = 20  # groups; being right on fewer says too little to spend delta on


def climb(rungs: Rungs, method: Method, delta: float) -> list[Rung]:
    """Run the ladder, and return the rungs that were completed."""
    ladder = _Ladder(rungs)
    if method != "holdout" and declares_kernel(rungs.learner):
        share = delta / 2 if method == "compression" else delta / 4
        ladder.run(rungs.declared_scheme, share)
        delta -= share
    if method == "compression":
        ladder.run(rungs.compression, delta)
    else:
        ladder.run_holdouts(delta)
    if not ladder.completed:
        raise ladder.failures[-1]
    return ladder.completed


class _Ladder:
    def __init__(self, rungs: Rungs) -> None:
        self.rungs, self.n = rungs, len(rungs.sample)
        self.completed: list[Rung] = []
        self.failures: list[ValueError] = []

    def run_holdouts(self, left: float) -> None:
        """Give half of what is left to each early rung that looks learned, and the rest to two late ones."""
        early = [self.n // divisor for divisor in _EARLY_DIVISORS if self.n // divisor >= 2 * _LEAST_PROBE]
        late = sorted({max(1, self.n // 3), max(1, 2 * self.n // 3)})
        with progress_bar("climbing the ladder", len(early) + len(late), "rung") as bar:
            for m in early:
                if not self._could_win(m, left / 2):
                    return  # nor can any later rung: each tests on fewer groups, with no larger share
                if self._attempt(self.rungs.looks_learned, m):
                    left /= 2
                    self.run(self.rungs.holdout, m, left)
                bar.update()
            for m in late:
                if self._could_win(m, left / len(late)):
                    self.run(self.rungs.holdout, m, left / len(late))
                bar.update()

    def run(self, rung: Callable[..., Rung | None], *arguments: float) -> None:
        if done := self._attempt(rung, *arguments):
            self.completed.append(done)

    def _could_win(self, m: int, share: float) -> bool:
        at_best = bounds.holdout(errors=0, n=self.n - m, delta=share)
        return all(at_best < rung.candidate.error_at_most for rung in self.completed)

    def _attempt[Result](self, step: Callable[..., Result], *arguments: float) -> Result | None:
        """Return None where the learner refuses a prefix, as many do one with too few rows or labels."""
        try:
            return step(*arguments)
        except ShatterproofError:
            raise
        except ValueError as refusal:
            self.failures.append(refusal)
            return None
