"""Faults of the machine, in a real process."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from shatterproof import compiling

PROGRAM = [sys.executable, "-m", "shatterproof"]
PLAN = [*PROGRAM, "plan", "--epsilon", "0.01", "--errors", "0"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no device that is always full")
def test_a_full_disk_gets_one_message():
    with Path("/dev/full").open("w") as full:
        run = subprocess.run(PLAN, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (run.returncode, run.stderr.count("\n"), "No space left" in run.stderr) == (2, 1, True)


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run(PLAN, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (run.returncode, run.stderr) == (141, "")


def test_a_terminal_that_lacks_a_character_gets_its_escape(tmp_path):
    (tmp_path / "log.csv").write_text("right,kind\n1,猫\n0,犬\n", encoding="utf-8")
    command = [*PROGRAM, "certify", tmp_path / "log.csv", "--correct", "right", "--by", "kind"]
    run = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}
    )
    assert (run.returncode, r"\u732b" in run.stdout) == (0, True)


def test_kernels_run_where_no_cache_can_be_written(monkeypatch):
    def refuse(locator):
        raise PermissionError

    def double(number):
        return 2 * number

    monkeypatch.setattr("numba.core.caching._CacheLocator.ensure_cache_path", refuse)
    compiled = compiling.kernel(double)
    assert (compiled(21), compiled.stats.cache_path) == (42, None)
