"""A plan, as text for a person."""

from collections.abc import Sequence

from shatterproof.bounds.aliases import SUPERVISIONS
from shatterproof.planning import Need, Plan
from shatterproof.report.terminal import paragraph, table


def plan_text(plan: Plan) -> str:
    """Return the sufficient counts, then the necessary ones, then what they do and do not mean."""
    goal = f"an error of at most {plan.epsilon}" + (" above the class's best" if plan.agnostic else "")
    parts = [paragraph(f"Independent examples for {goal}, except with probability {plan.delta}.")]
    proviso = "" if plan.agnostic else ", if the model then makes no more mistakes than shown"
    for kind, heading in (
        ("sufficient", f"Sufficient{proviso}:"),
        ("necessary", "Necessary on the hardest distribution, whatever the learner (yours may need fewer):"),
    ):
        if needs := [need for need in plan.methods if need.kind == kind]:
            parts.append(f"{heading}\n{_needs_table(needs)}")
    return "\n\n".join([*parts, *map(paragraph, _remarks(plan))])


def _needs_table(needs: Sequence[Need]) -> str:
    needs = sorted(needs, key=lambda need: [None, *SUPERVISIONS].index(need.supervision))
    columns: dict[str, list[str]] = {
        "learning from": [need.supervision or "" for need in needs],
        "method": [need.method for need in needs],
        "examples": [f"{need.examples:,}" for need in needs],
        "mistakes": ["" if need.errors is None else f"{need.errors:,}" for need in needs],
        "applies to": [need.applies_to for need in needs],
    }
    columns = {header: cells for header, cells in columns.items() if any(cells)}
    return table(list(columns), zip(*columns.values(), strict=True))


def _remarks(plan: Plan) -> list[str]:
    remarks = []
    if plan.over_limit:
        remarks.append(f"Over the limit of 10^12 examples: {', '.join(plan.over_limit)}.")
    if plan.e2e_vc_at_most is not None:
        remarks.append(
            f"After {plan.steps:,} steps the final answers have VC dimension at most "
            f"{plan.e2e_vc_at_most:,}. A count of traces from the VC dimension grows as the logarithm "
            "of the steps; a count from --kernel does not grow at all."
        )
    if not plan.agnostic:
        remarks.append(
            "The hold-out counts test examples only, on top of any to learn from. Fix the method and the "
            "count before seeing the data."
        )
    return remarks
