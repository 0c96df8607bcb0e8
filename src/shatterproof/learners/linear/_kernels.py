"""Compiled loops over packed traces.

A packed trace is `lead` words that end with its prompt, then its chain from the start of a word. The
oldest bit of a word is its lowest. A token's window is then the bits just before it, wherever it is.
"""

from typing import Any

import numpy as np

from shatterproof.compression.margin._kernels import helper, kernel
from shatterproof.learners.linear._vectors import BLOCK, lowest_bit, read_bits, sure_bits

LIMB_BITS = 48  # a sum of a window of limbs, and a carry, fit in an int64
_FULL = (1 << BLOCK) - 1
_ZERO = ord("0")
_SPREAD = np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little").view(np.uint64)  # a byte a bit


@kernel
def chain_word(trace: int, offset: int, lead: int) -> int:
    """Where a chain starts, given the tokens in the chains before it. No table of starts is needed."""
    return trace * (lead + 1) + (offset >> 4) + lead


@helper
def _is_punctuation(token: int) -> bool:
    return token < 128 and not (48 <= token <= 57 or 97 <= token | 32 <= 122)


@helper
def _read_edge(tokens: Any, start: int, zero: int) -> tuple[int, int]:
    """Do as `read_bits` does, where the 16 tokens reach past an end of the array."""
    ones = others = 0
    for i in range(max(start, 0), min(start + BLOCK, len(tokens))):
        ones |= (tokens[i] == zero + 1) << (i - start)
        others |= (not zero <= tokens[i] <= zero + 1) << (i - start)
    return ones, others


@kernel
def pack_prompts(prompts: Any, chains: Any, lead: int, words: Any, flaws: Any) -> bool:
    """Pack the ends of the prompts. Set `flaws` to 1 where one is not all bits, and return if any is not."""
    tokens, offsets, stride, zero = prompts
    flawed = False
    for trace in range(len(flaws)):
        start, stop = (
            (trace * stride, (trace + 1) * stride) if stride else (offsets[trace], offsets[trace + 1])
        )
        end = chain_word(trace, trace * chains.stride if chains.stride else chains.offsets[trace], lead)
        while zero == _ZERO and stop > start and _is_punctuation(tokens[stop - 1]):
            stop -= 1  # the separator that ends a prompt in a text file
        others, word = 0, end - 1
        while stop > start:
            stop -= BLOCK
            ones, wrong = read_bits(tokens, stop, zero) if stop >= 0 else _read_edge(tokens, stop, zero)
            inside = _FULL << max(0, start - stop)
            others |= wrong & inside
            if word >= end - lead:
                words[np.uint64(word)] = ones & inside
            word -= 1
        if others:
            flaws[trace], flawed = 1, True
    return flawed


@kernel
def pack_chains(chains: Any, lead: int, words: Any, flaws: Any) -> bool:
    """Pack the chains. Set `flaws` to 1 more than the position of the first token that is not a bit."""
    tokens, offsets, stride, zero = chains
    flawed, last = False, len(tokens) - BLOCK
    for trace in range(len(flaws)):
        start, stop = (
            (trace * stride, (trace + 1) * stride) if stride else (offsets[trace], offsets[trace + 1])
        )
        word, at = chain_word(trace, start, lead), start
        while at < stop:
            ones, others = read_bits(tokens, at, zero) if at <= last else _read_edge(tokens, at, zero)
            if others and at + lowest_bit(others) < stop and not flaws[trace]:
                flaws[trace], flawed = at - start + lowest_bit(others) + 1, True
            words[np.uint64(word)] = ones
            word, at = word + 1, at + BLOCK
    return flawed


@kernel
def fill_tables(scaled: Any, limbs: Any, coarse: Any, fine: Any) -> None:
    """Tabulate, for each byte of a window, what each of its 256 values adds to the score.

    `scaled` has a block of zeros at each end. In `coarse` a bit counts as a half or minus a half, which
    keeps scores small, and there is a lane for each of the 16 tokens that the bytes lead up to.
    """
    sums = np.empty(256 * BLOCK)
    for k in range(len(coarse)):
        sums[:BLOCK] = 0.0
        for bit in range(8):
            known = BLOCK << bit
            without, with_bit = sums[:known], sums[known : 2 * known]
            for lane in range(BLOCK):
                half = scaled[BLOCK + 8 * k + bit - lane] / 2
                for j in range(lane, known, BLOCK):
                    without[j], with_bit[j] = without[j] - half, without[j] + half
        entries = coarse[k].reshape(-1)
        for j in range(len(entries)):
            entries[j] = np.int32(sums[j] + 32768.5) - 32768
    for limb in range(len(fine)):
        for k in range(fine.shape[1]):
            fine[limb, k, 0] = 0
            for byte in range(1, 256):
                fine[limb, k, byte] = fine[limb, k, byte & (byte - 1)] + limbs[limb, 8 * k + lowest_bit(byte)]


@helper
def _byte_at(packed: Any, bit: int) -> Any:
    byte = np.uint64(bit >> 3)
    return np.uint8((packed[byte] | packed[byte + np.uint64(1)] << 8) >> (bit & 7))


