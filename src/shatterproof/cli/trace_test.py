"""``shatterproof test`` for a model that continues prompts."""

from dataclasses import asdict
from typing import Any

from shatterproof.certification.certified import Certified
from shatterproof.certification.evaluation import evaluate_saved
from shatterproof.certification.mistakes import find_mistakes, lines_of
from shatterproof.cli.common import finish_certificate
from shatterproof.cli.trace_options import shown
from shatterproof.errors import about_file
from shatterproof.io.files import display_name
from shatterproof.io.trace_source import saved_traces
from shatterproof.report.certificates import evaluation_text
from shatterproof.report.traces import mistakes_text, other_counts_text, sample_text


def run_trace_test(
    saved: Certified,
    path: str,
    *,
    delta: float,
    require: float | None,
    show: int | None,
    where: tuple[str, ...],
    renumbered: bool,
    as_json: bool,
    **reading: Any,
) -> int:
    """Certify, print and return the exit status. `reading` overrides the saved options."""
    with about_file(display_name(path)):
        examples = saved_traces(saved, path, where=where or None, **reading)
        result = evaluate_saved(
            saved, examples, delta=delta, groups=examples.traces.groups, renumbered=renumbered
        )
    traces = examples.traces
    mistakes = find_mistakes(saved.model, traces, result.wrong[: shown(show, result.learned)])
    facts = result.as_dict() | {
        "wrong_lines": lines_of(traces, result.wrong),
        "mistakes": list(map(asdict, mistakes)),
    }
    text = [
        sample_text(traces, f"from {display_name(path)}"),
        evaluation_text(result, examples.unit),
        *other_counts_text(result.other_counts),
        mistakes_text(mistakes, len(result.wrong), len(traces)),
    ]
    return finish_certificate(result.certificate, facts if as_json else text, require)
