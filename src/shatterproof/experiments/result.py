"""What a sweep found: its cells as a table, and their summaries."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from matplotlib.figure import Figure

from shatterproof.experiments.cells import Cell, Curve
from shatterproof.experiments.config import Config
from shatterproof.experiments.curves import Errors, LeastSample
lazy from shatterproof.experiments.figure import curves_figure
lazy from shatterproof.experiments.output import sweep_notebook_html, sweep_text


class Row(NamedTuple):
    """One line of ``results.csv``. A cell that failed has a `failure` and no figures."""

    learner: str
    examples: int
    seed: int
    error: float | None
    supervision: str
    steps: int | None
    answer_error: float | None
    tested: int | None
    kernel: int | None
    failure: str | None


@dataclass(frozen=True, kw_only=True, eq=False)
class Sweep:
    """The result of a sweep. Its figures are estimates from test traces, never certificates."""

    title: str
    notes: list[str] = field(repr=False)  # what the data is, and what counts as wrong
    config: Config = field(repr=False)
    scores: dict[Curve, NDArray[np.float64]] = field(repr=False)  # by examples, seed and field of `Score`
    failures: dict[Cell, str] = field(repr=False)
    least: dict[Curve, LeastSample]  # empty without a `target_error`
    ran: int  # cells run this time, those of the search for the least sample included
    reused: int

    def errors(self, curve: Curve) -> Errors:
        """Return the errors that the curve plots, by examples and seed."""
        return compared_errors(self.scores[curve], self.config)

    def rows(self) -> Iterator[Row]:
        """Yield a row for each cell of the grid. ``pandas.DataFrame(sweep.rows())`` makes a table."""
        for curve, scores in self.scores.items():
            for examples, by_seed in zip(self.config.examples, scores, strict=True):
                for seed, values in zip(self.config.seeds, by_seed, strict=True):
                    yield self._row(Cell(curve, examples, seed), values)

    def _row(self, cell: Cell, values: NDArray[np.float64]) -> Row:
        (learner, supervision, steps), examples, seed = cell
        if cell in self.failures:
            return Row(
                learner, examples, seed, None, supervision, steps, None, None, None, self.failures[cell]
            )
        tested, wrong, wrong_answers, kernel = values.tolist()
        errors, kept = (wrong / tested, wrong_answers / tested), None if np.isnan(kernel) else int(kernel)
        return Row(learner, examples, seed, errors[0], supervision, steps, errors[1], int(tested), kept, None)

    def figure(self) -> Figure:
        """Draw the learning curves."""
        return curves_figure(self)

    def as_dict(self) -> dict[str, Any]:
        """Return the result as the command writes it in JSON."""
        return {
            "cells": self.config.cells,
            "ran": self.ran,
            "reused": self.reused,
            "failed": len(self.failures),
            "score": self.config.score,
            "examples": self.config.examples,
            "curves": [curve._asdict() | {"mean_error": self.mean_errors(curve)} for curve in self.scores],
            "target_error": self.config.target_error,
            "least_examples": [curve._asdict() | asdict(least) for curve, least in self.least.items()],
        }

    def mean_errors(self, curve: Curve) -> list[float | None]:
        """Return the mean error at each number of examples, or None where every seed failed."""
        means: list[float | None] = np.ma.masked_invalid(self.errors(curve)).mean(axis=1).tolist()
        return means

    def __str__(self) -> str:
        return sweep_text(self)

    def _repr_html_(self) -> str:
        return sweep_notebook_html(self)


def compared_errors(scores: NDArray[np.float64], config: Config) -> Errors:
    """Return the errors on which a sweep compares its curves. The last axis of `scores` is a `Score`."""
    tested, wrong, wrong_answers, _ = np.moveaxis(scores, -1, 0)
    return np.asarray((wrong_answers if config.score == "answer" else wrong) / tested)
