"""Every bound that holds with high probability, against n, beside the true error that it bounds.

Points are uniform on [0, 1], and positive in the middle half. The learner takes the shortest interval round
its positive examples. That is an ERM for a class of VC dimension 2, and a stable scheme of size 2.
"""

from functools import cache

import cyclopts
import numpy as np

from shatterproof import bounds
from shatterproof.report.plots import add_legend, check_figure_path, new_figure, save_figure, series_style
from shatterproof.report.terminal import table
from shatterproof.results import round_up

DELTA, LOW, HIGH = 0.05, 0.25, 0.75
HOLDOUT = "hold-out, 80/20"


def true_error(points: np.ndarray) -> float:
    """Return the exact error of the interval learned from these points."""
    positive = points[(points >= LOW) & (points <= HIGH)]
    return HIGH - LOW - (np.ptp(positive) if positive.size else 0)


def fewest_errors(labels: np.ndarray) -> int:
    """Return the fewest errors of any interval on labels in order: the best run has the largest sum."""
    sums = np.append(0, np.cumsum(2 * labels - 1))
    return int(labels.sum() - (sums - np.minimum.accumulate(sums)).max())


def bounds_at(n: int) -> dict[str, float]:
    """Return the bounds that do not depend on which n points were drawn."""
    complexity = bounds.rademacher_at_most(fewest_errors, n=n, delta=DELTA / 2, seed=n)
    fit = {"errors": 0, "n": n, "vc": 2, "delta": DELTA}
    return {
        "Vapnik, absolute": bounds.vapnik_absolute(**fit),
        "Massart": bounds.massart(**fit),
        "Rademacher": bounds.rademacher(errors=0, n=n, complexity=complexity, delta=DELTA / 2),
        "Vapnik, relative": bounds.vapnik_relative(**fit),
        "Blumer": bounds.blumer(n=n, vc=2, delta=DELTA),
        "hypergeometric": bounds.hypergeometric(**fit),
        "Littlestone-Warmuth": bounds.littlestone_warmuth(kernel_size=2, n=n, delta=DELTA),
        "stable compression": bounds.stable_compression(max_size=2, n=n, delta=DELTA),
        "Campi-Garatti": bounds.compression(kernel_size=2, n=n, delta=DELTA),
    }


def simulate(n: int, trials: int, random: np.random.Generator) -> np.ndarray:
    """Return each trial's true error; then a hold-out's bound, and the true error of its own model."""
    holdout = cache(lambda errors: bounds.holdout(errors=errors, n=n // 5, delta=DELTA))
    outcomes = []
    for _ in range(trials):
        points = random.random(n)
        test, train = np.split(points, [n // 5])
        inside = train[(train >= LOW) & (train <= HIGH)]
        missed = (
            (test >= LOW) & (test <= HIGH) & ((test < inside.min(initial=1)) | (test > inside.max(initial=0)))
        )
        outcomes.append([true_error(points), holdout(int(missed.sum())), true_error(train)])
    return np.transpose(outcomes)


def main(figure: str = "every-bound.png", *, largest: int = 100_000, trials: int = 4000) -> None:
    """Plot each bound at delta = 0.05, and count how often it was below the true error."""
    check_figure_path(figure)
    sizes = [n for n in (30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000) if n <= largest]
    random, curves, violations, truth = np.random.default_rng(0), {}, {}, []
    for n in sizes:
        errors, held_out, split_errors = simulate(n, trials, random)
        truth.append([errors.mean(), np.quantile(errors, 1 - DELTA)])
        for name, bound in (bounds_at(n) | {HOLDOUT: held_out}).items():
            curves.setdefault(name, []).append(np.median(bound))
            violations.setdefault(name, []).append(
                np.mean((split_errors if name == HOLDOUT else errors) > bound)
            )

    picture, (axes,) = new_figure(panel_size=(8.4, 4.6))
    axes.plot(
        sizes, [bounds.hanneke(n=n, vc=2) for n in sizes], ":", color="grey", label="Hanneke, for his vote"
    )
    for index, (name, values) in enumerate(curves.items()):
        axes.plot(sizes, values, label=name, linestyle="--" if index > 5 else "-", **series_style(index % 6))
    mean, quantile = np.transpose(truth)
    axes.fill_between(
        sizes, mean, quantile, color="black", alpha=0.35, label="true error, mean to 95th percentile"
    )
    axes.set(xscale="log", yscale="log", xlabel="examples n", ylabel="error", title="Intervals, delta = 0.05")
    add_legend(axes, loc="center left", bbox_to_anchor=(1, 0.5))
    save_figure(picture, figure)

    rows = [
        [name, round_up(values[-1]), f"{values[-1] / quantile[-1]:.1f}", f"{max(violations[name]):.2%}"]
        for name, values in curves.items()
    ]
    print(
        table(
            ["bound", f"at n = {sizes[-1]:,}", "over the true 95th percentile", "violated, at the worst n"],
            rows,
        )
    )


if __name__ == "__main__":
    cyclopts.run(main)
