"""The open question after Theorem 7.1: must the kernel grow with the dual VC dimension, at a fixed VC?

The class has k generators that each repeat the bit a fixed number of places back, and one that always says 0.
Its dual VC dimension is k and its VC dimension is log2(k + 1), rounded down: the gap is exponential. The
target says 0, and a quarter of a prompt's bits are 1, so every other generator is a weak voter.
"""

from itertools import groupby

import cyclopts
import numpy as np

import shatterproof as sp
from shatterproof.classes.automata import from_windows
from shatterproof.classes.generators import GeneratorClass
from shatterproof.report.plots import (
    GREY,
    add_legend,
    check_figure_path,
    new_figure,
    save_figure,
    series_style,
)
from shatterproof.report.terminal import table

EXAMPLES = 200
LEARNERS = ("majority vote (Theorem 7.1)", "lifted Littlestone scheme")


def lags_and_zero(k: int) -> GeneratorClass:
    return from_windows((np.arange(1 << k) >> np.arange(k + 1)[:, None] & 1).astype(np.uint8), k)


def kernel_sizes(generators: GeneratorClass, seed: int) -> list[int]:
    """Return the traces that each learner keeps of one sample."""
    bits = np.random.default_rng(seed).random((EXAMPLES, generators.window)) < 1 / 4
    learners = sp.MajorityVoteLearner(generators, seed), sp.LiftedLearner(sp.LittlestoneScheme(generators))
    return [len(learner.fit(bits, ["0"] * EXAMPLES).kernel_) for learner in learners]


def dimensions(generators: GeneratorClass) -> tuple[int, int]:
    base = generators.base_class()
    return sp.vc_dimension(base).value, sp.dual_vc_dimension(base).value


def main(figure: str = "dual-dimension.png", *, widest: int = 14, trials: int = 30) -> None:
    """Compress samples of the classes with k from 3 to `widest`."""
    check_figure_path(figure)
    classes = map(lags_and_zero, range(3, widest + 1))
    sizes = {dimensions(F): [kernel_sizes(F, seed) for seed in range(trials)] for F in classes}
    by_vc = {vc: [dual for _, dual in alike] for vc, alike in groupby(sizes, key=lambda pair: pair[0])}
    picture, panels = new_figure(len(by_vc), panel_size=(4.8, 3.8))
    for axes, (vc, duals) in zip(panels, by_vc.items(), strict=True):
        for index, kernels in enumerate(np.transpose([sizes[vc, dual] for dual in duals], (2, 0, 1))):
            style = series_style(index)
            axes.plot(duals, kernels.mean(axis=1), label=LEARNERS[index], **style)
            axes.fill_between(
                duals, *np.quantile(kernels, (0.1, 0.9), axis=1), color=style["color"], alpha=0.16
            )
        axes.plot(duals, [vc * dual for dual in duals], "--", color=GREY, label="VC times dual VC")
        axes.set(xlabel="dual VC dimension", ylabel="traces in the kernel", title=f"VC dimension {vc}")
        axes.set(xticks=duals, yscale="log", ylim=(0.9, 50))
    add_legend(panels[0])
    save_figure(picture, figure)
    rows = ([*pair, *np.mean(kernels, axis=0).round(1)] for pair, kernels in sizes.items())
    print("Mean traces in the kernel:")
    print(table(["VC", "dual VC", *LEARNERS], rows))


if __name__ == "__main__":
    cyclopts.run(main)
