"""ERM against the optimal PAC learners: a class on which ERM pays a logarithm, and one on which it wins."""

import cyclopts
import numpy as np

import shatterproof as sp
from shatterproof.classes.standard import singletons, thresholds
from shatterproof.learners.finite import erm, majority_of_erms, projection_learner
from shatterproof.learners.subsamples import subsamples
from shatterproof.report.plots import add_legend, check_figure_path, new_figure, save_figure, series_style
from shatterproof.report.terminal import table

VOTES = {"Hanneke": "hanneke", "bagging": "bagging", "majority of three": "three"}
LEARNERS = ("ERM", *VOTES, "projection")
SAMPLES_PER_POINT = (1, 2, 3, 4, 5, 6)


def mean_errors(hypotheses: sp.FiniteClass, n: int, trials: int, random: np.random.Generator) -> np.ndarray:
    """Return each learner's mean true error, for uniform points and the last row as the target.

    ERM takes the first row that fits, so it finds this target only when no other row is left. Both classes
    below have the projection number 2.
    """
    target, points = hypotheses.matrix[-1], random.integers(hypotheses.shape[1], size=(trials, n))
    sample = hypotheses, points, target[points]
    outputs = [hypotheses.matrix[erm(*sample)]]
    outputs += [majority_of_erms(*sample, subsamples(scheme, n, seed=0)) for scheme in VOTES.values()]
    outputs.append(hypotheses.matrix[projection_learner(*sample, projection_number=2, seed=0)])
    return np.array([(labels != target).mean() for labels in outputs])


def backwards(hypotheses: sp.FiniteClass) -> sp.FiniteClass:
    return sp.FiniteClass(hypotheses.matrix[::-1])


def worst_on_singletons(n: int, trials: int, random: np.random.Generator) -> np.ndarray:
    """Each learner's error on the number of points that suits it least. The target is the empty set."""
    classes = (backwards(singletons(round(n / ratio), empty=True)) for ratio in SAMPLES_PER_POINT)
    return np.max([mean_errors(hypotheses, n, trials, random) for hypotheses in classes], axis=0)


def on_thresholds(n: int, trials: int, random: np.random.Generator) -> np.ndarray:
    """Each learner's error when all of 1,000 points are positive."""
    return mean_errors(backwards(thresholds(1000)), n, trials, random)


def main(figure: str = "optimal-learners.png", *, largest: int = 512, trials: int = 400) -> None:
    """Plot n times the mean error, which is flat for a learner whose error falls as 1/n."""
    check_figure_path(figure)
    random, (picture, panels) = np.random.default_rng(0), new_figure(2)
    cases = [
        ("singletons and the empty set", worst_on_singletons, (16, 32, 64, 128, 256, 512, 1024), trials),
        ("thresholds", on_thresholds, (12, 24, 48, 99), 3 * trials),
    ]
    for axes, (title, errors_at, all_sizes, repeats) in zip(panels, cases, strict=True):
        sizes = [n for n in all_sizes if n <= largest]
        scaled = np.array([n * errors_at(n, repeats, random) for n in sizes])
        for index, name in enumerate(LEARNERS):
            axes.plot(sizes, scaled[:, index], label=name, **series_style(index))
        axes.set(xscale="log", xlabel="examples n", ylabel="n times the mean error", title=title, ylim=(0, 5))
        axes.set_xticks(sizes, [f"{n:,}" for n in sizes])
        axes.set_xticks([], minor=True)
        print(f"n times the mean error, on {title}:")
        print(table(["n", *LEARNERS], zip(sizes, *scaled.round(2).T, strict=True)))
    add_legend(panels[1], ncols=2)
    save_figure(picture, figure)


if __name__ == "__main__":
    cyclopts.run(main)
