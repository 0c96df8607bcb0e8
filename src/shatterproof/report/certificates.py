"""A certificate and its replay, as text for a person."""

from math import ceil, log

from shatterproof.certification.certified import Certified
from shatterproof.certification.evaluation import Evaluation
from shatterproof.certification.verify import Verification
from shatterproof.report.terminal import paragraph, table
from shatterproof.results import Candidate, Certificate, round_up

_USEFUL_ERROR = 0.05


def certified_text(result: Certified, inputs: str = "inputs") -> str:
    """Return the claim, the rungs behind it and the seed. `inputs` names the inputs, such as "prompts"."""
    certificate = result.certificate
    parts = [certificate_text(certificate), rungs_table(certificate)]
    remarks = [f"Seed {result.seed} (--seed replays this run)."]
    remarks.append(f"{result.repeated_inputs:,} of the tested {inputs} were also trained on.")
    if advice := too_few_text(certificate, result.examples):
        remarks.append(advice)
    return "\n\n".join([*parts, paragraph(" ".join(remarks))])


def evaluation_text(result: Evaluation, unit: str) -> str:
    """Return a fixed model's certificate on new data. `unit` is what one example is called."""
    remarks = [f"{result.overlap:,} of these {unit}s were also in the data that the model came from."]
    if advice := too_few_text(result.certificate, result.examples):
        remarks.append(advice)
    parts = [certificate_text(result.certificate), rungs_table(result.certificate)]
    return "\n\n".join([*parts, paragraph(" ".join(remarks))])


def certificate_text(certificate: Certificate) -> str:
    """Return the claim, as one sentence with its assumptions."""
    return paragraph(f"Certificate: {certificate}")


def rungs_table(certificate: Certificate) -> str:
    """Return a row for each completed rung, the winner marked."""
    winner = certificate.winner
    rows = (
        [*rung_cells(candidate), "<- certified" if candidate is winner else ""]
        for candidate in certificate.candidates
    )
    return table([*RUNG_HEADERS, ""], rows)


RUNG_HEADERS = ("rung", "share of delta", "fitted on", "tested on", "wrong", "error at most")


def rung_cells(candidate: Candidate) -> list[str]:
    """Return one rung's cells, in the order of `RUNG_HEADERS`."""
    name = candidate.method.replace("_", " ")
    counts = (f"{count:,}" for count in (candidate.trained_on, candidate.tested_on, candidate.errors))
    return [name, f"{candidate.delta:.4g}", *counts, round_up(candidate.error_at_most)]


def too_few_text(certificate: Certificate, examples: int) -> str | None:
    """Say how many examples a useful bound would take, if the sample is too small for one."""
    share = max(candidate.delta for candidate in certificate.candidates)
    needed = ceil(log(share) / log(1 - _USEFUL_ERROR))
    fitted = certificate.winner.trained_on != 0
    if examples >= (2 if fitted else 1) * needed or certificate.error_at_most <= _USEFUL_ERROR:
        return None
    return (
        f"The sample is small: even with no mistake, a bound of {_USEFUL_ERROR} takes {needed:,} "
        f"{certificate.unit}s to test on{', besides any to learn from' if fitted else ''}."
    )


def verification_text(verification: Verification) -> str:
    """Return the verdict of a replay, with what differs or what could not be checked."""
    if verification.certificate is None:
        return "\n".join(["Not valid:", *(f"  - {difference}" for difference in verification.differences)])
    if verification.unchecked:
        verdict = (
            f"Valid in part: the data, the order and the bound agree. Not checked: {verification.unchecked}."
        )
    else:
        verdict = "Valid: the data, the order, the shares of delta, the model and the bound all replay."
    limit = "A replay cannot show that the seed or the sample was fairly drawn."
    return "\n\n".join([paragraph(f"{verdict} {limit}"), certificate_text(verification.certificate)])
