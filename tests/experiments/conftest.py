from concurrent.futures import Future

import pytest

from shatterproof.experiments.engine import Engine, run_batch


class InProcess(Engine):
    def __init__(self, work, jobs):
        self.work = work

    def free_slots(self, running):
        return 1 - running

    def submit(self, items):
        batch = Future()
        batch.set_result(run_batch(self.work, items))
        return batch

    def collect(self, batch):
        return batch.result()

    def close(self):
        pass


@pytest.fixture
def in_process(monkeypatch):
    """Spare a test the start of worker processes, which `test_engines` covers."""
    monkeypatch.setattr("shatterproof.experiments.sweep.LocalEngine", InProcess)


@pytest.fixture
def no_outputs(monkeypatch):
    """Spare a test the drawing of figures."""
    monkeypatch.setattr("shatterproof.experiments.output.write_outputs", lambda *_: None)
