"""What a learner answers on many samples: for each, a law over labellings."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shatterproof.bounds.aliases import Floats
from shatterproof.information.distribution import Integers


def entropy(chances: NDArray[Any]) -> Any:
    """Return the entropy in nats of each law along the last axis.

    >>> round(float(entropy(np.array([0.5, 0.5, 0]))), 6)
    0.693147
    """
    return 0.0 - (chances * np.log(np.where(chances > 0, chances, 1))).sum(axis=-1)


def number_rows(rows: NDArray[Any]) -> tuple[Integers, Integers]:
    """Number the distinct rows of a matrix. Return where each first occurs, and every row's number."""
    whole = np.ascontiguousarray(rows).view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    return np.unique(whole, return_index=True, return_inverse=True)[1:]


@dataclass(frozen=True, slots=True)
class Laws:
    """On sample s the learner answers ``labellings[outputs[s, j]]`` with chance ``chances[s, j]``.

    The labellings are distinct, and a row names none twice with a chance above zero. A deterministic
    learner has one column.
    """

    labellings: Integers
    outputs: Integers
    chances: Floats

    @classmethod
    def certain(cls, labellings: Integers, outputs: Integers | None = None) -> Laws:
        """Return the laws of a deterministic learner. Without `outputs`, sample s gets row s."""
        if outputs is None:
            firsts, outputs = number_rows(labellings)
            labellings = labellings[firsts]
        return cls(labellings, outputs[:, None], np.ones((len(outputs), 1)))

    @classmethod
    def joined(cls, parts: Sequence[Laws]) -> Laws:
        """Return the laws of several batches of samples, over just the labellings that they name."""
        parts = [part._trimmed() for part in parts]
        if len(parts) == 1:
            return parts[0]
        stacked = np.concatenate([part.labellings for part in parts])
        firsts, numbers = number_rows(stacked)
        shape = sum(map(len, parts)), max(part.outputs.shape[1] for part in parts)
        outputs, chances = np.zeros(shape, np.intp), np.zeros(shape)
        row = offset = 0
        for part in parts:
            block = np.s_[row : row + len(part), : part.outputs.shape[1]]
            outputs[block], chances[block] = numbers[offset + part.outputs], part.chances
            row, offset = row + len(part), offset + len(part.labellings)
        return cls(stacked[firsts], outputs, chances)

    def _trimmed(self) -> Laws:
        named = np.bincount(self.outputs.ravel(), minlength=len(self.labellings)) > 0
        return Laws(self.labellings[named], (np.cumsum(named) - 1)[self.outputs], self.chances)

    def __len__(self) -> int:
        return len(self.outputs)

    def __getitem__(self, samples: Integers) -> Laws:
        return Laws(self.labellings, self.outputs[samples], self.chances[samples])

    @property
    def deterministic(self) -> bool:
        """Whether every sample has one answer."""
        return bool(self.outputs.shape[1] == 1)

    def same_as(self, other: Laws) -> bool:
        """Whether two sets of laws over the same labellings agree, but for rounding."""
        same_output = (self.outputs == other.outputs) | (self.chances == 0)
        return bool((same_output & (np.abs(self.chances - other.chances) < 1e-13)).all())

    def dense(self) -> Floats:
        """Return a matrix with a row for each sample and a column for each labelling."""
        width = len(self.labellings)
        cells = np.arange(len(self))[:, None] * width + self.outputs
        sums = np.bincount(cells.ravel(), self.chances.ravel(), len(self) * width)
        return np.asarray(sums, float).reshape(-1, width)

    def mixture(self, weights: Floats) -> Floats:
        """Return the law of the answer when the sample is drawn with these weights."""
        masses = weights[:, None] * self.chances
        law = np.bincount(self.outputs.ravel(), masses.ravel(), len(self.labellings))
        return np.asarray(law / law.sum())

    def coarsened(self, cells: Integers) -> Laws:
        """Return the laws of the cell that the answer falls in. A cell's first labelling stands for it."""
        firsts, cells = np.unique(cells, return_index=True, return_inverse=True)[1:]
        coarse = Laws(self.labellings[firsts], cells[self.outputs], self.chances)
        if self.deterministic or len(firsts) == len(cells):
            return coarse
        chances = coarse.dense()
        return Laws(coarse.labellings, np.broadcast_to(np.arange(len(firsts)), chances.shape), chances)

    def surprises(self, weights: Floats) -> Floats:
        """Return the divergence of each sample's law from the mixture. Its mean is the mutual information."""
        mixture = self.mixture(weights)
        logs = np.log(np.where(mixture > 0, mixture, 1))[self.outputs]
        return np.asarray(-(self.chances * logs).sum(axis=1) - entropy(self.chances))
