"""``shatterproof certify``."""

from dataclasses import replace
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
    warn,
)
from shatterproof.cli.table_options import (
    By,
    Columns,
    DecimalMark,
    Group,
    Ids,
    KeepNa,
    Mismatches,
    NoHeader,
    Separator,
    Sheet,
    Where,
)
from shatterproof.cli.trace_options import AnswerAfter
from shatterproof.errors import InputError, about_file
lazy from shatterproof.bounds.checks import check_certificate_delta
lazy from shatterproof.certification.certify import certify_sample
lazy from shatterproof.certification.sample import Sample, choose_seed
lazy from shatterproof.certification.slices import weakest
lazy from shatterproof.io.files import check_outputs
lazy from shatterproof.io.findings import log_findings, model_findings
lazy from shatterproof.io.logs import certify_log
lazy from shatterproof.io.models import save
lazy from shatterproof.io.table_source import TableSource
lazy from shatterproof.io.tables import read_table
lazy from shatterproof.learners.tables.classifier import TableClassifier
lazy from shatterproof.learners.tables.models import model_name
lazy from shatterproof.report import tables as say


def certify(
    table: File,
    /,
    *,
    target: str | None = None,
    predicted: str | None = None,
    correct: str | None = None,
    answer_after: AnswerAfter = None,
    model: str | None = None,
    out: str | None = None,
    report: str | None = None,
    require: Require = None,
    group: Group = None,
    by: By = None,
    where: Where = (),
    ids: Ids = None,
    features: Columns = (),
    ignore: Columns = (),
    method: Literal["auto", "holdout", "compression"] = "auto",
    delta: Delta = 0.05,
    seed: Seed = None,
    no_header: NoHeader = False,
    sep: Separator = None,
    sheet: Sheet = None,
    decimal: DecimalMark = None,
    encoding: Encoding = "utf-8",
    keep_na: KeepNa = False,
    mismatches: Mismatches = False,
    as_json: AsJson = False,
) -> int:
    """Certify a classifier on a table, or an outside model from its results.

    With --target alone, a classifier is fitted. With --predicted or --correct, each row is one item's
    result from a model that was trained and chosen without these items.

    Parameters
    ----------
    table
        CSV, TSV, Parquet, JSON Lines or xlsx; - is standard input.
    target
        The column of true labels: a name, or a dotted path into nested JSON.
    predicted
        The column of an outside model's predictions.
    correct
        The column that says whether an outside model was right.
    model
        What to fit: auto (the default), blend, boosting, forest, extra-trees, logistic, svm, knn or tree.
    out
        Save the model and its certificate in this file.
    report
        Write an HTML report to this file.
    features
        The columns to predict from. By default, all but the target, the group, ids and row numbers.
    ignore
        Columns not to predict from.
    method
        Which kind of bound gets delta.
    """
    check_certificate_delta(delta)
    check_requirement(require)
    check_outputs([out, report], [table])

    if predicted is not None or correct is not None:
        fitting = {"--model": model, "--out": out, "--features": features, "--ignore": ignore}
        fitting["--method"] = method if method == "compression" else None
        if given := [flag for flag, value in fitting.items() if value]:
            raise InputError(
                f"{given[0]} is for fitting a model, and with --predicted or --correct none is fitted."
            )
        log = certify_log(
            read_table(table, header=not no_header, encoding=encoding, separator=sep, sheet=sheet),
            correct=correct,
            target=target,
            predicted=predicted,
            answer_after=answer_after,
            keep_na=keep_na,
            where=where,
            group=group,
            ids=ids,
            by=by,
            delta=delta,
        )
        certificate, findings = log.certificate, log_findings(log, every_pair=mismatches)
        facts, text = log.as_dict(), say.log_text(log)
        if report is not None:
            say.write_log_report(report, log, findings, replay_command())
    elif target is None:
        raise InputError("give --target to fit a classifier, or --correct, or --target and --predicted.")
    elif answer_after is not None:
        raise InputError("--answer-after scores an outside model's text, and needs --predicted.")
    elif by is not None and method == "compression":
        raise InputError("--by needs rows that were held out, and --method compression has none.")
    else:
        name, seed = model_name(model or "auto"), choose_seed(seed)
        data = TableSource(
            target=target,
            group=group,
            ids=ids,
            where=where,
            keep_na=keep_na,
            header=not no_header,
            encoding=encoding,
            separator=sep,
            sheet=sheet,
            decimal=decimal,
            features=features,
        ).read_to_fit(table, ignore=ignore, by=by)
        for warning in data.warnings:
            warn(f"Warning: {warning}")
        with about_file(data.name):
            sample = Sample(data.examples, data.groups, seed)
            learner = TableClassifier(name, sample_rows=len(sample))
            result = replace(certify_sample(learner, sample, delta, method), source=data.source.as_dict())
        certificate, tested = result.certificate, sample.members(sample.others(result.fitted_on))
        findings = model_findings(
            result.model, certificate, data, result.wrong, tested=tested, every_pair=mismatches
        )
        facts = result.as_dict() | {
            "model": result.model.model_,
            "left_out": data.left_out,
            "warnings": data.warnings,
        }
        text = [say.table_text(data), *say.fitted_text(result)]
        if out is not None:
            save(result, out)
        if report is not None:
            say.write_table_report(report, result, data, findings, replay_command(seed))

    shown = (
        facts | findings.as_dict() if as_json else text + say.findings_text(findings, every_pair=mismatches)
    )
    return finish_certificate(weakest(certificate, findings.slices), shown, require, saved=[out, report])
