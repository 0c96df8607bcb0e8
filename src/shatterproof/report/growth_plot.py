"""The figure of D(T) beside its upper bounds."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from shatterproof.dimensions.survey import Survey
from shatterproof.report.dimensions import BOUND_NAMES
from shatterproof.report.plots import add_legend, new_figure, series_style

_MOST_MARKERS = 32


def growth_figure(survey: Survey, title: str) -> Figure:
    """Draw D(T), shaded up to its proven upper bound where a search was cut short."""
    figure, (axes,) = new_figure(panel_size=(7.2, 4))
    steps = [found.steps for found in survey.by_steps]
    lower, upper = zip(*((found.lower, found.upper) for found in survey.by_steps), strict=True)
    exact = lower == upper and survey.by_steps[0].complete
    sparse: dict[str, Any] = {"markevery": -(-len(steps) // _MOST_MARKERS)}
    axes.plot(steps, lower, label="D(T)" if exact else "D(T), at least", zorder=3, **series_style(0) | sparse)
    axes.fill_between(steps, lower, upper, color=series_style(0)["color"], alpha=0.15, linewidth=0)

    bounds = [survey.bounds(count) for count in steps]
    for index, name in enumerate(BOUND_NAMES, start=1):
        if name in bounds[0]:
            style: dict[str, Any] = dict(series_style(index), linestyle="--", linewidth=1.1, **sparse)
            axes.plot(steps, [most[name] for most in bounds], label=f"bound by {BOUND_NAMES[name]}", **style)

    # The bound by VC alone grows linearly, and would flatten everything else.
    slower = [value for most in bounds for name, value in most.items() if name != "vc"]
    top = 1.1 * max(1, *upper, *slower)
    axes.set(title=title, xlabel="steps T", ylabel="VC dimension of the answers", ylim=(-0.03 * top, top))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    add_legend(axes, loc="upper left", bbox_to_anchor=(1, 1))
    return figure
