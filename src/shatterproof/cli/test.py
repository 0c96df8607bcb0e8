"""``shatterproof test``."""

from dataclasses import asdict

from shatterproof.cli.common import AsJson, Delta, File, Require, check_requirement, finish_certificate
from shatterproof.cli.trace_options import AnswerAfter, ChainField, PromptField, Sep, Show, shown
from shatterproof.errors import about_file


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
    """
    from shatterproof.bounds.checks import check_certificate_delta
    from shatterproof.certification.evaluation import evaluate_saved
    from shatterproof.certification.mistakes import find_mistakes
    from shatterproof.certification.trace_examples import TraceExamples
    from shatterproof.io.files import display_name
    from shatterproof.io.models import load
    from shatterproof.io.saved_data import read_saved_data
    from shatterproof.report.certificates import evaluation_text
    from shatterproof.report.traces import mistakes_text, other_counts_text, sample_text

    check_certificate_delta(delta)
    check_requirement(require)
    saved = load(model)
    reading = {"sep": sep, "prompt_field": prompt_field, "chain_field": chain_field, "encoding": encoding}
    with about_file(display_name(data)):
        read = read_saved_data(saved, data, answer_after=answer_after, skip=skip, **reading)
        result = evaluate_saved(saved, read.examples, delta=delta, groups=read.groups)

    facts = result.as_dict() | {"wrong_lines": read.lines[result.wrong].tolist()}
    text = [evaluation_text(result, read.examples.unit), *other_counts_text(result.other_counts)]
    if isinstance(read.examples, TraceExamples):
        traces = read.examples.traces
        mistakes = find_mistakes(saved.model, traces, result.wrong[: shown(show, result.learned)])
        facts["mistakes"] = list(map(asdict, mistakes))
        text.insert(0, sample_text(traces, f"from {display_name(data)}"))
        text.append(mistakes_text(mistakes, len(result.wrong), len(traces)))
    return finish_certificate(result.certificate, facts if as_json else text, require)
