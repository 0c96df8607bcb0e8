"""A coarse picture of a sample's prompts, to tell when a new prompt is plainly not one of their kind."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from shatterproof.traces import Texts, blocks

_IN_WORD = np.array([chr(code).isalnum() for code in range(128)] + [True])


@dataclass(frozen=True, slots=True)
class Scope:
    """The limits of some prompts. A prompt within them may still be unlike them in other ways."""

    shortest: int
    longest: int
    longest_word: int  # the longest run of letters and digits, such as an operand
    characters: str

    @classmethod
    def of(cls, prompts: Texts) -> Self:
        """Measure at least one prompt."""
        longest_word, codes = 0, set[int]()
        for first, last in blocks(prompts.offsets):
            offsets = prompts.offsets[first : last + 1]
            tokens = prompts.tokens[offsets[0] : offsets[-1]]
            in_word = np.insert(_IN_WORD[np.minimum(tokens, 128)], offsets - offsets[0], False)
            longest_word = max(longest_word, int(np.diff(np.flatnonzero(~in_word)).max()) - 1)
            codes.update(np.flatnonzero(np.bincount(tokens)).tolist())
        lengths = prompts.lengths
        return cls(int(lengths.min()), int(lengths.max()), longest_word, "".join(map(chr, sorted(codes))))

    def excludes(self, other: "Scope") -> list[str]:
        """Say in what ways the prompts of `other` go beyond these limits."""
        ways = []
        if other.longest_word > self.longest_word:
            ways.append(f"a number or word of {other.longest_word} characters (at most {self.longest_word})")
        if other.longest > self.longest or other.shortest < self.shortest:
            length = other.longest if other.longest > self.longest else other.shortest
            ways.append(f"a length of {length} ({self.shortest} to {self.longest})")
        if unseen := sorted(set(other.characters) - set(self.characters)):
            ways.append(f"the characters {''.join(unseen[:20])!r} (never)")
        return ways
