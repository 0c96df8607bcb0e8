"""The figure of a sweep: error against examples, and the least sample against the chain's length."""

import textwrap
from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from shatterproof.experiments.cells import Curve
from shatterproof.report.plots import GREY, add_legend, new_figure, series_style
lazy from shatterproof.experiments.result import Sweep

BAND = (0.1, 0.9)  # quantiles over seeds
_MOST_MARKERS = 30


def curves_figure(sweep: Sweep) -> Figure:
    """Draw all curves on one panel or, over several chain lengths, a panel for each learner."""
    methods: dict[str, list[Curve]] = {}
    for curve in sweep.scores:
        methods.setdefault(_method(sweep, curve), []).append(curve)
    if len(sweep.config.steps) == 1:
        figure, (axes,) = new_figure(panel_size=(6.4, 4.2))
        _draw_curves(axes, sweep, [(name, curve) for name, (curve,) in methods.items()])
    else:
        count = len(methods) + bool(sweep.least)
        figure, panels = new_figure(count, columns=2 if count == 4 else 3, panel_size=(4.8, 3.8))
        for axes, (name, curves) in zip(panels, methods.items(), strict=False):
            _draw_curves(axes, sweep, [(f"T = {curve.steps:,}", curve) for curve in curves])
            axes.set_title(name, fontsize="medium")
        if sweep.least:
            _draw_least(panels[-1], sweep, methods)
    figure.suptitle(textwrap.fill(sweep.title, int(10 * figure.get_figwidth()), max_lines=3))
    return figure


def _method(sweep: Sweep, curve: Curve) -> str:
    learner = textwrap.fill(curve.learner, 32, max_lines=2)
    return f"{learner}, from {curve.supervision}" if "answers" in sweep.config.supervision else learner


def _draw_curves(axes: Axes, sweep: Sweep, curves: Iterable[tuple[str, Curve]]) -> None:
    examples = sweep.config.examples
    for index, (label, curve) in enumerate(curves):
        style = series_style(index)
        style.update(markevery=1 + len(examples) // _MOST_MARKERS, clip_on=False)
        means = np.array(sweep.mean_errors(curve), float)
        line = "--" if curve.supervision == "answers" and len(sweep.config.steps) == 1 else "-"
        axes.plot(examples, means, line, label=label + " (failed)" * bool(np.isnan(means).all()), **style)
        finished = (errors[~np.isnan(errors)] for errors in sweep.errors(curve))
        band = np.array(
            [np.quantile(errors, BAND) if errors.size else (np.nan, np.nan) for errors in finished]
        )
        axes.fill_between(examples, band[:, 0], band[:, 1], color=style["color"], alpha=0.16, linewidth=0)
    if (target := sweep.config.target_error) is not None:
        axes.axhline(target, color=GREY, linestyle="--", linewidth=1, label=f"target, {target:g}")
    _count_scale(axes, examples)
    axes.set(xlabel="training examples", ylabel=f"error (share of test {sweep.config.score}s wrong)")
    _error_scale(axes, sweep)
    add_legend(axes)


def _count_scale(axes: Axes, counts: Sequence[int]) -> None:
    if counts[-1] >= 8 * counts[0]:
        axes.set_xscale("log")
    else:
        axes.locator_params(axis="x", integer=True)
    ends = np.log(counts) if axes.get_xscale() == "log" else np.array(counts)
    if np.all(np.diff(ends) >= np.ptp(ends) / 9):  # there is room to mark each
        axes.set_xticks(counts, [f"{count:,}" for count in counts])
        axes.set_xticks([], minor=True)


def _error_scale(axes: Axes, sweep: Sweep) -> None:
    """Give every panel one scale, logarithmic down to the target if that is too small to see otherwise."""
    top = max(np.nanmax(sweep.errors(curve), initial=0.01) for curve in sweep.scores)
    target = sweep.config.target_error
    if target is not None and 0 < target < top / 20:
        axes.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(target)), linscale=0.5)
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.set_ylim(0, 1.03 * max(top, target or 0))


def _draw_least(axes: Axes, sweep: Sweep, methods: dict[str, list[Curve]]) -> None:
    steps, largest = [steps or 0 for steps in sweep.config.steps], sweep.config.examples[-1]
    for index, (name, curves) in enumerate(methods.items()):
        found, style = [sweep.least[curve] for curve in curves], series_style(index)
        axes.plot(steps, [least.examples or np.nan for least in found], label=name, **style)
        low, high = [least.low or np.nan for least in found], [least.high or largest for least in found]
        axes.fill_between(steps, low, high, color=style["color"], alpha=0.16, linewidth=0)
        beyond = [length for length, least in zip(steps, found, strict=True) if least.examples is None]
        axes.plot(beyond, [largest] * len(beyond), "^", color=style["color"], fillstyle="none")
    if any(least.examples is None for least in sweep.least.values()):
        axes.plot([], [], "^", color=GREY, fillstyle="none", label="not reached")
    _count_scale(axes, steps)
    axes.set(xlabel="chain length T", ylabel="examples needed", yscale="log")
    axes.set_title(f"least sample for an error of {sweep.config.target_error:g}", fontsize="medium")
    add_legend(axes)
