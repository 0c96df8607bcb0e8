"""The bits that say which of a kernel's traces make up each voter's block."""

from collections.abc import Sequence

import numpy as np

from shatterproof.errors import InputError
from shatterproof.traces import Indices


def encode_blocks(blocks: Sequence[Indices], kernel_size: int) -> str:
    """Write blocks of positions in the kernel, in the shorter of two ways.

    After a 0, each block is a mask over the kernel. After a 1, it is its positions counted from 1, then a 0.

    >>> encode_blocks([np.array([0]), np.array([1, 2])], kernel_size=3)
    '0100011'
    """
    width = kernel_size.bit_length()
    masks = "".join("01"[bit] for block in blocks for bit in np.bincount(block, minlength=kernel_size))
    lists = "".join(f"{place:0{width}b}" for block in blocks for place in (*(block + 1), 0))
    return min("0" + masks, "1" + lists, key=len)


def decode_blocks(bits: str, kernel_size: int) -> list[Indices]:
    """Read what `encode_blocks` wrote. An empty kernel has no blocks and no bits."""
    if not (bits or kernel_size):
        return []
    damaged = InputError(f"the side information does not describe blocks of a kernel of {kernel_size:,}.")
    width = kernel_size if bits.startswith("0") else kernel_size.bit_length()
    if len(bits) < 2 or bits.strip("01") or not width or (len(bits) - 1) % width:
        raise damaged
    words = [bits[start : start + width] for start in range(1, len(bits), width)]
    if bits.startswith("0"):
        return [np.flatnonzero([bit == "1" for bit in word]) for word in words]
    places = np.array([int(word, 2) for word in words])
    if places[-1] or places.max() > kernel_size:
        raise damaged
    return [block[:-1] - 1 for block in np.split(places, np.flatnonzero(places == 0)[:-1] + 1)]
