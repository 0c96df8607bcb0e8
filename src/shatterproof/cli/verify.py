"""``shatterproof verify``."""

from shatterproof.cli.common import ANSWER_IS_NO, DONE, AsJson, File, print_json, print_text


def verify(model: File, data: File | None = None, /, *, as_json: AsJson = False) -> int:
    """Replay a saved certificate from its data. The exit status is 1 if anything differs.

    Parameters
    ----------
    model
        A file written by --out.
    data
        The file that it was certified on, in any order. A model of a built-in task needs none.
    """
    from shatterproof.certification.trace_examples import TraceExamples
    from shatterproof.certification.verify import verify_examples
    from shatterproof.io.models import load
    from shatterproof.io.sources import TraceSource
    from shatterproof.report.certificates import verification_text

    saved = load(model)
    traces = TraceSource.saved_in(saved).read(data, saved.seed)
    verification = verify_examples(saved, TraceExamples(traces))
    if as_json:
        print_json(verification.as_dict())
    else:
        print_text(verification_text(verification))
    return DONE if verification.valid else ANSWER_IS_NO
