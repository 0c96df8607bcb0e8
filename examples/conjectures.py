"""Look for growth in the least CMI that any learner can have, along growing families of classes.

    python examples/conjectures.py [FIGURE.png] [--points M] [--examples N]

For each class it bounds J, the least average of CMI plus training mistakes, at every n up to N, and plots the
largest J over the VC dimension. Growth without end would refute a conjecture. These sizes prove nothing.
"""

import argparse
from functools import partial
from itertools import product

from shatterproof.classes.finite import FiniteClass
from shatterproof.classes.standard import intervals, singletons, thresholds
from shatterproof.dimensions.vc import vc_dimension
from shatterproof.information import least_leak, planted_list, uniform_list
from shatterproof.report.plots import add_legend, check_figure_path, new_figure, save_figure, series_style
from shatterproof.report.terminal import table

FAMILIES = {
    "thresholds": thresholds,
    "intervals and the empty set": partial(intervals, empty=True),
    "all subsets": lambda points: FiniteClass(product((0, 1), repeat=points)),
    "singletons": singletons,
    "singletons, planted": singletons,
}
PANELS = {
    True: "Proper learners (singletons fail the conjecture's premise)",
    False: "Any learner",
}


def peak(family, points, most_examples, proper):
    """Return the largest J / d, at most 0.001 too low, and its n. The search stops once J has fallen."""
    hypotheses = FAMILIES[family](points)
    distributions = planted_list(points) if family.endswith("planted") else uniform_list(hypotheses)
    vc, found = vc_dimension(hypotheses).value, []
    for n in range(1, most_examples + 1):
        found.append(least_leak(hypotheses, distributions, n, proper=proper, tolerance=1e-3))
        if n > 1 and found[-1].lower <= found[-2].lower + 1e-9:
            break
    best = max(found, key=lambda leak: round(leak.lower, 9))
    return best.lower / vc, found.index(best) + 1


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("figure", nargs="?", default="conjectures.png")
    parser.add_argument("--points", type=int, default=5, help="the most points in a class")
    parser.add_argument("--examples", type=int, default=5, help="the most examples in a sample")
    options = parser.parse_args()
    check_figure_path(options.figure)
    sizes = range(2, options.points + 1)
    figure, panels = new_figure(2)
    for axes, (proper, title) in zip(panels, PANELS.items(), strict=True):
        rows = []
        for index, family in enumerate(FAMILIES):
            peaks = [peak(family, points, options.examples, proper) for points in sizes]
            axes.plot(sizes, [value for value, _ in peaks], label=family, **series_style(index))
            rows.append([family, *(f"{value:.3f} (n = {n})" for value, n in peaks)])
        axes.set(
            title=title, xlabel="points", ylabel="largest J / d, in nats", xticks=sizes, ylim=(-0.01, None)
        )
        axes.title.set_size("medium")
        add_legend(axes)
        print(f"{title}\n{table(['family', *(f'{points} points' for points in sizes)], rows)}\n")
    save_figure(figure, options.figure)
    print(f"Wrote {options.figure}. Classes this small prove nothing about either conjecture.")


if __name__ == "__main__":
    main()