@helper
def _fires(packed: Any, bit: int, fine: Any, biases: Any, label: Any) -> bool:
    """Whether the exact score before `bit` is at least zero. Lower limbs are read only while they matter."""
    span, total = fine.shape[1], 0
    for limb in range(len(fine)):
        total = (total << LIMB_BITS) + biases[limb, label]
        for k in range(span):
            total += fine[limb, k, _byte_at(packed, bit - 8 * (span - k))]
        if not -8 * span - 1 <= total < 0:
            break
    return total >= 0


@helper
def _is_new(packed: Any, bit: int, window: int, seen: Any) -> bool:
    """Whether the hash of the token at `bit` with its window was not in `seen`, where it now is."""
    key = np.uint64(1)
    for first in range(bit - window, bit + 1, 8):
        byte = _byte_at(packed, first) & (1 << min(8, bit + 1 - first)) - 1
        key = (key ^ key >> np.uint64(29) ^ np.uint64(byte)) * np.uint64(0x9E3779B97F4A7C15)
    key |= np.uint64(1)
    slot = np.int64(key >> np.uint64(40)) & (len(seen) - 1)
    while seen[slot] and seen[slot] != key:
        slot = (slot + 1) & (len(seen) - 1)
    new, seen[slot] = seen[slot] != key, key
    return bool(new)


@kernel
def write_row(packed: Any, bit: int, row: Any) -> None:
    """Write the constraint of the token at `bit`."""
    window, sign = len(row) - 1, 2 * (_byte_at(packed, bit) & 1) - 1
    whole = row[: window & -8].view(np.uint64)
    for k in range(len(whole)):
        whole[k] = _SPREAD[_byte_at(packed, bit - window + 8 * k)] * np.uint64(sign & 0xFF)
    for j in range(window & -8, window):
        row[j] = sign * (_byte_at(packed, bit - window + j) & 1)
    row[window] = sign


@kernel
def scan(
    words: Any,
    chains: Any,
    left_out: Any,
    rule: Any,
    cursor: Any,
    most: int,
    found: Any,
    rows: Any,
    seen: Any,
) -> tuple[int, int]:
    """Read about `most` tokens from `cursor`, and fill `found` with places where `rule` fails.

    With `rows`, their constraints go there, and `seen` keeps out repeats if it has room for hashes.
    Without, they are the first of each trace. `cursor`, a trace and a position, moves on. Return how many
    places were found, and how many tokens were read.
    """
    coarse, low, high, fine, biases = rule
    packed, lead = words.view(np.uint8), len(coarse) // 2 - 1
    offsets, stride = chains.offsets, chains.stride
    trace, position, count, read = cursor[0], cursor[1], 0, 0
    while trace < len(left_out) and read < most and count < len(found):
        start, stop = (
            (trace * stride, (trace + 1) * stride) if stride else (offsets[trace], offsets[trace + 1])
        )
        length, first, entered = stop - start, chain_word(trace, start, lead), position
        end = min(length, entered + most - read)
        while position < end:
            word = first + (position >> 4)
            zeros, ones = sure_bits(coarse, packed, 2 * (word - lead), low, high)
            labels = np.int64(words[np.uint64(word)])
            doubts = ~(ones & labels | zeros & ~labels) & _FULL
            while doubts:
                lane = lowest_bit(doubts)
                doubts &= doubts - 1
                if position + lane >= length:
                    break
                bit, label = BLOCK * word + lane, labels >> lane & 1
                if left_out[trace] or _fires(packed, bit, fine, biases, label) == label:
                    continue
                if len(rows):
                    if len(seen) and not _is_new(packed, bit, rows.shape[1] - 1, seen):
                        continue
                    write_row(packed, bit, rows[count])
                found[count, 0], found[count, 1] = trace, position + lane
                count += 1
                if not len(rows) or count == len(found):
                    end, doubts, position = 0, 0, position if len(rows) else length
            position += BLOCK
        read += min(position, length) - entered
        if position >= length:
            trace, position = trace + 1, 0
    cursor[0], cursor[1] = trace, position
    return count, read


@kernel
def generate(words: Any, chains: Any, rule: Any, cursor: Any, most: int) -> None:
    """Write about `most` tokens of the chains from `cursor`, which moves on."""
    coarse, low, high, fine, biases = rule
    tokens, offsets, stride, zero = chains
    packed, lead = words.view(np.uint8), len(coarse) // 2 - 1
    past, early, late = np.zeros(BLOCK, np.int16), coarse[2 * lead], coarse[2 * lead + 1]
    trace, position = cursor[0], cursor[1]
    while most > 0 and (start := trace * stride if stride else offsets[trace]) < len(tokens):
        length = stride if stride else offsets[trace + 1] - start
        word, bits = chain_word(trace, start, lead) + (position >> 4), 0
        past[:] = 0
        for k in range(2 * lead):
            entry = coarse[k, packed[2 * (word - lead) + k]]
            for lane in range(len(entry)):
                past[lane] += entry[lane]
        for lane in range(min(BLOCK, length - position)):
            score = np.int16(past[lane] + early[np.uint8(bits), lane] + late[np.uint8(bits >> 8), lane])
            one = score > high
            if np.uint64(score - low) <= np.uint64(high - low):
                words[word] = bits
                one = _fires(packed, BLOCK * word + lane, fine, biases, np.int64(1))
            bits |= one << lane
            tokens[np.uint64(start + position + lane)] = zero + one
        words[word] = bits
        position, most = position + BLOCK, most - BLOCK
        if position >= length:
            trace, position = trace + 1, 0
    cursor[0], cursor[1] = trace, position
