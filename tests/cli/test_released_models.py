"""Files that a release saved must open, generate and verify in every later one. Never regenerate them."""

import json
from pathlib import Path

import pytest

from shatterproof.io.models import FORMAT_VERSION

FIXTURES = Path(__file__).parents[1] / "fixtures" / "models"
RELEASED = [
    pytest.param(listing.with_name(f"{name}.model"), expected, id=f"{listing.parent.name}-{name}")
    for listing in sorted(FIXTURES.glob("v*/expected.json"))
    for name, expected in json.loads(listing.read_text()).items()
]


def test_every_format_version_has_fixtures():
    assert all((FIXTURES / f"v{number + 1}" / "expected.json").exists() for number in range(FORMAT_VERSION))


@pytest.mark.parametrize(("saved", "expected"), RELEASED)
def test_it_gives_the_same_outputs_and_verifies(cli, saved, expected):
    data = saved.with_name(expected["data"])
    if data.suffix == ".csv":
        outputs = cli("predict", saved, data, "--json").json["predictions"]
    else:
        outputs = cli("generate", saved, "--prompts", data, "--json").json["chains"]
    assert outputs[:8] == expected["first_outputs"]
    verdict = cli("verify", saved, data, "--json").json
    assert verdict["valid"] and verdict["error_at_most"] == pytest.approx(expected["error_at_most"])
