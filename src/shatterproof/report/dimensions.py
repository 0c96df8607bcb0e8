"""A class's dimensions, for a person."""

from collections.abc import Iterator, Sequence
from typing import Any

from shatterproof.dimensions.autoregressive import GeneratorDimension
from shatterproof.dimensions.result import Dimension
from shatterproof.dimensions.survey import Survey
from shatterproof.report.terminal import paragraph, quoted, table

BOUND_NAMES = {"vc": "vc", "atdim": "vc and atdim", "littlestone": "littlestone", "generators": "log2 |F|"}
_WITNESS_WIDTH = 48
_WITNESSES = {
    "vc": "shattered points",
    "dual_vc": "shattered hypotheses",
    "littlestone": "tree, level by level",
    "natarajan": "points with two labels",
    "star": "star",
    "hollow_star": "hollow star",
    "dual_helly": "hollow star",
    "projection": "hollow star",
    "e2e_vc": "shattered prompts",
    "atdim": "a prompt, then rows",
}


def survey_text(survey: Survey) -> str:
    """Return the tables of a survey, and what to keep in mind when reading them."""
    rows, points = survey.hypotheses.shape
    parts = [f"Hypotheses: {rows:,}. Points: {points:,}."]
    lines = [_line(name, found) for name, found in survey.dimensions.items()]
    parts.append(table(["dimension", "value", "witness"], lines))
    if survey.by_steps:
        bounds = [survey.bounds(found.steps) for found in survey.by_steps]
        headers = ["T", "D(T)", *(f"by {BOUND_NAMES[name]}" for name in bounds[0]), _WITNESSES["e2e_vc"]]
        cells = zip(survey.by_steps, bounds, strict=True)
        parts.append("D(T), the VC dimension of the answers after T steps, beside its upper bounds:")
        parts.append(
            table(
                headers,
                ([d.steps, d, *most.values(), _listed(d.witness, 32, counted=False)] for d, most in cells),
            )
        )
    if notes := " ".join(_notes(survey)):
        parts.append(paragraph(notes))
    return "\n\n".join(parts)


def _line(name: str, found: Dimension) -> tuple[str, Dimension, str]:
    at = f" at T = {found.steps}" if name == "e2e_vc" and isinstance(found, GeneratorDimension) else ""
    witness = f"{_WITNESSES[name]}: {_listed(found.witness, _WITNESS_WIDTH - len(_WITNESSES[name]))}"
    return name + at, found, witness if found.witness else ""


def _listed(witness: Sequence[Any], width: int, *, counted: bool = True) -> str:
    shown: list[str] = []
    for item in witness:
        if shown and len(", ".join([*shown, _item(item)])) > width:
            return ", ".join([*shown, f"... ({len(witness):,} in all)" if counted else "..."])
        shown.append(_item(item))
    return ", ".join(shown)


def _item(item: Any) -> str:
    if isinstance(item, tuple):
        return f"{_item(item[0])}={'/'.join(map(_item, item[1:]))}"
    return quoted(item, 30) if isinstance(item, str) else str(item)


def _notes(survey: Survey) -> Iterator[str]:
    if survey.generators and survey.generators.complete:
        yield "The prompts are complete: no other text would change a value."
    elif survey.generators:
        yield "The prompts are not complete, so over all texts each value is only a lower bound."
    results = [*survey.dimensions.values(), *survey.by_steps]
    if any(found.value is None for found in results):
        yield "Where a search was cut short, both ends of the range are proved."
    if any(found.stopped == "time limit" for found in results):
        yield f"Each search had {survey.time_limit:g} s; --time-limit gives more."
    yield "--json has every witness in full."
