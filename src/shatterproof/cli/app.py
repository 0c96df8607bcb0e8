"""The `shatterproof` program. A command's module is imported only when that command is used."""

import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from shatterproof.cli.common import ANSWER_IS_NO, ARGUMENTS, BAD_INPUT, DONE, INTERRUPTED, warn
from shatterproof.errors import ShatterproofError

COMMANDS = {
    "learn": "Learn a next-token rule from traces, and certify its error.",
    "generate": "Continue prompts with a saved model.",
    "verify": "Replay a saved certificate from its data.",
    "certify": "Certify a classifier on a table, or an outside model from its results.",
    "predict": "Label a table with a saved classifier.",
    "test": "Certify a saved model afresh, on new data.",
    "compare": "Say which models are provably better than which, on the same items.",
    "dims": "Find exact dimensions of a class, with witnesses.",
    "plan": "Say how many examples a target error takes.",
    "info": "Set a learner's information bounds beside its true gap.",
    "sweep": "Run learning curves over a grid, and plot them.",
}

app = App(
    name="shatterproof",
    help="How many examples does it take, and can you prove it?",
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
for place, (name, summary) in enumerate(COMMANDS.items()):
    app.command(f"shatterproof.cli.{name}:{name}", name=name, help=summary, sort_key=place)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status. A command returns its status, or None when done."""
    ARGUMENTS.set(sys.argv[1:] if arguments is None else arguments)
    try:
        status = app(ARGUMENTS.get(), exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except (CycloptsError, ShatterproofError) as error:
        warn(f"shatterproof: {error}")
        return BAD_INPUT
    except KeyboardInterrupt:
        warn("shatterproof: interrupted.")
        return INTERRUPTED
    except BrokenPipeError:  # the reader has left, as `head` does; silence Python's last flush too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return ANSWER_IS_NO
    return status or DONE
