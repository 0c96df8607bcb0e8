"""Plots of a learner's information and bounds against the number of examples."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from shatterproof.information.applicable import GapBound
from shatterproof.information.measures import Measures, value_of
from shatterproof.report.plots import add_legend, new_figure, series_style
from shatterproof.results import Estimate

_MEASURES = {"mutual_information": "I(S; W)", "cmi": "CMI", "evaluated_cmi": "evaluated CMI"}
_MOST_LINES = 6  # in a panel; more would hide each other

type _Point = tuple[int, float, bool]  # examples, value, and whether it is an estimate


def curve_figure(curve: Sequence[tuple[Measures, Sequence[GapBound]]], title: str) -> Figure:
    """Draw the measures, and the tightest bounds above the gap. Hollow markers are estimates."""
    figure, (leaks, gaps) = new_figure(2)
    _draw_each(leaks, {label: _points(curve, name) for name, label in _MEASURES.items()})
    by_name: dict[str, list[_Point]] = {}
    best_place: dict[str, int] = {}
    for measures, bounds in curve:
        for place, bound in enumerate(bounds):
            by_name.setdefault(bound.name, []).append((measures.n, bound.value, bound.estimated))
            best_place[bound.name] = min(place, best_place.get(bound.name, place))
    _draw_each(gaps, {name: by_name[name] for name in sorted(best_place, key=best_place.__getitem__)})
    _draw(gaps, _points(curve, "gap"), "true gap", series_style(0) | {"color": "black", "linewidth": 2.4})
    sizes = [measures.n for measures, _ in curve]
    for axes, label in ((leaks, "nats"), (gaps, "mean gap, and bounds on it")):
        axes.set(xlabel="examples", ylabel=label)
        axes.set_ylim(bottom=min(0, axes.dataLim.y0))
        if max(sizes) > 30 * min(sizes):
            axes.set_xscale("log")
        else:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        add_legend(axes)
    exact = all(measures.exact and not isinstance(measures.evaluated_cmi, Estimate) for measures, _ in curve)
    figure.suptitle(title if exact else f"{title} (hollow markers are estimates)")
    return figure


def _points(curve: Sequence[tuple[Measures, Sequence[GapBound]]], name: str) -> list[_Point]:
    figures = [(measures.n, getattr(measures, name)) for measures, _ in curve]
    return [(n, value_of(figure), isinstance(figure, Estimate)) for n, figure in figures]


def _draw_each(axes: Axes, series: dict[str, list[_Point]]) -> None:
    """Draw the first few series. Equal series share a line."""
    lines: dict[tuple[tuple[int, float], ...], list[str]] = {}
    for name, points in series.items():
        lines.setdefault(tuple((n, round(value, 8)) for n, value, _ in points), []).append(name)
    for index, names in enumerate(list(lines.values())[:_MOST_LINES]):
        _draw(axes, series[names[0]], " = ".join(names), series_style(index))


def _draw(axes: Axes, points: Sequence[_Point], label: str, style: dict[str, Any]) -> None:
    axes.plot([n for n, _, _ in points], [value for _, value, _ in points], label=label, **style)
    hollow: dict[str, Any] = style | {"linestyle": "none", "markerfacecolor": "white", "markersize": 5}
    axes.plot(
        [n for n, _, rough in points if rough], [value for _, value, rough in points if rough], **hollow
    )
