"""The paper's classes of generators, cut to finite size. Each comes with complete prompts."""

from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np

from shatterproof.bounds.checks import check_count
from shatterproof.classes.automata import MAX_TEXT, AutomatonClass, from_supports, from_windows
from shatterproof.classes.generators import BITS, check_table
from shatterproof.classes.standard import linear
from shatterproof.errors import InputError


def chain_class(height: int) -> AutomatonClass:
    """Return a generator for each string of `height` bits: it continues that string, and elsewhere says 0.

    VC is 1, and D(T) is ``max(0, min(T, height - T + 1))``.

    >>> from shatterproof.classes.generators import trace
    >>> trace(chain_class(4)[0b0110], "0", steps=3)
    '110'
    """
    height = check_count("height", height, least=1)
    check_table(_two_to_the(height), _two_to_the(height))
    return set_class(range(1, height + 1), shift=0)


def set_class(numbers: Iterable[int], shift: int | None = None) -> AutomatonClass:
    """Return F(N) of Lemma 6.3: the chain class's generators whose ones lie at ``shift + n``, for n in N.

    VC is 1. For T up to ``shift + 1``, D(T) is the most points of N among T consecutive integers. By default
    that reaches the largest of them.
    """
    points = sorted({check_count("a member of N", n, least=1, most=MAX_TEXT) for n in numbers})
    if not points:
        raise InputError("the set N needs at least one number.")
    shift = points[-1] - 1 if shift is None else check_count("shift", shift, most=MAX_TEXT)
    check_table(_two_to_the(len(points)), _two_to_the(len(points)))

    def support(bits: tuple[str, ...]) -> Iterator[str]:
        text = ""
        for point, bit in zip(points, bits, strict=True):
            text = text.ljust(shift + point - 1, "0")
            if bit == "1":
                yield text
            text += bit

    return from_supports(map(support, product(BITS, repeat=len(points))))


def tree_class(depth: int) -> AutomatonClass:
    """Return the class of Proposition 6.10, with VC and tree dimension 1 but Littlestone dimension `depth`.

    A generator is a branch of a binary tree whose nodes are numbered breadth first from 1. It outputs 1
    on i zeros if it turns right at node i.
    """
    depth = check_count("depth", depth, least=1)
    check_table(_two_to_the(depth), _two_to_the(depth))
    leaves = range(1 << depth, 2 << depth)
    return from_supports(
        ["0" * (leaf >> (up + 1)) for up in range(depth) if leaf >> up & 1] for leaf in leaves
    )


def parity_class(bits: int) -> AutomatonClass:
    """Return the class of Theorem 8.1, whose D(T) is `bits` for odd T and 0 for even T.

    After k zeros and a one, a generator writes 1010... if its k-th bit is set, and 0000... if not.
    """
    bits = check_count("bits", bits, least=1)
    check_table(_two_to_the(bits), 2 * bits + 4)
    # State k <= bits has read k zeros, and state bits + k those and a one. Three more states follow.
    owes_zero, owes_one, dead = range(2 * bits + 1, 2 * bits + 4)
    prompts = ["0" * k for k in range(bits + 1)] + ["0" * k + "1" for k in range(1, bits + 1)]
    moves = np.full((dead + 1, 2), dead)
    moves[:bits, 0] = np.arange(1, bits + 1)
    moves[1 : bits + 1, 1] = np.arange(bits + 1, owes_zero)
    moves[bits + 1 : owes_zero, 1] = moves[owes_one, 1] = owes_zero
    moves[owes_zero, 0] = owes_one
    outputs = np.zeros((1 << bits, dead + 1), np.uint8)
    for k in range(1, bits + 1):
        outputs[:, bits + k] = np.arange(1 << bits) >> (bits - k) & 1
    outputs[:, owes_one] = 1
    return AutomatonClass(outputs, moves, [*prompts, "011", "0110", "1"], horizon=1)


def linear_generators(window: int) -> AutomatonClass:
    """Return every linear autoregressor on the last `window` bits: the Boolean threshold functions."""
    return from_windows(linear(window).matrix.astype(np.uint8), window)


def _two_to_the(power: int) -> int:
    """Stop at a size that is past every limit, so that a huge argument is refused at once."""
    return 1 << min(power, 64)
