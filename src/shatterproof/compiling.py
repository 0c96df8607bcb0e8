"""How hot loops are compiled: once, cached on disk, and without the interpreter's lock."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any, cast

from numba import njit
from numba.core import event


def kernel[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    """Compile a function on its first call. Where no cache can be written, each process compiles it anew."""
    compile_ = partial(njit, function, nogil=True, **options)
    try:
        return cast(Function, compile_(cache=True))
    except RuntimeError:
        return cast(Function, compile_())


class _Announcer(event.Listener):
    """Explains the first run's wait to a person at a terminal."""

    said = False

    def on_start(self, started: Any) -> None:
        ours = started.data["dispatcher"].py_func.__module__.startswith("shatterproof.")
        if ours and not self.said and sys.stderr is not None and sys.stderr.isatty():
            self.said = True
            print("Compiling for this machine. Later runs will start at once.", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
