import pytest

import shatterproof as sp
from shatterproof.cli.app import main


@pytest.fixture(scope="session")
def write_task():
    def write(path, task, examples, seed=0):
        traces = sp.draw_task(task, examples, seed=seed)
        path.write_text(
            "".join(f"{prompt}{chain}\n" for prompt, chain in zip(traces.prompts, traces.chains, strict=True))
        )
        return path

    return write


@pytest.fixture(scope="session")
def sums(tmp_path_factory, write_task):
    return write_task(tmp_path_factory.mktemp("sums") / "sums.txt", "addition:6", 3000)


@pytest.fixture(scope="session")
def model(sums):
    path = sums.with_name("sums.model")
    assert main(["learn", str(sums), "--out", str(path), "--seed", "7"]) == 0
    return path
