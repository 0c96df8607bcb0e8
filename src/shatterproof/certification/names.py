"""When two labels or groups are the same one, whether a file or Python holds them."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

from shatterproof.certification.examples import Fingerprints
from shatterproof.certification.matching import canonical


def as_name(cell: object) -> str | None:
    """Write a cell that names something. A whole number has one name; a fraction, like a version, many.

    >>> [as_name(cell) for cell in (" 1.0", 1.0, "3.1", "3.10", "007", " ", None)]
    ['1', '1', '3.1', '3.10', '007', None, None]
    """
    text = "" if cell is None else str(cell).strip()
    number = canonical(text)
    return text if number and "." in number else number


def hash_names(cells: Iterable[object]) -> Fingerprints:
    """Return the sorted hashes of the distinct names among some cells."""
    return np.unique(np.fromiter((hash_text(as_name(cell) or "") for cell in cells), np.uint64))


def hash_text(text: str) -> int:
    """Hash a text to 64 bits, alike on every platform and in every release."""
    return int.from_bytes(blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest(), "little")
