"""Look for growth in the least CMI that any learner can have, along growing families of classes.

For each class it bounds J, the least average of CMI plus training mistakes, at every small n, and plots the
largest J over the VC dimension. Growth without end would refute a conjecture. These sizes prove nothing.
"""

from functools import partial
from itertools import product

import cyclopts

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


def main(figure: str = "conjectures.png", *, points: int = 5, examples: int = 5) -> None:
    """Search classes on up to `points` points, with samples of up to `examples`."""
    check_figure_path(figure)
    sizes = range(2, points + 1)
    picture, panels = new_figure(2)
    for axes, (proper, title) in zip(panels, PANELS.items(), strict=True):
        rows = []
        for index, family in enumerate(FAMILIES):
            peaks = [peak(family, size, examples, proper) for size in sizes]
            axes.plot(sizes, [value for value, _ in peaks], label=family, **series_style(index))
            rows.append([family, *(f"{value:.3f} (n = {n})" for value, n in peaks)])
        axes.set(
            title=title, xlabel="points", ylabel="largest J / d, in nats", xticks=sizes, ylim=(-0.01, None)
        )
        axes.title.set_size("medium")
        add_legend(axes)
        print(f"{title}\n{table(['family', *(f'{size} points' for size in sizes)], rows)}\n")
    save_figure(picture, figure)
    print(f"Wrote {figure}. Classes this small prove nothing about either conjecture.")


if __name__ == "__main__":
    cyclopts.run(main)
