"""The `shatterproof` program. A command's module is imported only when that command is used."""

import errno
import io
import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from shatterproof.cli.common import ARGUMENTS, BAD_INPUT, CLOSED_PIPE, DONE, INTERRUPTED, warn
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
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack some of a user's characters
    try:
        status = app(ARGUMENTS.get(), exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except (CycloptsError, ShatterproofError) as error:
        warn(f"shatterproof: {error}")
        return BAD_INPUT
    except KeyboardInterrupt:
        warn("shatterproof: interrupted.")
        return INTERRUPTED
    except MemoryError:
        warn("shatterproof: there is not enough memory for this input.")
        return BAD_INPUT
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.ENOSPC, errno.EDQUOT):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's last flush fails too
        if error.errno == errno.EPIPE:  # the reader has left, as `head` does
            return CLOSED_PIPE
        warn(f"shatterproof: the output cannot be written: {error.strerror}.")
        return BAD_INPUT
    return status or DONE
