"""``shatterproof compare``."""

from shatterproof.cli.common import AsJson, Delta, Encoding, File, print_json, print_text
from shatterproof.cli.table_options import Columns, Group, Ids, KeepNa, NoHeader, Separator, Sheet, Where
from shatterproof.cli.trace_options import AnswerAfter
lazy from shatterproof.io.paired_logs import compare_logs
lazy from shatterproof.io.tables import read_table
lazy from shatterproof.report.comparisons import comparison_text


def compare(
    *tables: File,
    correct: Columns = (),
    ids: Ids = None,
    target: str | None = None,
    predicted: Columns = (),
    answer_after: AnswerAfter = None,
    group: Group = None,
    by: str | None = None,
    where: Where = (),
    delta: Delta = 0.05,
    no_header: NoHeader = False,
    sep: Separator = None,
    sheet: Sheet = None,
    encoding: Encoding = "utf-8",
    keep_na: KeepNa = False,
    as_json: AsJson = False,
) -> None:
    """Say which models are provably better than which, on the same items.

    Each log gives a model for each of the named columns that it has.

    Parameters
    ----------
    tables
        One log with a column for each model, or several logs: CSV, TSV, Parquet, JSON Lines or xlsx.
    correct
        The columns that say whether a model was right: names, or dotted paths into nested JSON.
    ids
        The column that names each item, on which logs are joined. By default doc_id, task_id or the
        like; none says that no column does.
    target
        The column of true labels, for --predicted.
    predicted
        The columns of the models' predictions.
    by
        Also compare on each value of this column, all at once.
    """
    result = compare_logs(
        (
            read_table(path, header=not no_header, encoding=encoding, separator=sep, sheet=sheet)
            for path in tables
        ),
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
    if as_json:
        print_json(result.as_dict())
    else:
        print_text(comparison_text(result))
