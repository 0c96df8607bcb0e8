"""The rule learner's curves on three-digit addition, beside those published for a small transformer.

This is no contest between equals. The transformer starts from nothing, while the rule learner has pointers
and arithmetic built in, and need only find how the trace uses them.
"""

import cyclopts
import numpy as np

import shatterproof as sp
from shatterproof.report.plots import add_legend, check_figure_path, new_figure, save_figure, series_style
from shatterproof.report.terminal import table

# Test accuracy in per cent, to one decimal, from Lee, Sreenivasan, Lee, Lee and Papailiopoulos, "Teaching
# Arithmetic to Small Transformers" (2023): plots/sample_efficiency.csv in lee-ny/teaching_arithmetic (MIT).
PUBLISHED_EXAMPLES = (250, 500, 1000, 2000, 3000, 4000, 5000, 10_000, 20_000)
PUBLISHED = {
    "reversed": (0, 0, 1.6, 30.6, 79.1, 98.2, 99.8, 100, 100),
    "simple scratchpad": (0.4, 0.1, 84.6, 99.7, 99.8, 99.9, 100, 100, 100),
    "detailed scratchpad": (59.5, 92.8, 99.8, 99.6, 100, 99.7, 99.9, 100, 100),
}
TASKS = ("addition:3", "simple-scratchpad:3", "detailed-scratchpad:3")
EXAMPLES = (1, 3, 10, 20, 50, 100, 250)
TARGET = 0.01


def first_below_target(examples: tuple[int, ...], errors: np.ndarray) -> str:
    reached = (f"{n:,}" for n, error in zip(examples, errors, strict=True) if error <= TARGET)
    return next(reached, f"over {examples[-1]:,}")


def main(
    figure: str = "addition.png",
    *,
    files: tuple[str, str, str] | None = None,
    seeds: int = 3,
    largest: int = 100,
) -> None:
    """Draw both sets of curves.

    Parameters
    ----------
    files
        The authors' files in the reversed, simple and detailed formats. Without them, the built-in tasks of
        those formats are used, whose operands are more often short.
    """
    check_figure_path(figure)
    sources = [{"traces": file} for file in files] if files else [{"task": task} for task in TASKS]
    examples = tuple(n for n in EXAMPLES if n <= largest)
    picture, (axes,) = new_figure(panel_size=(8.4, 4.2))
    rows = []
    for index, (source, (name, accuracy)) in enumerate(zip(sources, PUBLISHED.items(), strict=True)):
        result = sp.sweep(
            source | {"learners": "rules", "examples": examples, "seeds": seeds, "test_examples": 500}
        )
        (errors,), theirs, style = (
            map(result.errors, result.scores),
            1 - np.array(accuracy) / 100,
            series_style(index),
        )
        ours = np.median(errors, axis=1)
        axes.plot(examples, ours, label=f"rules: {name}", **style)
        axes.fill_between(examples, errors.min(axis=1), errors.max(axis=1), color=style["color"], alpha=0.16)
        axes.plot(
            PUBLISHED_EXAMPLES,
            theirs,
            linestyle="--",
            fillstyle="none",
            label=f"transformer: {name}",
            **style,
        )
        rows.append(
            [name, first_below_target(examples, ours), first_below_target(PUBLISHED_EXAMPLES, theirs)]
        )
    axes.set(xscale="log", xlabel="training traces", ylabel="test error", title="Three-digit addition")
    add_legend(axes, loc="center left", bbox_to_anchor=(1, 0.5), title="Transformer: Lee et al. (2023)")
    save_figure(picture, figure)
    print(table([f"traces for an error of {TARGET}", "rules (median of seeds)", "transformer"], rows))


if __name__ == "__main__":
    cyclopts.run(main)
