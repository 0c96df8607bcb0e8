"""What `learn` and `test` say about traces, as text for a person."""

from collections.abc import Sequence
from textwrap import indent

from shatterproof.certification.certified import Certified
from shatterproof.certification.mistakes import Conflict, Mistake, lines_of
from shatterproof.certification.scope import Scope
from shatterproof.certification.trace_examples import TraceExamples
from shatterproof.io.files import PathLike
from shatterproof.report.certificates import certified_text
from shatterproof.report.terminal import paragraph, quoted, table
from shatterproof.traces import Traces
lazy from shatterproof.report.html import MAX_WRONG_ROWS, write_report

_LISTED_PLACES = 20
_FAILED_RULE_LINES = 12  # shown of a rule that did not learn


def sample_text(traces: Traces, origin: str) -> str:
    """Say where the traces came from, and show how the first was split."""
    prompt, chain = (quoted(texts[0], 90) for texts in (traces.prompts, traces.chains))
    return f"{paragraph(_heading(traces, origin))}\n  prompt  {prompt}\n  chain   {chain}"


def learned_text(result: Certified) -> str:
    """Return the rule, whether it is of use, and its certificate."""
    lines = result.model.describe().splitlines()
    if not result.learned and len(lines) > _FAILED_RULE_LINES:
        lines[_FAILED_RULE_LINES:] = [f"... and {len(lines) - _FAILED_RULE_LINES:,} more lines"]
    parts = ["Rule:\n" + indent("\n".join(lines), "  ")]
    if not result.learned:
        parts.append(
            paragraph(
                f"The learner did not learn this task: {str(result.why_not_learned).rstrip('.')}. The bound "
                "below is true all the same. To certify a model of your own on such data, run "
                "`shatterproof certify LOG --correct COLUMN` on its results."
            )
        )
    return "\n\n".join([*parts, certified_text(result, "prompts"), *other_counts_text(result.other_counts)])


def other_counts_text(counts: dict[str, int]) -> list[str]:
    """Give the error that the certificate does not score, as a count, if there is one."""
    if "whole_chain_errors" not in counts:
        return []
    return [f"Not certified: the model is wrong somewhere in {counts['whole_chain_errors']:,} tested chains."]


def mistakes_text(mistakes: Sequence[Mistake], wrong: int, total: int) -> str:
    """List where the model and the traces part ways. `mistakes` are the first of `wrong` in all."""
    if not wrong:
        return f"Wrong lines: none of {total:,}."
    more = f"; the first {len(mistakes)} are below (--show lists more)" if len(mistakes) < wrong else ""
    rows = ([m.line, repr(m.after), _token(m.found), _token(m.expected)] for m in mistakes)
    listed = "\n" + table(["line", "after", "the trace has", "the rule expects"], rows) if mistakes else ""
    return f"Wrong lines: {wrong:,} of {total:,}{more}.{listed}"


def conflict_text(conflict: Conflict) -> str:
    """Give the proof that no linear rule fits, and the token to look at first."""
    places = ", ".join(map(str, conflict.refutation[:_LISTED_PLACES]))
    if (unlisted := len(conflict.refutation) - _LISTED_PLACES) > 0:
        places += f" and {unlisted} more, which --json lists"
    remarks = [f"No linear rule gives all these tokens, as (line, position in the chain from 0): {places}."]
    if conflict.culprit is None:
        remarks.append("No few traces are to blame: the rule is not linear, or needs a longer window.")
    else:
        remarks.append("The likely culprit is line {}, position {}.".format(*conflict.culprit))
    if conflict.culprit_alone:
        remarks.append("A rule fits all the other lines.")
    return paragraph(" ".join(remarks))


def chains_text(chains: Sequence[str]) -> str:
    """Return a chain a line, or with blank lines between them if any has several lines."""
    return ("\n\n" if any("\n" in chain for chain in chains) else "\n").join(chains)


def uncovered_text(trained: Scope, given: Scope) -> str | None:
    """Warn that the certificate does not cover these prompts, if they are plainly of another kind."""
    if not (ways := trained.excludes(given)):
        return None
    return paragraph(
        "The certificate does not cover these prompts: it covers only prompts like those that the model was "
        f"trained on. These have {'; '.join(ways)}."
    )


def write_trace_report(
    path: PathLike, result: Certified, traces: Traces, origin: str, command: Sequence[str]
) -> None:
    """Write the HTML report of a rule that was learned from `traces`."""
    listed = result.wrong[:MAX_WRONG_ROWS]
    part, generated = traces.take(listed), TraceExamples(traces).generated(result.model, listed)
    write_report(
        path,
        result,
        title="A next-token rule and its certificate",
        command=command,
        wrong=zip(lines_of(traces, listed), part.prompts, part.chains, generated, strict=True),
        notes=[_heading(traces, origin), *other_counts_text(result.other_counts)],
    )


def _heading(traces: Traces, origin: str) -> str:
    return f"{len(traces):,} traces {origin}" + (f". Layout: {traces.layout}." if traces.layout else ".")


def _token(token: str) -> str:
    return quoted(token, 30) if token else "the end"
