"""``shatterproof learn``."""

from dataclasses import asdict, replace
from typing import Literal

from shatterproof.cli.common import (
    AsJson,
    Delta,
    Encoding,
    File,
    Require,
    Seed,
    check_requirement,
    finish_certificate,
    replay_command,
)
from shatterproof.cli.table_options import Group, Ids, Where
from shatterproof.cli.trace_options import AnswerAfter, ChainField, PromptField, Sep, Show, Skip, shown
from shatterproof.errors import InputError, about_file
lazy from shatterproof.bounds.checks import check_certificate_delta
lazy from shatterproof.certification.certify import certify_examples
lazy from shatterproof.certification.mistakes import find_mistakes, linear_conflict, lines_of
lazy from shatterproof.certification.sample import choose_seed
lazy from shatterproof.certification.scoring import Scoring
lazy from shatterproof.certification.trace_examples import TraceExamples
lazy from shatterproof.io.files import check_outputs, display_name
lazy from shatterproof.io.models import save
lazy from shatterproof.io.trace_source import TraceSource
lazy from shatterproof.io.traces import Reading
lazy from shatterproof.learners.choices import check_traces, named_learner
lazy from shatterproof.report import traces as words


def learn(
    traces: File | None = None,
    /,
    *,
    task: str | None = None,
    examples: int | None = None,
    out: str | None = None,
    report: str | None = None,
    require: Require = None,
    learner: Literal["rules", "linear", "window"] = "rules",
    window: int | None = None,
    tokens: Literal["characters", "words"] = "characters",
    method: Literal["auto", "holdout", "compression"] = "auto",
    answer_after: AnswerAfter = None,
    delta: Delta = 0.05,
    seed: Seed = None,
    sep: Sep = None,
    prompt_field: PromptField = None,
    chain_field: ChainField = None,
    group: Group = None,
    where: Where = (),
    ids: Ids = None,
    encoding: Encoding = "utf-8",
    skip: Skip = 0,
    show: Show = None,
    as_json: AsJson = False,
) -> int:
    """Learn a next-token rule from traces, and certify its error on fresh prompts.

    Parameters
    ----------
    traces
        Text, JSON Lines or a table; - is standard input. With no file, a built-in task is drawn.
    task
        A built-in task, as NAME, NAME:SIZE or NAME:SIZE,BASE. The names are addition, simple-scratchpad,
        detailed-scratchpad, copy and parity.
    examples
        How many traces of the task to draw. The default is 10000.
    out
        Save the model and its certificate in this file.
    report
        Write an HTML report to this file.
    learner
        Rules that point into the text, a linear threshold on bits, or a classifier on a window.
    window
        How many earlier tokens the linear and window learners read.
    tokens
        What the rule learner takes as one token.
    method
        Which kind of bound gets delta.
    """
    check_certificate_delta(delta)
    check_requirement(require)
    check_outputs([out, report], [traces])
    if traces is None and task is None and (out is not None or require is not None):
        raise InputError("--out and --require need a file of traces, or a built-in task named by --task.")
    reading = Reading(
        sep=sep,
        prompt_field=prompt_field,
        chain_field=chain_field,
        group=group,
        where=where,
        ids=ids,
        encoding=encoding,
        skip=skip,
    )
    source, seed = TraceSource.of(traces, reading, task, examples), choose_seed(seed)
    unfitted, scoring = named_learner(learner, window=window, tokens=tokens), Scoring(answer_after)

    data, origin = source.read(traces, seed), source.origin(traces)
    with about_file(traces and display_name(traces)):
        check_traces(learner, data)
        result = certify_examples(
            unfitted, TraceExamples(data, scoring), delta=delta, seed=seed, groups=data.groups, method=method
        )
    result = replace(result, source=source.as_dict())
    if out is not None:
        save(result, out)
    if report is not None:
        words.write_trace_report(report, result, data, origin, replay_command(seed))

    mistakes = find_mistakes(result.model, data, result.wrong[: shown(show, result.learned)])
    facts = result.as_dict() | {
        "layout": data.layout,
        "rule": result.model.describe(),
        "wrong_lines": lines_of(data, result.wrong),
        "mistakes": list(map(asdict, mistakes)),
    }
    text = [words.sample_text(data, origin), words.learned_text(result)]
    text.append(words.mistakes_text(mistakes, len(result.wrong), len(data)))
    if learner == "linear" and len(result.wrong) and (conflict := linear_conflict(result.model, data)):
        facts |= asdict(conflict)
        text.append(words.conflict_text(conflict))
    return finish_certificate(result.certificate, facts if as_json else text, require, saved=[out, report])
