"""``shatterproof generate``."""

from typing import Annotated

from cyclopts import Parameter, validators

from shatterproof.cli.common import AsJson, Encoding, File, print_json, print_text, warn
from shatterproof.cli.trace_options import PromptField, Sep, Skip
from shatterproof.errors import InputError, about_file
lazy from shatterproof.certification.scope import Scope
lazy from shatterproof.io.files import display_name
lazy from shatterproof.io.models import load
lazy from shatterproof.io.prompts import framed, read_prompts
lazy from shatterproof.io.trace_source import TraceSource, scope_of
lazy from shatterproof.io.traces import Reading
lazy from shatterproof.report.traces import chains_text, uncovered_text
lazy from shatterproof.traces import Texts


def generate(
    model: File,
    /,
    *prompt: str,
    prompts: File | None = None,
    steps: Annotated[int | None, Parameter(validator=validators.Number(gte=0))] = None,
    sep: Sep = None,
    prompt_field: PromptField = None,
    encoding: Encoding = "utf-8",
    skip: Skip = 0,
    as_json: AsJson = False,
) -> None:
    """Continue prompts with a saved model, and print the chains.

    Parameters
    ----------
    model
        A file written by `learn --out`.
    prompt
        Prompts as the training file has them, separator included. Put -- before one that starts with -.
    prompts
        A file with one prompt a line, or in any layout of traces; - is standard input.
    steps
        Stop after this many tokens. A linear model has no end mark, so it generates exactly this many.
    """
    if not prompt and prompts is None:
        raise InputError("give a prompt to continue, or a file of them with --prompts.")
    saved = load(model)
    with about_file(display_name(model)):
        scope, before = scope_of(saved), TraceSource.saved_in(saved).reading
    texts = [framed(text, scope) for text in prompt]
    if prompts is not None:
        reading = Reading(sep=sep, prompt_field=prompt_field, encoding=encoding, skip=skip)
        texts += read_prompts(prompts, reading, scope, before)
    if steps is None and saved.model.told_length and (steps := saved.summary.get("chain_length")) is None:
        raise InputError("this model has no end mark, so --steps must say how many tokens to generate.")
    chains = list(saved.model.predict(texts, steps))

    if uncovered := uncovered_text(scope, Scope.of(Texts.of(texts))):
        warn(uncovered)
    if not saved.learned:
        warn("This model did not learn its task, so expect wrong chains.")
    if as_json:
        print_json({"chains": chains, "outside_certificate": uncovered is not None})
    else:
        print_text(chains_text(chains))
