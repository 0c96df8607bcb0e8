"""A sweep as files, as terminal text and in a notebook."""

import csv
import io
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shatterproof.experiments.cells import Curve
from shatterproof.experiments.curves import CONFIDENCE
from shatterproof.experiments.figure import BAND
from shatterproof.experiments.result import Row, Sweep
from shatterproof.io.files import atomic_write
from shatterproof.io.spreadsheets import not_a_formula
from shatterproof.notebook import notebook_html
from shatterproof.report.html import write_page
from shatterproof.report.plots import figure_bytes
from shatterproof.report.terminal import harmless, paragraph, table

_MOST_SIZES = 8  # columns in the table of means
_MOST_CAUSES = 10


class _Summary(NamedTuple):
    name: str
    heading: str
    headers: list[str]
    rows: list[list[str]]


def write_outputs(sweep: Sweep, folder: Path, command: Sequence[object]) -> None:
    """Write the tables, then the figure and the report."""
    _write_csv(folder / "results.csv", Row._fields, sweep.rows())
    if sweep.least:
        target = sweep.config.target_error
        found = (
            [*curve, target, least.examples, least.low, least.high] for curve, least in sweep.least.items()
        )
        _write_csv(folder / "least.csv", [*Curve._fields, "target_error", "examples", "low", "high"], found)
    else:
        (folder / "least.csv").unlink(missing_ok=True)  # an earlier grid's
    figure = sweep.figure()
    pictures = {kind: figure_bytes(figure, kind) for kind in ("png", "pdf")}
    for kind, picture in pictures.items():
        with atomic_write(folder / f"curves.{kind}") as stream:
            stream.write(picture)
    write_page(
        folder / "report.html",
        "sweep.html",
        title=sweep.title,
        command=command,
        notes=sweep.notes,
        picture=b64encode(pictures["png"]).decode(),
        caption=_caption(sweep),
        summaries=_summaries(sweep),
        learners=sweep.config.each_learner(),
    )


def sweep_text(sweep: Sweep) -> str:
    """Return the summaries, for a terminal."""
    parts = [sweep.title, paragraph(" ".join(sweep.notes))]
    parts += [f"{paragraph(part.heading)}\n{table(part.headers, part.rows)}" for part in _summaries(sweep)]
    parts.append(f"Cells: {sweep.ran:,} run, {sweep.reused:,} reused, {len(sweep.failures):,} failed.")
    return harmless("\n\n".join(parts))


def sweep_notebook_html(sweep: Sweep) -> str:
    """Return the figure and the summaries, for a notebook."""
    picture = b64encode(figure_bytes(sweep.figure())).decode()
    parts = [f'<img alt="Learning curves" style="max-height: 28em" src="data:image/png;base64,{picture}">']
    parts.append(notebook_html(" ".join([_caption(sweep), *sweep.notes])))
    for _, heading, headers, rows in _summaries(sweep):
        parts.append(notebook_html(heading, [dict(zip(headers, row, strict=True)) for row in rows]))
    return "".join(parts)


def _caption(sweep: Sweep) -> str:
    if (seeds := len(sweep.config.seeds)) == 1:
        return "Each curve is of one seed."
    return f"Curves are means over {seeds:,} seeds, and their bands hold the middle {BAND[1] - BAND[0]:.0%}."


def _summaries(sweep: Sweep) -> list[_Summary]:
    config = sweep.config
    settings = ["learner", "supervision"] + ["steps"] * (config.steps != [None])

    def named(curve: Curve) -> list[str]:
        return [str(getattr(curve, setting)) for setting in settings]

    shown = np.unique(np.linspace(0, len(config.examples) - 1, _MOST_SIZES).round().astype(int))
    rows = []
    for curve in sweep.scores:
        means = sweep.mean_errors(curve)
        rows.append(named(curve) + ["failed" if means[at] is None else f"{means[at]:.3g}" for at in shown])
    sizes = [f"n = {config.examples[at]:,}" for at in shown]
    summaries = [_Summary("means", "Mean error, by the number of examples n", settings + sizes, rows)]
    if sweep.least:
        heading = f"Least sample for a mean error of {config.target_error:g}"
        heading += f", with a {CONFIDENCE:.0%} interval" * (len(config.seeds) > 1)
        rows = [[*named(curve), str(least)] for curve, least in sweep.least.items()]
        summaries.insert(0, _Summary("least", heading, [*settings, "examples"], rows))
    if sweep.failures:
        causes = Counter((cell.curve.learner, cause) for cell, cause in sweep.failures.items())
        rows = [[learner, f"{n:,}", cause] for (learner, cause), n in causes.most_common(_MOST_CAUSES)]
        heading = "Failed cells, which the means leave out and the next run tries again"
        summaries.append(_Summary("failures", heading, ["learner", "cells", "cause"], rows))
    return summaries


def _write_csv(path: Path, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with atomic_write(path) as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8", newline="")
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(headers)
        writer.writerows(map(_as_text, row) for row in rows)
        text.detach()


def _as_text(cell: object) -> object:
    return harmless(not_a_formula(cell)) if isinstance(cell, str) else cell
