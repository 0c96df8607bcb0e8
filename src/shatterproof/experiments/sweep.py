"""Run a grid of fits, keeping each as it finishes, and resume where an earlier run stopped."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shatterproof.certification.certified import current_versions
from shatterproof.errors import InputError
from shatterproof.experiments.answers import AnswerRule
from shatterproof.experiments.bit_tasks import task_source
from shatterproof.experiments.cells import Cell, Curve, Score, Scorer
from shatterproof.experiments.config import Config, config_from, read_config
from shatterproof.experiments.curves import LeastSample, least_sample, sizes_to_try
from shatterproof.experiments.engine import Engine, Failure, Work
from shatterproof.experiments.learners import learner_digest
from shatterproof.experiments.local import LocalEngine
from shatterproof.experiments.result import Sweep, compared_errors
from shatterproof.experiments.sources import FileSource, Source
from shatterproof.experiments.store import Store, open_store
from shatterproof.io.files import PathLike, display_name
from shatterproof.io.traces import read_traces
from shatterproof.progress import progress_bar
from shatterproof.report.terminal import quoted
lazy from shatterproof.experiments.cluster import ClusterEngine
lazy from shatterproof.experiments.output import write_outputs

CELLS_VERSION = 2  # raise it whenever a cell's settings would give another sample or score


def sweep(
    config: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    scheduler: str | None = None,
    jobs: int | None = None,
) -> Sweep:
    """Measure learning curves over a grid of learners, examples, chain lengths, supervision and seeds.

    Parameters
    ----------
    config
        A TOML file, or a mapping with the same keys, whose `learners` may also be objects with `fit` and
        `predict` on lists of strings.
    out
        The folder for the cells, the table, the figure and the report. A second run does only what the
        folder lacks. Without it nothing is written.
    scheduler
        The address of a Dask scheduler, whose workers then run the cells.
    jobs
        The number of processes on this machine. The default is one for each core.
    """
    settings = config_from(config) if isinstance(config, Mapping) else read_config(config)
    scorer = _scorer(settings)
    digests = {key: learner_digest(learner) for key, learner in settings.each_learner().items()}
    folder = None if out is None else Path(out)
    with (
        closing(open_engine(scorer, scheduler=scheduler, jobs=jobs)) as engine,
        open_store(folder, _conditions(scorer), digests) as store,
    ):
        result = _Run(settings, engine, store).result(_notes(settings, scorer))
        if folder is not None:
            replay = [] if isinstance(config, Mapping) else ["sweep", os.fspath(config), "--out", folder]
            write_outputs(result, folder, replay)
    return result


def open_engine(work: Work, *, scheduler: str | None = None, jobs: int | None = None) -> Engine:
    """Return an engine on this machine's cores, or on the cluster at `scheduler`. Close it after use."""
    if scheduler is None:
        return LocalEngine(work, jobs)
    if jobs is not None:
        raise InputError(
            "--jobs is for this machine's cores; with --scheduler, the cluster's workers decide."
        )
    return ClusterEngine(work, scheduler)


class _Run:
    """One pass over a sweep: the grid, then the search for least samples."""

    def __init__(self, config: Config, engine: Engine, store: Store) -> None:
        self.config, self.engine, self.store = config, engine, store
        self.ran = self.reused = 0
        self.failures: dict[Cell, str] = {}

    def result(self, notes: list[str]) -> Sweep:
        config = self.config
        curves = list(map(Curve._make, product(config.learners, config.supervision, config.steps)))
        self._complete(list(product(curves, config.examples)), "sweeping")
        scores = {curve: np.array([self._scores(curve, n) for n in config.examples]) for curve in curves}
        least = {} if config.target_error is None else self._search(scores, config.target_error)
        return Sweep(
            title=config.title or f"Learning curves on {config.task or Path(config.traces or '').name}",
            notes=notes,
            config=config,
            scores=scores,
            failures=self.failures,
            least=least,
            ran=self.ran,
            reused=self.reused,
        )

    def _complete(self, points: Sequence[tuple[Curve, int]], description: str) -> None:
        """Run every seed of these points that has no score yet. A cell that failed before is tried again."""
        with progress_bar(description, len(points) * len(self.config.seeds), "cell") as bar:

            def missing() -> Iterator[Cell]:
                for seed, (curve, examples) in product(self.config.seeds, points):
                    if isinstance(self.store.get(cell := Cell(curve, examples, seed)), Score):
                        self.reused += 1
                        bar.update()
                    else:
                        yield cell

            for cell, outcome in self.engine.run(missing()):
                self.store.put(cell, outcome)
                self.ran += 1
                bar.update()

    def _scores(self, curve: Curve, examples: int) -> NDArray[np.float64]:
        """Return a point's scores, a seed a row, and note its failures."""
        scores = np.full((len(self.config.seeds), len(Score._fields)), np.nan)
        for row, seed in enumerate(self.config.seeds):
            outcome = self.store.get(cell := Cell(curve, examples, seed))
            if isinstance(outcome, Failure):
                self.failures[cell] = outcome.cause
            else:
                scores[row] = outcome
        return scores

    def _search(self, scores: Mapping[Curve, NDArray[np.float64]], target: float) -> dict[Curve, LeastSample]:
        """Bisect between the grid's sample sizes, on all curves at once."""
        known = {
            curve: dict(zip(self.config.examples, compared_errors(grid, self.config), strict=True))
            for curve, grid in scores.items()
        }
        while wanted := [(curve, n) for curve in known for n in sorted(sizes_to_try(known[curve], target))]:
            self._complete(wanted, "searching")
            for curve, examples in wanted:
                known[curve][examples] = compared_errors(self._scores(curve, examples), self.config)
        return {curve: least_sample(points, target) for curve, points in known.items()}


def _scorer(config: Config) -> Scorer:
    source: Source
    if config.traces is not None:
        source = FileSource(display_name(config.traces), read_traces(config.traces, **asdict(config.reading)))
    else:
        source = task_source(config.task or "")
    source.check(config.examples[-1], config.test_examples, config.steps[-1])
    rule = AnswerRule.for_chains(source.some_chains(), config.answer, config.answer_after)
    return Scorer(source, config.learners, rule, config.test_examples)


def _conditions(scorer: Scorer) -> dict[str, str]:
    """Return all that a cell's score depends on, besides the cell's own settings."""
    versions = current_versions(None) | {"cell": str(CELLS_VERSION)}
    shared = {"data": scorer.source.identity(), "test_examples": scorer.test_examples, "answer": scorer.rule}
    return {name: str(value) for name, value in shared.items()} | {
        f"{name} version": version for name, version in versions.items()
    }


def _notes(config: Config, scorer: Scorer) -> list[str]:
    if config.score == "answer":
        chain = scorer.source.some_chains()[0]
        answer = scorer.rule.answer(chain)
        example = "" if answer == chain else f", such as {quoted(answer, 40)} of {quoted(chain, 60)}"
        wrong = f"whose final answer is wrong. A chain's answer is {scorer.rule}{example}"
    else:
        wrong = "whose whole chain is not reproduced"
    return [
        scorer.source.describe(),
        f"The error is the share of up to {config.test_examples:,} test traces {wrong}.",
        "These figures are estimates, not certificates.",
    ]
