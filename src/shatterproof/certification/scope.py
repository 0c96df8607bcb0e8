"""A coarse picture of a sample's prompts, to tell when a new prompt is plainly not one of their kind."""

from dataclasses import dataclass
from itertools import takewhile
from typing import Self

import numpy as np

from shatterproof.traces import Indices, Texts, blocks

_FRAME = 24  # characters
_IN_WORD = np.array([chr(code).isalnum() for code in range(128)] + [True])


@dataclass(frozen=True, slots=True)
class Scope:
    """The limits of some prompts. A prompt within them may still be unlike them in other ways."""

    shortest: int
    longest: int
    longest_word: int  # the longest run of letters and digits, such as an operand
    characters: str
    opening: str  # how every prompt starts, up to a limit
    ending: str  # and how every prompt ends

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
        shortest, characters = int(lengths.min()), "".join(map(chr, sorted(codes)))
        opening = _shared(prompts, prompts.offsets[:-1], range(min(shortest, _FRAME)))
        ending = _shared(prompts, prompts.offsets[1:], range(-1, -1 - min(shortest, _FRAME), -1))[::-1]
        return cls(shortest, int(lengths.max()), longest_word, characters, opening, ending)

    def excludes(self, other: Scope) -> list[str]:
        """Say in what ways the prompts of `other` go beyond these limits."""
        ways = []
        if other.longest_word > self.longest_word:
            ways.append(
                f"a number or word of {other.longest_word} characters, not {self.longest_word} at most"
            )
        if other.longest > self.longest or other.shortest < self.shortest:
            length = other.longest if other.longest > self.longest else other.shortest
            ways.append(f"a length of {length}, not {self.shortest} to {self.longest}")
        if unseen := sorted(set(other.characters) - set(self.characters)):
            ways.append(f"the unseen characters {''.join(unseen[:20])!r}")
        if not other.opening.startswith(self.opening):
            ways.append(f"another start than {self.opening!r}")
        if not other.ending.endswith(self.ending):
            ways.append(f"another end than {self.ending!r}")
        return ways


def _shared(prompts: Texts, anchors: Indices, steps: range) -> str:
    """Read on from each prompt's anchor for as long as all the prompts agree."""
    columns = (prompts.tokens[anchors + step] for step in steps)
    return "".join(chr(column[0]) for column in takewhile(lambda column: np.ptp(column) == 0, columns))
