"""What the benchmarks share: timing, peak memory, the peers, and Markdown tables."""

import importlib.util
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from types import ModuleType

SHARED = Path(__file__).resolve().parents[2] / "shared"

# A child starts with its parent's peak memory, so the measured process gets a small parent.
_WATCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\n", time.perf_counter() - start, usage.ru_maxrss, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def best_time(call: Callable[[], object], repeats: int = 3) -> float:
    """Return the least wall-clock seconds of `repeats` calls. Warm the call up first."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def run_process(*arguments: object) -> tuple[float, float, str]:
    """Run ``python ARGUMENTS`` and return its seconds, its peak memory in MB, and what it printed."""
    with tempfile.TemporaryFile("w+") as output:
        command = [sys.executable, "-S", "-c", _WATCHER, sys.executable, *map(str, arguments)]
        watcher = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, text=True)
        if watcher.returncode:
            raise RuntimeError(f"{arguments} failed: {watcher.stderr}")
        seconds, peak = map(float, watcher.stderr.splitlines()[-1].split())
        output.seek(0)
        return seconds, peak / (1 << 20 if sys.platform == "darwin" else 1 << 10), output.read()


def prototype(name: str) -> ModuleType | None:
    """Import a peer from ``../shared/prototypes``, or return None where that folder is absent."""
    path = SHARED / "prototypes" / f"{name}.py"
    if not path.exists():
        return None
    from numba import config

    config.CACHE_DIR = str(Path(tempfile.gettempdir()) / "shatterproof-peers")  # their folder is read-only
    sys.dont_write_bytecode = True
    spec = importlib.util.spec_from_file_location(name, path)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    config.CACHE_DIR = os.environ.get("NUMBA_CACHE_DIR", "")
    return module


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, a row as soon as it is measured."""
    print("\n| " + " | ".join(headers) + " |\n|" + "---|" * len(headers))
    for row in rows:
        cells = ("-" if cell is None else f"{cell:.3g}" if isinstance(cell, float) else cell for cell in row)
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
