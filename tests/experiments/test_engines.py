"""Both engines are held to the same tests. The cluster is a real scheduler and two workers on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from itertools import count, islice
from pathlib import Path

import pytest

from shatterproof.errors import InputError
from shatterproof.experiments.engine import Failure
from shatterproof.experiments.sweep import open_engine, sweep
from tests.experiments.doubles import Counted, Memoriser, obey

ROOT = Path(__file__).resolve().parents[2]


@contextmanager
def dask(folder, *arguments):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "0"}
    command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0"]
    folder.mkdir()
    with subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    folder = tmp_path_factory.mktemp("cluster")
    note = folder / "scheduler.json"
    with dask(folder / "scheduler", "scheduler", "--port", "0", "--scheduler-file", note):
        deadline = time.monotonic() + 60
        while not (note.exists() and note.read_text().endswith("}")) and time.monotonic() < deadline:
            time.sleep(0.05)
        address = json.loads(note.read_text())["address"]
        worker = ("worker", address, "--nthreads", "1", "--local-directory", ".")
        with dask(folder / "one", *worker), dask(folder / "two", *worker):
            with distributed.Client(address) as client:
                client.wait_for_workers(2, timeout=60)
            yield address


@pytest.fixture(params=["cores", "cluster"])
def where(request):
    return {"jobs": 2} if request.param == "cores" else {"scheduler": request.getfixturevalue("scheduler")}


def test_every_item_is_done_once_on_two_workers_and_the_data_is_not_sent_again(where):
    Counted.times_sent = 0
    orders = [("sleep", 0.3 + n / 1000) for n in range(6)] + [*range(3000), ("raise",)]
    with closing(open_engine(Counted(bytes(10**6)), **where)) as engine:
        done = list(engine.run(orders))
    outcomes = dict(done)
    assert len(done) == len(outcomes) == len(orders)
    assert all(outcomes[n] == n * n for n in range(3000))
    assert outcomes["raise",] == Failure("KeyError: 'no such thing'")
    assert len({outcomes[order] for order in orders[:6]} - {os.getpid()}) == 2
    assert Counted.times_sent == where.get("jobs", 1)  # to each local worker, or to the scheduler


def test_a_cluster_gives_the_table_of_one_core(scheduler, tmp_path):
    data = tmp_path / "sums.txt"
    data.write_text("".join(f"{a % 7}+{a % 5}={a % 7 + a % 5}\n" for a in range(200)))
    config = {"traces": data, "learners": [Memoriser()], "examples": [3, 20, 60], "seeds": 5}
    config["target_error"] = 0.4
    results = [sweep(config, **where) for where in ({"jobs": 1}, {"jobs": 2}, {"scheduler": scheduler})]
    assert len({row.error for row in results[0].rows()}) > 5
    for other in results[1:]:
        assert list(other.rows()) == list(results[0].rows())
        assert other.least == results[0].least


def test_a_killed_worker_loses_nothing(where, tmp_path):
    order = ("die once", str(tmp_path / "flag"))
    with closing(open_engine(obey, **where)) as engine:
        outcomes = dict(engine.run([*range(50), order, *range(50, 100)]))
    assert outcomes == {n: n * n for n in range(100)} | {order: "survived"}


def test_an_item_that_always_kills_its_worker_fails_alone(where):
    with closing(open_engine(obey, **where)) as engine:
        outcomes = dict(engine.run([*range(10), ("die",), *range(10, 20)]))
    assert "worker died" in outcomes.pop(("die",)).cause
    assert outcomes == {n: n * n for n in range(20)}


def test_work_from_a_script_may_read_lazy_imports(where):
    script = {"__name__": "__main__"}
    source = "lazy import json\nlazy from math import isqrt\ndef work(n): return json.dumps(isqrt(n))"
    exec(source, script)
    with closing(open_engine(script["work"], **where)) as engine:
        assert dict(engine.run([9])) == {9: "3"}


def test_items_are_read_only_as_needed():
    endless = count()
    with closing(open_engine(obey, jobs=1)) as engine:
        assert len(list(islice(engine.run(endless), 5000))) == 5000
    assert next(endless) < 7000


def test_a_scheduler_that_does_not_answer_is_refused_before_anything_is_written(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("shatterproof.experiments.cluster.CONNECT_SECONDS", 0.3)
    config = {"task": "copy", "learners": [Memoriser()], "examples": [3], "seeds": [0]}
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held but not listening, so the port is closed
        with pytest.raises(InputError, match="no Dask scheduler answers"):
            sweep(config, tmp_path / "out", scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("address", ["", "127.0.0.1", "127.0.0.1:port", "ftp://127.0.0.1:1"])
def test_an_address_that_is_not_one_is_refused(address):
    pytest.importorskip("distributed")
    with pytest.raises(InputError, match="must be HOST:PORT"):
        open_engine(obey, scheduler=address)


def test_without_dask_a_scheduler_is_refused_in_one_line(tmp_path):
    (tmp_path / "sweep.toml").write_text('task = "copy"\nlearners = "rules"\nexamples = 3\nseeds = 1\n')
    script = (
        "import sys; sys.modules['distributed'] = None; from shatterproof.cli.app import main; "
        "sys.exit(main(['sweep', 'sweep.toml', '--out', 'out', '--scheduler', 'unused']))"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr == "shatterproof: a scheduler needs Dask: pip install 'shatterproof[dask]'.\n"
