"""Theorem 7.7: the linear autoregressor's error and kernel stay bounded however long the chains are."""

import cyclopts
import numpy as np
import pandas as pd

import shatterproof as sp
from shatterproof.report.plots import (
    GREY,
    add_legend,
    check_figure_path,
    new_figure,
    save_figure,
    series_style,
)
from shatterproof.report.terminal import table
from shatterproof.results import round_up


def main(
    figure: str = "linear-autoregressor.png",
    *,
    window: int = 16,
    examples: int = 500,
    seeds: int = 30,
    longest: int = 4096,
) -> None:
    """Fit `examples` traces of a random linear rule, at each chain length up to `longest`."""
    check_figure_path(figure)
    steps = [4**power for power in range(8) if 4**power <= longest]
    config = {"task": f"threshold:{window}", "learners": f"linear:{window}", "examples": examples}
    cells = pd.DataFrame(sp.sweep(config | {"steps": steps, "seeds": seeds, "test_examples": 2000}).rows())
    by_steps = cells.groupby("steps")
    stable = sp.bounds.stable_compression(max_size=window + 1, n=examples)
    any_fit = [
        sp.bounds.hypergeometric(errors=0, n=examples, vc=window + 1, steps=length) for length in steps
    ]

    picture, (left, right) = new_figure(2)
    left.plot(steps, any_fit, ":", color=GREY, label="bound for any rule that fits")
    left.plot(steps, np.full(len(steps), stable), "--", color=GREY, label="stable compression bound")
    right.plot(steps, np.full(len(steps), window + 1), "--", color=GREY, label="window + 1")
    series = [(left, "error", "whole trace"), (left, "answer_error", "last bit"), (right, "kernel", "kernel")]
    for index, (axes, column, label) in enumerate(series):
        values, style = by_steps[column], series_style(index)
        axes.plot(steps, values.mean(), label=f"{label}: mean and range", **style)
        axes.fill_between(steps, values.min(), values.max(), color=style["color"], alpha=0.16, linewidth=0)
    left.set_yscale("symlog", linthresh=0.01, linscale=0.5)
    left.set_yticks([0, 0.01, 0.1, 1], ["0", "0.01", "0.1", "1"])
    right.set_yticks(range(0, window + 2, max(1, window // 4)))
    right.set_ylim(top=window + 2)
    for axes, label in (left, "error"), (right, "traces in the kernel"):
        axes.set(xscale="log", xlabel="chain length T", ylabel=label, ylim=(0, None))
        axes.set_xticks(steps, [f"{length:,}" for length in steps])
        axes.set_xticks([], minor=True)
        add_legend(axes, loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=2)
    picture.suptitle(f"Window {window}, {examples:,} traces, {seeds} random rules")
    save_figure(picture, figure)

    rows = [
        [length, f"{part.error.mean():.4f}", f"{part.error.max():.4f}", part.kernel.max(), round_up(bound)]
        for (length, part), bound in zip(by_steps, any_fit, strict=True)
    ]
    print(table(["T", "mean error", "largest error", "largest kernel", "bound for any rule that fits"], rows))
    print(f"The stable compression bound is {round_up(stable)} at every T.")


if __name__ == "__main__":
    cyclopts.run(main)
