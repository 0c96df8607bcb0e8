"""The exceptions that shatterproof raises on purpose."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class ShatterproofError(Exception):
    """The base of every error that has a message meant for the user."""


class InputError(ShatterproofError, ValueError):
    """An argument or a file cannot be used. The message gives the place, the cause and a way forward."""

    def __init__(self, cause: str, *, file: object = None, line: int | None = None) -> None:
        place = ([] if file is None else [str(file)]) + ([] if line is None else [f"line {line}"])
        super().__init__(f"{', '.join(place)}: {cause}" if place else cause)
        self.cause, self.file, self.line = cause, file, line


class NotFittedError(ShatterproofError, AttributeError):
    """A learner was asked for a prediction before `fit` was called."""


@contextmanager
def about_file(file: object) -> Iterator[None]:
    """Name `file` in any `InputError` from the block that names none."""
    try:
        yield
    except InputError as error:
        if file is None or error.file is not None:
            raise
        raise InputError(error.cause, file=file, line=error.line) from None


def unknown_name(kind: str, name: str, known: Iterable[str], *, file: object = None) -> InputError:
    """Return the error for a name that is not among `known`, suggesting the nearest one.

    >>> print(unknown_name("task", "cpy", ["copy", "parity"]))
    there is no task 'cpy'. Did you mean 'copy'? The choices are: copy, parity.
    """
    known = list(known)
    by_lower_case = {choice.lower(): choice for choice in known}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1)
    hint = f" Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""
    listed = ", ".join(known[:40]) + (", ..." if len(known) > 40 else "")
    return InputError(f"there is no {kind} {name!r}.{hint} The choices are: {listed}.", file=file)
