"""``shatterproof dims``."""

import math
import re
from itertools import chain
from typing import Annotated

from cyclopts import Parameter

from shatterproof.classes.named import CLASS_HELP, class_and_generators
from shatterproof.cli.common import AsJson, Encoding, File, print_json, print_text
from shatterproof.cli.table_options import Sheet
from shatterproof.errors import InputError
lazy from shatterproof.dimensions.autoregressive import increasing_steps
lazy from shatterproof.dimensions.registry import DEFAULT_TIME_LIMIT
lazy from shatterproof.dimensions.search import check_time_limit
lazy from shatterproof.dimensions.survey import BOUNDING, dimension_names, survey
lazy from shatterproof.io.graphs import read_graph
lazy from shatterproof.io.matrices import read_matrix
lazy from shatterproof.report.dimensions import survey_text
lazy from shatterproof.report.growth_plot import growth_figure
lazy from shatterproof.report.plots import check_figure_path, save_figure

Header = Annotated[
    bool | None,
    Parameter(negative="--no-header", help="Whether the first row holds names. By default the row decides."),
]
_STEPS = re.compile(r"\s*([0-9]{1,18})\s*(?:(?:\.\.|-)\s*([0-9]{1,18})\s*)?")


def dims(
    matrix: File | None = None,
    /,
    *,
    graph: File | None = None,
    class_name: Annotated[str | None, Parameter(name="--class", help=CLASS_HELP)] = None,
    only: list[str] | None = None,
    steps: str | None = None,
    time_limit: float | None = None,
    plot: str | None = None,
    header: Header = None,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Find exact dimensions of a class, with witnesses.

    Parameters
    ----------
    matrix
        A table, .npy or .mtx file with one hypothesis a row and one point a column.
    graph
        An edge list or .mtx file. The class is the closed neighbourhoods.
    only
        The dimensions to find, with commas between: vc, dual_vc, littlestone, natarajan, star, hollow_star,
        dual_helly, projection and, with --steps, e2e_vc and atdim.
    steps
        Run a class of generators for T steps and find D(T), the VC dimension of its answers. Give one T,
        a range such as 1..16, or a list such as 1,4,16.
    time_limit
        Seconds for each search, after which it gives proven bounds: 10 by default, and no limit with --only.
        Ctrl-C has the same effect.
    plot
        Draw D(T) beside its upper bounds, in a .png, .pdf or .svg file.
    """
    if [matrix, graph, class_name].count(None) != 2:
        raise InputError("give one class: a MATRIX file, --graph EDGES, or a name such as --class linear:3.")
    if steps is not None and class_name is None:
        raise InputError("--steps needs a class of next-token generators, such as --class linear:3.")
    counts = [] if steps is None else increasing_steps(chain.from_iterable(map(_range, steps.split(","))))
    names = dimension_names(",".join(only).split(",") if only else [], with_steps=bool(counts))
    seconds = check_time_limit(DEFAULT_TIME_LIMIT if time_limit is None and not names else time_limit)
    if plot is not None:
        _check_plot(plot, counts)

    generators = None
    if class_name is not None:
        hypotheses, generators = class_and_generators(class_name, max(counts, default=None))
    elif graph is not None:
        hypotheses = read_graph(graph, header=header, encoding=encoding, sheet=sheet)
    elif matrix is not None:
        hypotheses = read_matrix(matrix, header=header, encoding=encoding, sheet=sheet)
    if plot is not None and names:
        names = dimension_names(
            [*names, "e2e_vc", *(BOUNDING if hypotheses.is_binary else ())], with_steps=True
        )

    limit = seconds if math.isfinite(seconds) else None
    result = survey(hypotheses, generators, only=names, steps=counts, time_limit=limit)
    if plot is not None:
        save_figure(growth_figure(result, str(class_name)), plot)
    if as_json:
        print_json(result.as_dict())
    else:
        print_text(survey_text(result))


def _range(text: str) -> range:
    if not (match := _STEPS.fullmatch(text)) or int(match[1]) > int(match[2] or match[1]):
        raise InputError(f"--steps {text!r} must be a whole number or a rising range, such as 8 or 1..16.")
    return range(int(match[1]), int(match[2] or match[1]) + 1)


def _check_plot(path: str, counts: list[int]) -> None:
    if not counts:
        raise InputError("--plot draws D(T), so it needs --steps, such as --steps 1..16.")
    check_figure_path(path)
