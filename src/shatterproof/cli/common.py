"""Options and output that every command shares."""

import json
import sys
from typing import Annotated, Any

from cyclopts import Parameter

from shatterproof.errors import InputError
from shatterproof.report.terminal import harmless

DONE, ANSWER_IS_NO, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130

File = Annotated[str, Parameter(allow_leading_hyphen=True)]  # "-" is standard input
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
