"""The engine of a Dask cluster, whose workers share no disk with the client."""

import logging
import pickle
import warnings
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from shatterproof.certification.certified import current_versions
from shatterproof.errors import InputError, ShatterproofError
from shatterproof.experiments.engine import Batch, Done, Engine, Work, run_batch

try:
    import cloudpickle  # type: ignore[import-untyped]
    import distributed
    from distributed.comm.addressing import get_address_host_port
except ImportError:
    raise InputError("a scheduler needs Dask: pip install 'shatterproof[dask]'.") from None

_Client: Any = distributed.Client  # it has no type annotations
_CLIENT_LOG = logging.getLogger("distributed.client")

CONNECT_SECONDS = 5
FIRST_WORKER_SECONDS = 60


class ClusterEngine(Engine):
    """The workers of the scheduler at `address`. They may come and go."""

    def __init__(self, work: Work, address: str) -> None:
        self._work, self._address = work, address
        self._threads: dict[str, int] = {}
        self._placed: dict[Batch, str | None] = {}
        try:
            get_address_host_port(address)
        except ValueError, NotImplementedError:
            raise InputError(
                f"the scheduler {address!r} must be HOST:PORT, as in tcp://10.0.0.5:8786."
            ) from None
        try:
            self._client = _Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(f"no Dask scheduler answers at {address!r}: {error}.") from None
        _CLIENT_LOG.addFilter(_without_traceback)  # `_talking` reports a lost scheduler in one line
        self._executor = self._client.get_executor(pure=False)
        try:
            self._check_workers()
        except BaseException:
            self.close()
            raise

    def _check_workers(self) -> None:
        """Refuse a cluster that has no worker, or one whose results could differ from this machine's."""
        ours = current_versions(None)
        try:
            self._client.submit(current_versions, None, pure=False).result(FIRST_WORKER_SECONDS)
            found = self._client.run(current_versions, None)
        except TimeoutError:
            raise InputError(
                f"no worker of {self._address} was free in {FIRST_WORKER_SECONDS} s. "
                f"Start one with: dask worker {self._address} --nthreads 1"
            ) from None
        except Exception as error:
            raise InputError(
                f"the cluster at {self._address} cannot run shatterproof ({type(error).__name__}: {error}). "
                "Install this release on the scheduler and on every worker."
            ) from None
        for worker, theirs in found.items():
            if differing := [
                f"{name} {theirs.get(name)}, not {ours[name]}"
                for name in ours
                if theirs.get(name) != ours[name]
            ]:
                raise InputError(
                    f"the worker {worker} has {'; '.join(differing)}. Install the same versions."
                )

    @cached_property
    def _shared(self) -> Any:
        """The work, sent once. As a task, unlike scattered data, it survives the loss of every worker."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(pickle.loads, cloudpickle.dumps(self._work), pure=False)

    def free_slots(self, running: int) -> int:
        with self._talking():
            self._threads = self._client.nthreads()
        return max(1, sum(self._threads.values())) - running

    def submit(self, items: list[Any]) -> Batch:
        # Left to itself, the scheduler would queue every batch on the worker that first held the data.
        busy = Counter(self._placed.values())
        idlest = max(self._threads, key=lambda worker: self._threads[worker] - busy[worker], default=None)
        hint = {} if idlest is None else {"workers": [idlest], "allow_other_workers": True}
        with self._talking():
            batch: Batch = self._executor.submit(run_batch, self._shared, items, **hint)
        self._placed[batch] = idlest
        return batch

    def collect(self, batch: Batch) -> Done | None:
        del self._placed[batch]
        with self._talking():
            return None if isinstance(batch.exception(), distributed.KilledWorker) else batch.result()

    def close(self) -> None:
        self._client.close()
        _CLIENT_LOG.removeFilter(_without_traceback)

    @contextmanager
    def _talking(self) -> Iterator[None]:
        try:
            yield
        except ImportError as error:
            raise InputError(f"the workers lack a learner's code ({error}). Install it on each.") from None
        except (OSError, RuntimeError, CancelledError) as error:
            raise ShatterproofError(
                f"the scheduler at {self._address} was lost ({type(error).__name__}). Finished cells are "
                "kept: run the same command to go on."
            ) from None


def _without_traceback(record: logging.LogRecord) -> bool:
    return not record.exc_info
