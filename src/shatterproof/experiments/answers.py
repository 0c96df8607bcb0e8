"""Which part of a chain is its final answer."""

from dataclasses import dataclass
from typing import Self

from shatterproof.certification.scoring import Scoring
from shatterproof.errors import InputError, unknown_name
from shatterproof.traces import Texts

PARTS = {"line": "last line", "word": "last word", "token": "last character", "chain": "whole text"}


@dataclass(frozen=True, slots=True)
class AnswerRule:
    """The answer is one of `PARTS`, or what follows the last `after`."""

    part: str | None = None
    after: str | None = None

    @classmethod
    def for_chains(cls, chains: Texts, part: str | None = None, after: str | None = None) -> Self:
        """Return the rule that was asked for or, if none was, the one that the first chains suggest.

        >>> AnswerRule.for_chains(Texts.of(["2+3=5\\n5*2=10\\n10\\n"])).answer("1+1=2\\n2\\n")
        '2'
        """
        if part is not None and after is not None:
            raise InputError("give answer or answer_after, not both.")
        if part is not None and part not in PARTS:
            raise unknown_name("answer", part, PARTS)
        some = [chain.strip() for chain in chains[:1000]]
        if after is not None and not (after and any(after in chain for chain in some)):
            raise InputError(f"answer_after={after!r} does not occur in the chains.")
        if part is not None or after is not None:
            return cls(part, after)
        if all("####" in chain for chain in some):  # the mark of GSM8K and of the files that follow it
            return cls(after="####")
        if any("\n" in chain for chain in some):
            return cls("line")
        if any(" " in chain for chain in some):
            return cls("word")
        return cls("token" if set("".join(some)) <= {"0", "1"} else "chain")

    def answer(self, chain: str) -> str:
        """Return a chain's answer. White space round it does not count."""
        text = chain.strip()
        if self.part == "token":
            return text[-1:]
        if self.part == "chain" or not text:
            return text
        mark = self.after or ("\n" if self.part == "line" else None)
        return text.rsplit(mark, 1)[-1].strip()

    def agrees(self, generated: object, reference: str) -> bool:
        """Whether a generated chain gives the reference's answer. After a mark, it is as for certificates."""
        if self.after is not None:
            return Scoring(self.after).is_right("", generated, reference)
        return isinstance(generated, str) and self.answer(generated) == self.answer(reference)

    def __str__(self) -> str:
        return f"its {PARTS[self.part]}" if self.part else f"what follows its last {self.after!r}"
