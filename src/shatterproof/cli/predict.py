"""``shatterproof predict``."""

import sys

from shatterproof.cli.common import AsJson, File, print_json, print_text, warn
from shatterproof.cli.table_options import Columns, DecimalMark, Separator, Sheet
lazy from shatterproof.errors import about_file
lazy from shatterproof.io.files import atomic_write, check_outputs, display_name
lazy from shatterproof.io.models import load
lazy from shatterproof.io.predictions import as_csv, predict_table


def predict(
    model: File,
    table: File,
    /,
    *,
    out: str | None = None,
    keep: Columns = (),
    no_header: bool = False,
    sep: Separator = None,
    sheet: Sheet = None,
    decimal: DecimalMark = None,
    encoding: str | None = None,
    as_json: AsJson = False,
) -> None:
    """Label a table with a saved classifier, and write the labels as CSV.

    The table is read as the model's own was. Its columns may be in any order, and the target may be absent.

    Parameters
    ----------
    model
        A file written by certify --out.
    table
        The rows to label; - is standard input.
    out
        Write to this file instead of standard output.
    keep
        Columns to copy in front of the predictions, such as an id.
    no_header
        The first row is data. This is the default if the model's own table had no header.
    encoding
        The encoding of a text file that has no byte-order mark.
    """
    check_outputs([out], [model, table])
    options = {"separator": sep, "sheet": sheet, "decimal": decimal, "encoding": encoding}
    with about_file(display_name(model)):
        rows, labels, warnings = predict_table(
            load(model), table, header=False if no_header else None, **options
        )
    for warning in warnings:
        warn(f"Warning: {warning}")
    kept = {rows.find(column): rows.texts(column) for column in keep}
    if out is not None or not as_json:
        page, escaped = as_csv(kept | {"prediction" + "_" * ("prediction" in kept): labels})
        if escaped:
            warn("Cells that a spreadsheet would run start with an apostrophe; --json has them bare.")
        if out is not None:
            with atomic_write(out) as stream:
                stream.write(page.encode())
        elif sys.stdout.isatty():
            print_text(page.removesuffix("\n"))
        else:
            sys.stdout.buffer.write(page.encode())
    if as_json:
        print_json({"predictions": labels} | ({"kept": kept} if kept else {}))
