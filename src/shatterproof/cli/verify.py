"""``shatterproof verify``."""

from shatterproof.cli.common import ANSWER_IS_NO, DONE, AsJson, File, print_json, print_text
from shatterproof.errors import about_file


def verify(model: File, data: File | None = None, /, *, as_json: AsJson = False) -> int:
    """Replay a saved certificate from its data. The exit status is 1 if anything differs.

    Parameters
    ----------
    model
        A file written by --out.
    data
        The file that it was certified on, in any order. A model of a built-in task needs none.
    """
    from shatterproof.certification.verify import verify_examples
    from shatterproof.io.files import display_name
    from shatterproof.io.models import load
    from shatterproof.io.saved_data import read_saved_data
    from shatterproof.report.certificates import verification_text

    saved = load(model)
    with about_file(display_name(model if data is None else data)):
        read = read_saved_data(saved, data)
    with about_file(display_name(model)):
        verification = verify_examples(saved, read.examples, groups=read.groups)
    if as_json:
        print_json(verification.as_dict())
    else:
        print_text(verification_text(verification))
    return DONE if verification.valid else ANSWER_IS_NO
