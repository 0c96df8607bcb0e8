"""``shatterproof test``."""

from typing import Any

from shatterproof.cli.common import AsJson, Delta, File, Require, check_requirement
from shatterproof.cli.table_options import By, DecimalMark, Group, Ids, Mismatches, Sheet, Where
from shatterproof.cli.trace_options import AnswerAfter, ChainField, PromptField, Sep, Show
from shatterproof.errors import InputError
lazy from shatterproof.bounds.checks import check_certificate_delta
lazy from shatterproof.cli.table_test import run_table_test
lazy from shatterproof.cli.trace_test import run_trace_test
lazy from shatterproof.io.models import load
lazy from shatterproof.io.trace_source import is_of_traces


def test(
    model: File,
    data: File,
    /,
    *,
    require: Require = None,
    answer_after: AnswerAfter = None,
    delta: Delta = 0.05,
    sep: Sep = None,
    prompt_field: PromptField = None,
    chain_field: ChainField = None,
    encoding: str | None = None,
    skip: int | None = None,
    show: Show = None,
    by: By = None,
    where: Where = (),
    group: Group = None,
    renumbered: bool = False,
    ids: Ids = None,
    mismatches: Mismatches = False,
    sheet: Sheet = None,
    decimal: DecimalMark = None,
    as_json: AsJson = False,
) -> int:
    """Certify a saved model on new data, such as longer inputs or next month's table.

    The data is read and scored as the model's own was, unless an option says otherwise.

    Parameters
    ----------
    model
        A file written by --out.
    data
        Independent draws that the model was neither trained nor chosen on.
    encoding
        The encoding of a text file that has no byte-order mark.
    skip
        The number of lines above the first record, such as a title.
    renumbered
        These groups are new ones, although they reuse the ids of the model's own.
    """
    check_certificate_delta(delta)
    check_requirement(require)
    saved = load(model)
    shared: dict[str, Any] = {"delta": delta, "require": require, "as_json": as_json, "encoding": encoding}
    shared |= {"where": where, "group": group, "renumbered": renumbered, "ids": ids}
    for_traces: dict[str, Any] = {"prompt_field": prompt_field, "chain_field": chain_field, "skip": skip}
    for_traces |= {"answer_after": answer_after, "show": show}
    for_tables: dict[str, Any] = {"by": by, "mismatches": mismatches, "sheet": sheet, "decimal": decimal}
    for name, value in (for_tables if is_of_traces(saved) else for_traces).items():
        if value:
            kind = "traces" if is_of_traces(saved) else "a table"
            raise InputError(f"--{name.replace('_', '-')} does not apply: the model was learned from {kind}.")
    if is_of_traces(saved):
        return run_trace_test(saved, data, sep=sep, **shared, **for_traces)
    return run_table_test(saved, data, separator=sep, **shared, **for_tables)
