"""Everything that ``shatterproof dims`` finds about one class."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from shatterproof.bounds.autoregressive import e2e_vc_bounds
from shatterproof.classes.finite import FiniteClass
from shatterproof.classes.generators import GeneratorClass
from shatterproof.dimensions.autoregressive import GeneratorDimension, atdim, e2e_vc
from shatterproof.dimensions.registry import DIMENSIONS, all_dimensions
from shatterproof.dimensions.result import Dimension
from shatterproof.errors import InputError, unknown_name

WITH_STEPS = ("e2e_vc", "atdim")
BOUNDING = ("vc", "littlestone", "atdim")  # the dimensions that bound D(T)


@dataclass(frozen=True, kw_only=True)
class Survey:
    """The dimensions of a class. Over several T, ``dimensions["e2e_vc"]`` is for the largest."""

    hypotheses: FiniteClass
    generators: GeneratorClass | None
    dimensions: dict[str, Dimension]
    by_steps: list[GeneratorDimension]  # D(T)
    time_limit: float | None

    def bounds(self, steps: int) -> dict[str, int]:
        """Return the upper bounds on D(`steps`) that follow from the dimensions found."""
        facts = {}
        if self.generators and self.generators.complete and self.hypotheses.is_binary:
            facts = {name: self.dimensions[name].upper for name in BOUNDING if name in self.dimensions}
        if "vc" not in facts:
            facts.pop("atdim", None)
        return e2e_vc_bounds(steps=steps, generators=len(self.hypotheses), **facts)

    def as_dict(self) -> dict[str, Any]:
        """Return the survey as it is written in JSON."""
        result = {
            "hypotheses": self.hypotheses.shape[0],
            "points": self.hypotheses.shape[1],
            "dimensions": {name: found.as_dict() for name, found in self.dimensions.items()},
            "time_limit": self.time_limit,
        }
        if self.generators:
            result["complete"] = self.generators.complete
        if self.by_steps:
            result["by_steps"] = [d.as_dict() | {"bounds": self.bounds(d.steps)} for d in self.by_steps]
        return result


def dimension_names(asked: Iterable[str], *, with_steps: bool) -> list[str]:
    """Return the names asked for in their usual spelling, refusing any that is unknown or needs steps."""
    names = [name.strip().lower().replace("-", "_") for name in asked]
    for name in names:
        if name not in (*DIMENSIONS, *WITH_STEPS):
            raise unknown_name("dimension", name, (*DIMENSIONS, *WITH_STEPS))
        if name in WITH_STEPS and not with_steps:
            raise InputError(f"{name} needs --steps, and a class of generators such as --class linear:3.")
    return list(dict.fromkeys(names))


def survey(
    hypotheses: FiniteClass,
    generators: GeneratorClass | None = None,
    *,
    only: Sequence[str] = (),
    steps: Sequence[int] = (),
    time_limit: float | None,
) -> Survey:
    """Find the dimensions named in `only`, or else all. `hypotheses` is the generators' base class."""
    if not (only or generators):
        hypotheses.require_binary("every dimension but natarajan (--only natarajan)")
    found = all_dimensions(hypotheses, [n for n in only if n in DIMENSIONS] if only else None, time_limit)

    def run(search: Callable[[float | None], list[GeneratorDimension]]) -> list[GeneratorDimension]:
        """After Ctrl-C, what remains gets only a glance."""
        if all(result.stopped != "interrupt" for result in found.values()):
            return search(time_limit)
        return [replace(result, stopped="interrupt") for result in search(0)]

    by_steps: list[GeneratorDimension] = []
    if generators and steps:
        if "e2e_vc" in only or not only:
            by_steps = run(lambda seconds: e2e_vc(generators, steps, seconds))
            found["e2e_vc"] = by_steps[-1]
        if "atdim" in only or (not only and hypotheses.is_binary):
            horizon = generators.horizon or max(steps)
            (found["atdim"],) = run(lambda seconds: [atdim(generators, horizon, seconds)])
    return Survey(
        hypotheses=hypotheses,
        generators=generators,
        dimensions=found,
        by_steps=by_steps,
        time_limit=time_limit,
    )
