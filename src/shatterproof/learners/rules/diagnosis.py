"""Which step of the chains a rule fails at."""

import re
from collections import Counter

import numpy as np

from shatterproof.learners.rules.program import Program
from shatterproof.traces import Indices, Traces

_SLIPS = 0.05  # the share of traces that may be wrong in a rule that counts as learned
_EXAMINED, _SHOWN = 500, 40
_PIECE_SO_FAR, _PIECE = re.compile(r"[^\W_]*\Z"), re.compile(r"[^\W_]{1,24}|.|", re.DOTALL)
_LEAD_IN = re.compile(r"(?:[^\W\d]+\W*|\W+)\Z")


def diagnose(program: Program, traces: Traces, mistakes: Indices) -> str | None:
    """Name the step at which most traces first go wrong, unless all but a few are right."""
    wrong = np.flatnonzero(mistakes >= 0)
    if len(wrong) <= _SLIPS * len(traces) + (len(traces) >= 20):
        return None
    steps = {i: _step(traces.chains[i], int(mistakes[i])) for i in wrong[:_EXAMINED].tolist()}
    name, count = Counter(name for name, _ in steps.values()).most_common(1)[0]
    example, first = next((i, first) for i, (step, first) in steps.items() if step == name)
    prompt, chain, at = traces.prompts[example], traces.chains[example], int(mistakes[example])
    written = program.generate(traces.prompts[[example]], np.array([at + _SHOWN]))[0]
    before = prompt + chain[:first]
    return (
        f"the rule is wrong on {len(wrong):,} of {len(traces):,} training traces, and "
        f"{count / len(steps):.0%} of those first go wrong at {name}. For example, after "
        f"{'...' * (len(before) > _SHOWN)}{before[-_SHOWN:]!r} the trace has {_piece(chain, first, at)} "
        f"where the rule writes {_piece(written, first, at)}. If earlier text decides that step, write out "
        "the steps that lead to it"
    )


def _step(chain: str, position: int) -> tuple[str, int]:
    """Name the step that holds a position, by the word and signs before it, and return where it begins."""
    first = position - len(_PIECE_SO_FAR.findall(chain, max(0, position - 24), position)[0])
    if not first:
        return "the start of the chain", 0
    lead_in = _LEAD_IN.search(chain, max(0, first - 24), first)
    return (f"the step after {lead_in[0]!r}" if lead_in else "the middle of a long number or word"), first


def _piece(chain: str, first: int, at: int) -> str:
    text = chain[first : max(at + 1, first + len(_PIECE.findall(chain, first, at + _SHOWN)[0]))]
    return repr(text) if text else "nothing more"
