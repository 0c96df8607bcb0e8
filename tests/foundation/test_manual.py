"""The manual names only things that exist."""

import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


@pytest.mark.parametrize("name", sorted(set(re.findall(r"`sp\.([\w.]+\w)", MANUAL))))
def test_each_function_exists(name):
    assert resolve_name(f"shatterproof.{name}") is not None


def test_each_test_exists():
    code = "\n".join(path.read_text(encoding="utf-8") for path in (ROOT / "tests").rglob("test_*.py"))
    assert set(re.findall(r"`(test_\w+)`", MANUAL)) <= set(re.findall(r"def (test_\w+)", code)) | {
        "test_examples"
    }
