"""The engine of this machine's cores: joblib's pool of processes."""

import os
import signal
import sys
import threading
import time
from concurrent.futures import BrokenExecutor
from pathlib import Path
from typing import Any

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor
from tqdm import tqdm

from shatterproof.bounds.checks import check_count
from shatterproof.experiments.engine import Batch, Done, Engine, Work, run_batch

# One thread a worker, whatever their number, so that sums are taken in the same order.
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}

_work: Work  # in a worker


class LocalEngine(Engine):
    """`jobs` worker processes, by default one for each core. None starts before there is work for it."""

    def __init__(self, work: Work, jobs: int | None = None) -> None:
        self._work = work
        self._jobs: int = cpu_count() if jobs is None else check_count("jobs", jobs, least=1, most=4096)
        self._pool: Any = None

    def free_slots(self, running: int) -> int:
        return self._jobs - running

    def submit(self, items: list[Any]) -> Batch:
        if self._pool is None:
            self._pool = ProcessPoolExecutor(
                self._jobs, initializer=_start_worker, initargs=(self._work, os.getpid()), env=_ONE_THREAD
            )
        try:
            batch: Batch = self._pool.submit(_run_batch, items)
        except BrokenExecutor:  # one death ends the whole pool
            self.close()
            return self.submit(items)
        return batch

    def collect(self, batch: Batch) -> Done | None:
        return None if isinstance(batch.exception(), BrokenExecutor) else batch.result()

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
            self._pool = None


def _start_worker(work: Work, parent: int) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends its workers
    sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115  (its progress bars would garble the parent's)
    tqdm.set_lock(threading.RLock())  # its own lock is a named semaphore, which a killed worker would leak
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    """End this worker when its parent has been killed, and so could not end it."""
    adopter = os.getppid() if os.name == "nt" else parent  # there, a launcher may stand in between
    while os.getppid() == adopter:
        time.sleep(0.2)
    os._exit(1)


def _run_batch(items: list[Any]) -> Done:
    return run_batch(_work, items)
