"""Options and output that every command shares."""

import json
import sys
from collections.abc import Sequence
from contextvars import ContextVar
from typing import Annotated, Any

from cyclopts import Parameter

from shatterproof.errors import InputError
from shatterproof.report.terminal import harmless
from shatterproof.results import Certificate, round_up

DONE, ANSWER_IS_NO, BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 0, 1, 2, 130, 141

ARGUMENTS = ContextVar[Sequence[str]]("ARGUMENTS")  # of the command that is running

File = str  # "-" is standard input
AsJson = Annotated[bool, Parameter(name="--json", help="Print one JSON object instead of text.")]
Delta = Annotated[float, Parameter(help="The chance that the certificate is false: 0.05 for 95% confidence.")]
Seed = Annotated[
    int | None, Parameter(help="Replay a run. Trying seeds until one pleases voids the certificate.")
]
Require = Annotated[
    float | None, Parameter(help="Exit with status 1 unless the certified error is at most this.")
]
Encoding = Annotated[str, Parameter(help="The encoding of a text file that has no byte-order mark.")]


def print_text(text: str) -> None:
    """Print a result for a person."""
    print(harmless(text))


def print_json(result: dict[str, Any]) -> None:
    """Print a result for a program."""
    print(json.dumps(result, allow_nan=False))


def warn(message: str) -> None:
    """Print a remark that is not part of the result."""
    print(harmless(message), file=sys.stderr)


def check_requirement(required: float | None) -> None:
    """Refuse a ``--require`` that is not an error rate."""
    if required is not None and not 0 < required < 1:
        raise InputError(f"--require {required} must be above 0 and below 1: for an error of 1%, pass 0.01.")


def replay_command(seed: int | None = None) -> list[str]:
    """Return the arguments of the running command, with the seed that it drew."""
    arguments = list(ARGUMENTS.get())
    given = seed is None or any(argument.partition("=")[0] == "--seed" for argument in arguments)
    return arguments if given else [*arguments, "--seed", str(seed)]


def finish_certificate(
    certificate: Certificate,
    result: dict[str, Any] | list[str],
    required: float | None,
    saved: Sequence[str | None] = (),
) -> int:
    """Print a result, as JSON or as paragraphs, and return the status that ``--require`` calls for.

    `certificate` is the one that must meet the requirement, and `saved` are the files that were written.
    """
    met = required is None or certificate.error_at_most <= required
    if isinstance(result, dict):
        print_json(result if required is None else result | {"requirement_met": met})
    else:
        remarks = [f"Wrote {path}." for path in saved if path is not None]
        if required is not None:
            bound = round_up(certificate.error_at_most, digits=6)
            verdict = f"met: {bound} is at most" if met else f"not met: {bound} is above"
            remarks.append(f"Requirement {verdict} {required}.")
        print_text("\n\n".join([*result, *(["\n".join(remarks)] if remarks else [])]))
    return DONE if met else ANSWER_IS_NO
