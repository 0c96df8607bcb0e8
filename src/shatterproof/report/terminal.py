"""Plain text for a terminal. Nothing here reads markup, so users' text stays text."""

import io
import re
import shutil
import textwrap
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def harmless(text: str) -> str:
    r"""Write out the control characters that a terminal would obey, such as escape as ``\x1b``."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def quoted(text: str, most: int = 70) -> str:
    """Quote a user's text on one line, with its middle cut out if it is longer than `most`."""
    return repr(text) if len(text) <= most else f"{text[: most // 2]!r} ... {text[-(most // 2) :]!r}"


def paragraph(text: str) -> str:
    """Wrap a sentence or two to the terminal's width."""
    return textwrap.fill(text, _width(), break_long_words=False, break_on_hyphens=False)


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Lay rows out in indented columns."""
    grid = Table(box=None, padding=(0, 0, 0, 2))
    for header in headers:
        grid.add_column(Text(header), overflow="fold")
    for row in rows:
        grid.add_row(*(Text(harmless(str(cell))) for cell in row))
    page = io.StringIO()
    Console(file=page, width=_width(), color_system=None, force_jupyter=False).print(grid)
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines())


def _width() -> int:
    return min(110, shutil.get_terminal_size((110, 24)).columns)
