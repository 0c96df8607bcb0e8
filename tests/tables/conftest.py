import csv

import numpy as np
import pytest


@pytest.fixture
def write(tmp_path):
    """Write rows as CSV: ``write([["x", "y"], [1, "a"]])``."""

    def to_file(rows, name="table.csv", **dialect):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream, **dialect).writerows(rows)
        return tmp_path / name

    return to_file


@pytest.fixture
def fruit():
    """Draw a header and rows of a number with gaps, a category, noise, and a label that follows from them."""

    def draw(n=300, seed=0):
        random = np.random.default_rng(seed)
        rows = [["weight", "colour", "noise", "kind"]]
        for _ in range(n):
            weight, colour = (
                round(random.uniform(0, 100), 2),
                str(random.choice(["red", "green", "dark blue"])),
            )
            kind = "plum" if colour == "dark blue" else "apple" if weight > 50 else "grape"
            rows.append(["NA" if kind == "plum" and weight < 30 else weight, colour, random.random(), kind])
        return rows

    return draw
