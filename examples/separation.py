"""Traces against final answers, when the answers' dimension grows as T, as its root and as its logarithm."""

from dataclasses import dataclass

import cyclopts
import numpy as np
from matplotlib.axes import Axes

import shatterproof as sp
from shatterproof.classes.separation import Separation
from shatterproof.experiments.curves import LeastSample
from shatterproof.report.plots import add_legend, check_figure_path, new_figure, save_figure, series_style
from shatterproof.report.terminal import table

RATES = {"linear": "T", "sqrt": "√T", "log": "log T"}
LINES = {"answers": "-", "traces": "--"}
TARGET = 0.1


@dataclass
class Simulation:
    """One learner on one task, at and around the sample that the closed form says it needs."""

    task: Separation
    supervision: str
    examples: list[int]
    errors: np.ndarray  # by examples and seed
    least: LeastSample

    def deviations(self) -> np.ndarray:
        """Return how many standard errors each simulated mean lies from the closed form."""
        exact = [self.task.expected_error(n, self.supervision) for n in self.examples]
        spread = self.errors.std(axis=1, ddof=1) / np.sqrt(self.errors.shape[1])
        return (self.errors.mean(axis=1) - exact) / spread


def simulate(rate: str, steps: int, supervision: str, seeds: range) -> Simulation:
    task = Separation(rate, steps)
    needed = task.examples_needed(TARGET, supervision)
    config = {"task": f"separation:{rate}", "learners": "chain", "steps": steps, "supervision": supervision}
    config |= {"examples": [needed // 2, needed, 3 * needed // 2], "seeds": seeds}
    result = sp.sweep(config | {"score": "answer", "test_examples": 100, "target_error": TARGET})
    ((curve, least),) = result.least.items()
    return Simulation(task, supervision, result.config.examples, result.errors(curve), least)


def draw_errors(axes: Axes, runs: list[Simulation], style: dict, label: str) -> None:
    run, examples = runs[-1], np.unique(np.geomspace(1, 4000, 80).astype(int))
    exact = [run.task.expected_error(n, run.supervision) for n in examples]
    axes.plot(examples, exact, LINES[run.supervision], color=style["color"], label=label)
    axes.plot(run.examples, run.errors.mean(axis=1), linestyle="", **style)
    axes.set(xscale="log", xlabel="examples", ylabel="expected error", title=f"T = {run.task.steps}")


def draw_needed(axes: Axes, runs: list[Simulation], style: dict, label: str) -> None:
    steps, line = [run.task.steps for run in runs], LINES[runs[0].supervision]
    exact = [run.task.examples_needed(TARGET, run.supervision) for run in runs]
    axes.plot(steps, exact, line, color=style["color"], label=label)
    found = np.array([[run.least.low, run.least.examples, run.least.high] for run in runs], float)
    axes.errorbar(steps, found[:, 1], np.diff(found).T, linestyle="", **style)
    axes.set(xscale="log", yscale="log", xlabel="chain length T", ylabel="examples needed")
    axes.set(title=f"for an expected error of {TARGET}", xticks=steps, xticklabels=map(str, steps))


def main(figure: str = "separation.png", *, seeds: int = 60, longest: int = 256) -> None:
    """Draw the closed forms as lines and the simulations as points."""
    check_figure_path(figure)
    picture, (left, right) = new_figure(2)
    lengths, rows, first_seed = [steps for steps in (4, 16, 64, 256) if steps <= longest], [], 0
    for index, (rate, growth) in enumerate(RATES.items()):
        for supervision in LINES:
            runs = []
            for steps in lengths:  # each has seeds of its own, so that the deviations are independent
                runs.append(simulate(rate, steps, supervision, range(first_seed, first_seed + seeds)))
                first_seed += seeds
                exact = runs[-1].task.examples_needed(TARGET, supervision)
                rows.append(
                    [rate, supervision, steps, exact, runs[-1].least, f"{runs[-1].deviations()[1]:+.1f}"]
                )
            for draw, axes in (draw_errors, left), (draw_needed, right):
                draw(axes, runs, series_style(index), f"{supervision}, rate {growth}")
    add_legend(right, ncols=2)
    right.set_ylim(top=3 * right.get_ylim()[1])
    save_figure(picture, figure)
    print(
        table(
            ["rate", "from", "T", "needed", "simulated (95%)", "mean error there, in standard errors"], rows
        )
    )


if __name__ == "__main__":
    cyclopts.run(main)
