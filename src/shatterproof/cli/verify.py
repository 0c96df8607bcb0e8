"""``shatterproof verify``."""

from shatterproof.cli.common import ANSWER_IS_NO, DONE, AsJson, File, print_json, print_text
from shatterproof.errors import InputError, about_file
lazy from shatterproof.certification.examples import Examples
lazy from shatterproof.certification.verify import verify_examples
lazy from shatterproof.io.files import display_name
lazy from shatterproof.io.models import load
lazy from shatterproof.io.table_source import TableSource
lazy from shatterproof.io.trace_source import is_of_traces, saved_traces
lazy from shatterproof.report.certificates import verification_text


def verify(model: File, data: File | None = None, /, *, as_json: AsJson = False) -> int:
    """Replay a saved certificate from its data. The exit status is 1 if anything differs.

    Parameters
    ----------
    model
        A file written by --out.
    data
        The file that it was certified on, in any order. A model of a built-in task needs none.
    """
    saved = load(model)
    examples: Examples
    with about_file(display_name(model if data is None else data)):
        if is_of_traces(saved):
            examples = saved_traces(saved, data)
            groups = examples.traces.groups
        elif data is None:
            raise InputError("name the table that the model was certified on.")
        else:
            rows = TableSource.saved_in(saved).read(data)
            examples, groups = rows.examples, rows.groups
    with about_file(display_name(model)):
        verification = verify_examples(saved, examples, groups=groups)
    if as_json:
        print_json(verification.as_dict())
    else:
        print_text(verification_text(verification))
    return DONE if verification.valid else ANSWER_IS_NO
