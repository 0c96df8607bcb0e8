"""Progress bars: on standard error, only on a terminal, and only once the work has taken a second."""

from typing import Any

from tqdm import tqdm


def progress_bar(description: str, total: float | None = None, unit: str = "step") -> tqdm[Any]:
    """Return a bar to use in a ``with`` block. Call its ``update(amount)`` as work is done."""
    return tqdm(desc=description, total=total, unit=unit, disable=None, delay=1, leave=False, miniters=0)
