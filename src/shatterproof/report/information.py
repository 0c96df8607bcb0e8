"""A learner's information measures and bounds, as text and as JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from shatterproof.information.applicable import GapBound
from shatterproof.information.measures import Measures, Quantity, value_of
from shatterproof.report.terminal import paragraph, table
from shatterproof.results import Estimate, round_up

_INFORMATION = {
    "mutual_information": "I(S; W)",
    "russo_zou": "I(Lambda; W)",
    "worst_cmi": "worst-case CMI",
    "cmi": "CMI",
    "evaluated_cmi": "evaluated CMI",
}
_ERRORS = ("gap", "risk", "training_error")
_OF = {"gap": "mean gap", "absolute_gap": "mean |gap|"}


def measures_json(measures: Measures, bounds: Sequence[GapBound], delta: float) -> dict[str, Any]:
    """Return the measures as numbers. `estimates` lists the inexact ones, which `bounds` never use."""
    figures: dict[str, Quantity | None] = {
        name: getattr(measures, name) for name in (*_INFORMATION, *_ERRORS)
    }
    estimates = {name: figure for name, figure in figures.items() if isinstance(figure, Estimate)}
    return {
        "exact": measures.exact,
        "examples": measures.n,
        **{name: None if figure is None else value_of(figure) for name, figure in figures.items()},
        "absolute_gap": measures.absolute_gap,
        "delta": delta,
        "gap_quantile": measures.gap_quantile(delta),
        "bounds": {bound.name: bound.value for bound in bounds if not bound.estimated},
        "estimated_bounds": {bound.name: bound.value for bound in bounds if bound.estimated},
        "estimates": {name: asdict(e) | {"near_ceiling": e.near_ceiling} for name, e in estimates.items()},
    }


def measures_text(measures: Measures, bounds: Sequence[GapBound], delta: float) -> str:
    """Return the measures, then each bound beside the figure that it bounds."""
    figures = [(label, getattr(measures, name)) for name, label in _INFORMATION.items()]
    truths = {
        "gap": measures.gap,
        "absolute_gap": measures.absolute_gap,
        "gap_quantile": measures.gap_quantile(delta),
    }
    of = _OF | {"gap_quantile": f"|gap|, but for chance {delta:g}"}
    rows = [
        (bound.name, _bound(bound), _short(truths[bound.of]), of[bound.of], bound.source) for bound in bounds
    ]
    parts = [
        paragraph(_verdict(measures)),
        table(["measure", "nats"], [(label, _long(figure)) for label, figure in figures]),
        table(
            ["mean", "loss"], [(name.replace("_", " "), _long(getattr(measures, name))) for name in _ERRORS]
        ),
        table(["bound", "at most", "true", "of", "from"], rows) if rows else "No bound can be given.",
        paragraph(_caveats([measures], bounds)),
    ]
    return "\n\n".join(parts)


def curve_text(curve: Sequence[tuple[Measures, Sequence[GapBound]]]) -> str:
    """Return a row for each number of examples, with its tightest bound that rests on no estimate."""
    rows = []
    for measures, bounds in curve:
        proved = next((bound for bound in bounds if not bound.estimated), None)
        figures = measures.mutual_information, measures.cmi, measures.evaluated_cmi, measures.gap
        tightest = ("-", "") if proved is None else (_bound(proved), proved.name)
        rows.append((measures.n, "yes" if measures.exact else "no", *map(_short, figures), *tightest))
    headers = ["examples", "exact", "I(S; W)", "CMI", "evaluated CMI", "gap", "tightest bound", ""]
    marks = (
        ""
        if not any("~" in str(row) for row in rows)
        else "~ marks an estimate, and ! one near its ceiling. "
    )
    return f"{table(headers, rows)}\n\n{paragraph(marks + _caveats([measures for measures, _ in curve], []))}"


def _verdict(measures: Measures) -> str:
    if measures.exact:
        return f"Exact, over every sample of {measures.n:,}."
    what = "samples" if isinstance(measures.gap, Estimate) else "supersamples"
    return f"Not exact: the {what} at n = {measures.n:,} were not listed, so some figures are estimates."


def _caveats(curve: Sequence[Measures], bounds: Sequence[GapBound]) -> str:
    figures = [getattr(measures, name) for measures in curve for name in _INFORMATION]
    sentences = []
    if any(bound.estimated for bound in bounds):
        sentences.append("A figure marked ~ comes from an estimate, and such a bound may be false.")
    if any(isinstance(figure, Estimate) and figure.near_ceiling for figure in figures):
        sentences.append("No bound is drawn from an estimate near its ceiling.")
    return " ".join([*sentences, "These bounds concern this distribution. None certifies a fitted model."])


def _bound(bound: GapBound) -> str:
    return ("~" if bound.estimated else "") + (
        "< 1e-9" if 0 < bound.value < 1e-9 else round_up(bound.value, 4)
    )


def _long(figure: Quantity | None) -> str:
    return (
        "past the limit"
        if figure is None
        else str(figure)
        if isinstance(figure, Estimate)
        else f"{figure:.6g}"
    )


def _short(figure: Quantity | None) -> str:
    if isinstance(figure, Estimate):
        return f"~{figure.value:.4g}{'!' if figure.near_ceiling else ''}"
    return "-" if figure is None else f"{figure:.4g}"
