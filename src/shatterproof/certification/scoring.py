"""What makes a generated chain right: all of it, its final answer, or the verdict of the user's function."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import signature

from shatterproof.errors import InputError
from shatterproof.traces import Traces

type Score = Callable[[str, str, str], object]  # (prompt, generated, reference) -> True if right


def final_answer(text: str, marker: str) -> str | None:
    """Return what follows the last `marker`, trimmed of spaces, or None if there is no marker.

    >>> final_answer("A: 3, so A:  18 ", "A:"), final_answer("18", "A:")
    ('18', None)
    """
    if not marker:
        raise InputError("--answer-after is empty: give the text that comes before the final answer.")
    _, found, answer = text.rpartition(marker)
    return answer.strip() if found else None


@dataclass(frozen=True, slots=True)
class Scoring:
    """A rule for marking generated chains. With no argument, the whole chain must match."""

    answer_after: str | None = None
    score: Score | None = None

    def __post_init__(self) -> None:
        if self.score is None:
            return
        if self.answer_after is not None:
            raise InputError("give answer_after or score, not both.")
        try:
            signature(self.score).bind("", "", "")
        except TypeError:
            raise InputError("score must be a function of (prompt, generated, reference).") from None

    @property
    def whole_chains(self) -> bool:
        """Whether a chain is right only if all of it matches."""
        return self.answer_after is None and self.score is None

    def check_references(self, traces: Traces) -> None:
        """Refuse references that have no final answer to compare with."""
        if self.answer_after is None:
            return
        for index, chain in enumerate(traces.chains):
            if not final_answer(chain, self.answer_after):
                line = None if traces.lines is None else int(traces.lines[index])
                which = "the chain" if line else f"chains[{index}]"
                cause = f"{which} has no answer after {self.answer_after!r}: it ends {chain[-40:]!r}."
                raise InputError(cause, line=line)

    def is_right(self, prompt: str, generated: object, reference: str) -> bool:
        """Mark one chain. Anything but a string is a missing chain, which is wrong."""
        if not isinstance(generated, str):
            return False
        if self.answer_after is not None:
            answer = final_answer(generated, self.answer_after)
            return answer is not None and answer == final_answer(reference, self.answer_after)
        if self.score is None:
            return generated == reference
        verdict = self.score(prompt, generated, reference)
        if verdict not in (True, False):
            raise InputError(f"score returned {verdict!r:.40} for {prompt!r:.60}; it must be True or False.")
        return bool(verdict)

    def wrong_means(self, told_length: bool = False) -> str:
        """Complete the sentence "a trace is wrong ..."."""
        generation = "generation from its prompt" + (", told the chain's length," if told_length else "")
        if self.answer_after is not None:
            return f"unless {generation} gives the same final answer after the last {self.answer_after!r}"
        if self.score is not None:
            name = getattr(self.score, "__name__", type(self.score).__name__)
            return f"unless {generation} gives a chain that the function {name} accepts"
        return f"unless {generation} reproduces the whole chain" + ("" if told_length else " and then stops")
