"""Reports as one HTML file that needs no network and runs no script. Users' text is always escaped."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from shatterproof.certification.certified import Certified
from shatterproof.io.files import PathLike, atomic_write
from shatterproof.report.certificates import RUNG_HEADERS, rung_cells, too_few_text
from shatterproof.report.terminal import harmless
from shatterproof.results import Certificate, round_up

MAX_WRONG_ROWS = 200
_BEFORE, _AFTER = 160, 60  # characters shown round a first difference


class _Marked(NamedTuple):
    """A text cut round the character at which it first differs from another."""

    before: str
    at: str
    after: str


def write_report(
    path: PathLike,
    result: Certified | Certificate,
    *,
    title: str,
    command: Sequence[object],
    wrong: Iterable[Sequence[object]] = (),
    notes: Iterable[str] = (),
    slices: Mapping[str, Certificate] | None = None,
) -> None:
    """Write the claim, its assumptions, each rung, the rule and the wrong lines.

    Parameters
    ----------
    command
        The arguments that replay the run, with or without the program's name.
    wrong
        Rows of (line, input, what the data has, what the model gave). The first `MAX_WRONG_ROWS` are shown.
    notes
        Sentences to show under the claim, such as how the file was read.
    slices
        Certificates of parts of the data, by name.
    """
    certified = result if isinstance(result, Certified) else None
    certificate = result.certificate if isinstance(result, Certified) else result
    advice = too_few_text(certificate, certified.examples) if certified else None
    rows = [_wrong_row(*row) for row in islice(wrong, MAX_WRONG_ROWS)]
    write_page(
        path,
        "certificate.html",
        title=title,
        command=command,
        certificate=certificate,
        certified=certified,
        notes=[*notes, advice] if advice else list(notes),
        rung_headers=RUNG_HEADERS,
        rungs=[(rung_cells(rung), rung is certificate.winner) for rung in certificate.candidates],
        slices=slices or {},
        rule=_describe(certified.model) if certified else None,
        wrong=rows,
        has_inputs=any(given for _, given, _, _ in rows),
        has_outputs=any(any(expected + got) for _, _, expected, got in rows),
        marks=any(expected.before for _, _, expected, _ in rows),  # labels differ from their start
        wrong_count=max(len(rows), len(certified.wrong) if certified else certificate.winner.errors),
    )


def write_page(
    path: PathLike, template: str, *, title: str, command: Sequence[object], **content: Any
) -> None:
    """Fill one of the templates, which all end with the command that replays the run."""
    arguments = list(map(str, command))
    if arguments and arguments[0] != "shatterproof":
        arguments.insert(0, "shatterproof")
    page = _environment().get_template(template).render(title=title, command=shlex.join(arguments), **content)
    with atomic_write(path) as stream:
        stream.write(page.encode())


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("shatterproof.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else harmless(str(value)),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"round_up": round_up, "thousands": "{:,}".format}
    return environment


def _describe(model: Any) -> str:
    return str(model.describe() if hasattr(model, "describe") else model)


def _wrong_row(
    line: object, given: object, expected: object, got: object
) -> tuple[object, str, _Marked, _Marked]:
    text, expected, got = str(given), str(expected), str(got)
    if len(text) > 2 * _BEFORE:
        text = f"{text[:_BEFORE]}…{text[-_BEFORE:]}"
    place = next((i for i, (a, b) in enumerate(zip_longest(expected, got)) if a != b), len(got))
    return line, text, _marked(expected, place), _marked(got, place)


def _marked(text: str, place: int) -> _Marked:
    before, at, after = text[:place], text[place : place + 1], text[place + 1 :]
    return _Marked(
        before if len(before) <= _BEFORE else f"…{before[-_BEFORE:]}",
        "↵\n" if at == "\n" else at,
        after if len(after) <= _AFTER else f"{after[:_AFTER]}…",
    )
