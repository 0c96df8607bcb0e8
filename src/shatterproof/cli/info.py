"""``shatterproof info``."""

import re
from dataclasses import replace
from fractions import Fraction
from typing import Annotated, Literal

from cyclopts import Parameter

from shatterproof.classes.named import CLASS_HELP, named_class
from shatterproof.cli.common import AsJson, Encoding, File, print_json, print_text
from shatterproof.cli.dims import Header
from shatterproof.cli.table_options import Sheet
from shatterproof.errors import InputError
lazy from shatterproof import information
lazy from shatterproof.bounds.checks import check_count, check_delta
lazy from shatterproof.information.measures import MAX_EXAMPLES
lazy from shatterproof.io.matrices import read_matrix
lazy from shatterproof.report import information_plots, plots
lazy from shatterproof.report.information import curve_text, measures_json, measures_text

_MAX_SIZES = 200


def info(
    matrix: File | None = None,
    /,
    *,
    named: Annotated[str | None, Parameter(name="--class", help=CLASS_HELP)] = None,
    learner: str,
    examples: str,
    target: int = 0,
    noise: float = 0.0,
    chances: str | None = None,
    beta: float = 1.0,
    delta: float = 0.05,
    method: Literal["auto", "exact", "estimate"] = "auto",
    max_work: float = 2e10,
    seed: int = 0,
    plot: str | None = None,
    header: Header = None,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Set a learner's information measures and bounds beside its true generalisation gap.

    Parameters
    ----------
    matrix
        A class with two labels, as a table or .npy file: a hypothesis a row, a point a column.
    learner
        erm (the first row with fewest errors), leaky, gibbs, threshold, storing; the compression schemes
        littlestone, max-margin, vote-compression; the PAC learners majority, hanneke, bagging, projection.
    examples
        The size of the sample, as 10; or several, as 1..10 or 5,10,20.
    target
        The row, counted from 0, that labels the points.
    noise
        The chance that a label is changed.
    chances
        The chance of each point, as 0.5,0.25,0.25. By default the points are equally likely.
    beta
        For gibbs: a mistake divides a row's chance by exp(beta).
    delta
        The chance of failure of the one bound that holds with high probability.
    method
        auto estimates what would take over --max-work to work out exactly, and exact refuses it.
    max_work
        The limit on the work of an exact answer. A unit takes about a nanosecond.
    seed
        Fixes the draws of the estimates and of the learner.
    plot
        Draw the measures and bounds against the examples, in a .png, .pdf or .svg file.
    """
    sizes = [check_count("--examples", n, least=1, most=MAX_EXAMPLES) for n in _sizes(examples)]
    check_delta(delta)
    if plot is not None:
        plots.check_figure_path(plot, matrix)
    if matrix is not None and named is None:
        hypotheses = read_matrix(matrix, header=header, encoding=encoding, sheet=sheet)
        hypotheses.require_binary("info")  # a stray cell would otherwise pass for a third label
    elif matrix is None and named is not None:
        hypotheses = named_class(named)
    else:
        raise InputError("give one class: a MATRIX file, or --class, as in --class thresholds:8.")
    measured = information.named_learner(learner, hypotheses, beta=beta, seed=seed)
    distribution = information.Distribution.labelled_by(
        hypotheses.matrix[check_count("--target", target, most=len(hypotheses) - 1)],
        None if chances is None else _chances(chances),
        noise=noise,
        labels=len(hypotheses.labels),
    )
    curve = []
    for n in reversed(sizes):  # the largest is the likeliest to be refused
        measures = information.measure(measured, distribution, n, method=method, seed=seed, max_work=max_work)
        bounds = information.gap_bounds(measures, delta)
        curve.append((replace(measures, table=None), bounds))  # a table may be large
    curve.reverse()

    title = f"{learner} on {named or matrix}, labels from row {target}" + (
        f", noise {noise:g}" if noise else ""
    )
    if plot is not None:
        plots.save_figure(information_plots.curve_figure(curve, title), plot)
    if as_json:
        results = [measures_json(*point, delta) for point in curve]
        several = {"exact": all(result["exact"] for result in results), "results": results}
        print_json(results[0] if examples.strip().isdigit() else several)
    else:
        text = measures_text(*curve[0], delta) if len(curve) == 1 else curve_text(curve)
        print_text(f"{title}\n\n{text}" + ("" if plot is None else f"\n\nWrote {plot}."))


def _sizes(text: str) -> list[int]:
    """Read sizes such as ``1..3,8``, in increasing order."""
    sizes: set[int] = set()
    for part in text.split(","):
        match = re.fullmatch(r"\s*([1-9][0-9]{0,17})(?:\s*(?:\.\.|-|:)\s*([1-9][0-9]{0,17}))?\s*", part)
        if not match or not (span := range(int(match[1]), int(match[2] or match[1]) + 1)):
            raise InputError(
                f"--examples {text!r:.60} must be a count from 1, as 10, or several, as 1..10 or 5,10,20."
            )
        sizes.update(span[: _MAX_SIZES + 1])
    if len(sizes) > _MAX_SIZES:
        raise InputError(f"--examples names more than {_MAX_SIZES} sizes. List some of them, as 10,100,1000.")
    return sorted(sizes)


def _chances(text: str) -> list[float]:
    try:
        return [float(Fraction(part) if "/" in part else part) for part in text.split(",")]
    except ValueError, ArithmeticError:
        raise InputError(
            f"--chances {text!r:.60} must be numbers between commas, as 0.5,0.25,0.25."
        ) from None
