"""The dimensions by name, and several of them at once."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from shatterproof.classes.finite import FiniteClass
from shatterproof.dimensions.littlestone import littlestone_dimension
from shatterproof.dimensions.natarajan import natarajan_dimension, natarajan_from
from shatterproof.dimensions.packing import check_binary, check_class
from shatterproof.dimensions.result import Dimension
from shatterproof.dimensions.stars import (
    dual_helly_number,
    hollow_star_number,
    projection_from,
    projection_number,
    star_number,
)
from shatterproof.dimensions.vc import dual_vc_dimension, vc_dimension
from shatterproof.errors import unknown_name

DEFAULT_TIME_LIMIT = 10.0  # seconds for each search

DIMENSIONS: dict[str, Callable[[FiniteClass, float | None], Dimension]] = {
    "vc": vc_dimension,
    "dual_vc": dual_vc_dimension,
    "littlestone": littlestone_dimension,
    "natarajan": natarajan_dimension,
    "star": star_number,
    "hollow_star": hollow_star_number,
    "dual_helly": dual_helly_number,
    "projection": projection_number,
}


def all_dimensions(
    hypotheses: FiniteClass, only: Iterable[str] | None = None, time_limit: float | None = DEFAULT_TIME_LIMIT
) -> dict[str, Dimension]:
    """Return the dimensions named in `only`, or else all that apply to the class's number of labels.

    Each search gets `time_limit` seconds, and dimensions that are equal share one search. After Ctrl-C the
    remaining dimensions get only a glance, which still gives proven bounds.

    >>> from shatterproof.classes.standard import intervals
    >>> {name: result.value for name, result in all_dimensions(intervals(6), ["vc", "star"]).items()}
    {'vc': 2, 'star': 5}
    """
    names = _checked_names(hypotheses, only)
    searches: dict[str, Dimension] = {}
    results, interrupted = {}, False
    for name in names:
        source = _source(name, hypotheses)
        if source not in searches:
            searches[source] = _search(source, hypotheses, time_limit, interrupted)
            interrupted |= searches[source].stopped == "interrupt"
        results[name] = searches[source]
        if name == "projection":
            results[name] = projection_from(searches[source])
        elif name == "natarajan" and source == "vc":
            results[name] = natarajan_from(searches[source], hypotheses)
    return results


def _checked_names(hypotheses: FiniteClass, only: Iterable[str] | None) -> list[str]:
    check_class(hypotheses)
    if only is None:
        return list(DIMENSIONS) if hypotheses.is_binary else ["natarajan"]
    names = [only] if isinstance(only, str) else list(only)
    for name in names:
        if name not in DIMENSIONS:
            raise unknown_name("dimension", name, DIMENSIONS)
        if name != "natarajan":
            check_binary(hypotheses, f"the dimension {name!r}")
    return names


def _source(name: str, hypotheses: FiniteClass) -> str:
    """Return the dimension whose search settles this one."""
    if name in ("dual_helly", "projection"):
        return "hollow_star"
    return "vc" if name == "natarajan" and hypotheses.is_binary else name


def _search(name: str, hypotheses: FiniteClass, time_limit: float | None, interrupted: bool) -> Dimension:
    if not interrupted:
        with suppress(KeyboardInterrupt):  # one that comes as a search begins is passed on to here
            return DIMENSIONS[name](hypotheses, time_limit)
    return replace(DIMENSIONS[name](hypotheses, 0), stopped="interrupt")
