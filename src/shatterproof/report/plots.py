"""The project's one figure style. Figures never touch pyplot, and no text in them is read as mathematics."""

import io
import re
import warnings
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogFormatter, LogLocator, NullFormatter

from shatterproof.errors import InputError
from shatterproof.io.files import PathLike, atomic_write, check_writable
from shatterproof.report.terminal import harmless

# Okabe and Ito's palette for colour-blind readers, without its yellow, which is faint on white.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
GREY = "#666666"
_MARKERS = "os^DvPX*"  # one more than the colours, so 56 series all differ
_UNDATED: dict[str, dict[str, None]] = {"png": {}, "pdf": {"CreationDate": None}, "svg": {"Date": None}}
_LEGEND: dict[str, Any] = {"frameon": False, "fontsize": "small"}
_UNLABELLED = re.compile(r"_(child|container)\d+|_nolegend_|")
_RENDERING: Any = {"text.parse_math": False, "text.usetex": False, "svg.hashsalt": "", "pdf.fonttype": 42}


def new_figure(
    panels: int = 1, *, columns: int = 3, panel_size: tuple[float, float] = (5.6, 3.8)
) -> tuple[Figure, list[Axes]]:
    """Return a figure and its panels, which fill rows of at most `columns`. Sizes are in inches."""
    columns = min(panels, columns)
    rows = -(-panels // columns)
    figure = Figure(figsize=(panel_size[0] * columns, panel_size[1] * rows), layout="constrained")
    for place in range(1, panels + 1):
        axes = figure.add_subplot(rows, columns, place)
        axes.set_prop_cycle(color=COLOURS)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#E3E3E3", linewidth=0.6)
        axes.set_axisbelow(True)
    return figure, list(figure.axes)


def series_style(index: int) -> dict[str, Any]:
    """Return the arguments of ``plot`` for one series. Markers tell series apart where colour cannot."""
    colour, marker = COLOURS[index % len(COLOURS)], _MARKERS[index % len(_MARKERS)]
    return {"color": colour, "marker": marker, "markersize": 4, "linewidth": 1.6}


def add_legend(axes: Axes, **placing: Any) -> None:
    """List what has a label, including the labels that matplotlib would skip for a leading underscore."""
    drawn: list[Any] = [*axes.lines, *axes.collections, *axes.patches, *axes.containers]
    if handles := [artist for artist in drawn if not _UNLABELLED.fullmatch(artist.get_label() or "")]:
        labels = [artist.get_label() for artist in handles]
        axes.legend(handles, labels, **{**_LEGEND, **placing})


def check_figure_path(path: PathLike, *inputs: PathLike | None) -> str:
    """Return the format that `path` names. Call it before long work, to refuse a bad path early."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in _UNDATED:
        raise InputError("a figure's name must end in .png, .pdf or .svg.", file=path)
    check_writable(path, *inputs)
    return kind


def figure_bytes(figure: Figure, kind: str = "png") -> bytes:
    """Render a figure as ``png``, ``pdf`` or ``svg``. Equal figures give equal bytes."""
    for axes in figure.axes:
        _write_numbers_plainly(axes.xaxis)
        _write_numbers_plainly(axes.yaxis)
    for text in figure.findobj(Text):
        text.set(text=harmless(text.get_text()), parse_math=False, usetex=False)
    page = io.BytesIO()
    with matplotlib.rc_context(_RENDERING), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # it is drawn as a box
        figure.savefig(page, format=kind, dpi=160, metadata=_UNDATED[kind])
    return page.getvalue()


def save_figure(figure: Figure, path: PathLike) -> None:
    """Write a figure in the format that its name ends in. An interruption leaves an earlier file whole."""
    contents = figure_bytes(figure, check_figure_path(path))
    with atomic_write(path) as stream:
        stream.write(contents)


def _write_numbers_plainly(axis: Axis) -> None:
    """Replace a logarithmic axis's default labels, which are written as mathematics."""
    if isinstance(axis.get_minor_formatter(), LogFormatter):
        axis.set_minor_formatter(NullFormatter())
    if not isinstance(axis.get_major_formatter(), LogFormatter):
        return
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    low, high = sorted(axis.get_view_interval())
    decimal = getattr(axis.get_transform(), "base", None) == 10
    if decimal and high < 100 * low and isinstance(axis.get_major_locator(), LogLocator):
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
