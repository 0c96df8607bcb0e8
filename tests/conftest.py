import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from shatterproof.cli.app import main

os.environ.setdefault("OMP_NUM_THREADS", "1")  # spinning threads crawl beside other test workers
os.environ["COLUMNS"] = "110"  # text wraps alike in every terminal

settings.register_profile("seeded", deadline=None, derandomize=True, database=None)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def published():
    """Return the path of a published file, such as ``published("traces/add_7digit_reversed.txt")``."""

    def find(name):
        if not (SHARED_DATA / name).exists():
            pytest.skip(f"the published file {name} is not part of the project and is not in ../shared/data")
        return SHARED_DATA / name

    return find


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run the command line in this process: ``cli("learn", path, "--json").json``."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Run(status, *capsys.readouterr())

    return run
