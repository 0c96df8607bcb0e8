"""The compiled loops of the search. Matrices have a line per candidate and a column per row of the text."""

import numpy as np

from shatterproof.compiling import kernel
from shatterproof.learners.rules._kernels import ANY_NUMBER, ANY_SIGN, ANY_WORD, ITEM, MIX, Array

_SLOTS = 1 << 11
_MOST_TESTS, _BEAM = 4, 3


@kernel
def _ones(word: np.uint64) -> int:
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56))  # type: ignore[return-value]


@kernel
def fingerprints(lines: Array) -> Array:
    """Hash each line."""
    salts = np.empty(lines.shape[1], np.int64)
    salt = 1
    for r in range(len(salts)):
        salt = (salt ^ (salt >> 29)) * MIX + 1
        salts[r] = salt | 1
    hashes = np.empty(len(lines), np.int64)
    for k in range(len(lines)):
        total = 0
        for r in range(len(salts)):
            total += (lines[k, r] ^ (lines[k, r] >> 32)) * salts[r]
        hashes[k] = total
    return hashes


@kernel
def copy_lines(lines: Array, members: Array, places: Array, out: Array) -> None:
    """Do ``out[places] = lines[members[places]]`` without the copy in between."""
    for place in places:
        line, target = lines[members[place]], out[place]
        for r in range(len(target)):
            target[r] = line[r]


@kernel
def mixedness(positions: Array, shapes: Array, rows: Array, places: Array) -> Array:
    """Return bits for each line of places, the more the more kinds of lexeme are found there."""
    bits = np.empty(len(places))
    for k in range(len(places)):
        kinds, sign, signs = 0, 0, 0
        for r in range(min(48, places.shape[1])):
            if 0 <= places[k, r] < rows[2, r]:
                shape = shapes[positions[3, positions[2, places[k, r]]] - 1]
                kind = 1 if shape == ANY_NUMBER else 2 if shape == ANY_WORD else 4 if shape == ANY_SIGN else 8
                kinds |= kind
                if kind == 8 and shape != sign:
                    sign, signs = shape, signs + 1
        data = kinds & 7
        bits[k] = 1.5 * (data & (data - 1) > 0) + 2.5 * (data > 0 and signs > 0) + 1.5 * (signs > 1)
    return bits


@kernel
def _byte(value: int) -> int:
    hashed = (((value ^ (value >> 41)) * MIX) >> 40) & 0xFFFF
    return value if 0 <= value < 64 else 64 + (hashed * 192 >> 16)


@kernel
def digest(lines: Array, columns: Array) -> Array:
    """Hash some columns' values to a byte each. Numbers from 0 to 63 do not collide."""
    small = np.empty((len(lines), len(columns)), np.uint8)
    for k in range(len(lines)):
        for i in range(len(columns)):
            small[k, i] = _byte(lines[k, columns[i]])
    return small


@kernel
def variety(lines: Array) -> Array:
    """Count the distinct bytes in each line."""
    last_seen, kinds = np.full(256, -1, np.int64), np.zeros(len(lines), np.int64)
    for k in range(len(lines)):
        for byte in lines[k]:
            kinds[k] += last_seen[byte] != k
            last_seen[byte] = k
    return kinds


@kernel
def neighbourhoods(positions: Array, codes: Array, rows: Array, targets: Array) -> Array:
    """For each row, set a bit for each item next to an earlier copy of the target, or leads its line."""
    nearby = np.zeros(len(targets), np.int64)
    for r in range(len(targets)):
        last = second_last = leader = 0
        after_copy = False
        for p in range(rows[0, r], rows[3, r]):
            if positions[0, p] == 10 or p == rows[1, r]:
                leader = 0
            if positions[1, p] & ITEM:
                value = codes[min(positions[3, positions[2, p]], rows[2, r]) - 1]
                bit = 1 << (_byte(value) & 63)
                nearby[r] |= bit * after_copy
                after_copy = value == targets[r]
                nearby[r] |= (last | second_last | leader) * after_copy
                last, second_last, leader = bit, last, leader or bit
    return nearby


@kernel
def agreements(lines: Array, targets: Array, weights: Array) -> Array:
    """For each line, the weight of the rows at which it equals the targets."""
    agreed = np.empty(len(lines), np.int64)
    for k in range(len(lines)):
        total = np.uint16(0)
        for r in range(len(weights)):
            total = np.uint16(total + np.uint8(weights[r] * np.uint8(lines[k, r] == targets[r])))
        agreed[k] = total
    return agreed


@kernel
def best_partners(left: Array, right: Array, weights: Array, right_bits: Array) -> tuple[Array, Array]:
    """For each line on the left, find the column on the right with most weight in agreement, less its bits.

    The weights must sum to less than 256. Adding them up in bytes lets one instruction serve 32 columns.
    """
    partners, scores = np.empty(len(left), np.int64), np.empty(len(left), np.int64)
    agreed = np.empty(right.shape[1], np.uint8)
    for i in range(len(left)):
        agreed[:] = 0
        for r in range(len(weights)):
            value, weight, line = left[i, r], weights[r], right[r]
            for j in range(len(agreed)):
                agreed[j] += weight if line[j] == value else np.uint8(0)
        best = np.int32(-(1 << 30))
        for j in range(len(agreed)):
            best = max(best, np.int32((agreed[j] - right_bits[j] << 16) + 0xFFFF - j))
        partners[i], scores[i] = 0xFFFF - (best & 0xFFFF), best >> 16
    return partners, scores


@kernel
def table_scores(keys: Array, choices: Array, targets: Array, weights: Array) -> Array:
    """For each choice of keys, the weight of the rows that the last row with their key predicts, net."""
    stamps, outputs = np.full(_SLOTS, -1, np.int64), np.empty(_SLOTS, np.uint8)
    joint = np.empty(len(targets), np.uint32)
    scores = np.empty(len(choices))
    for c in range(len(choices)):
        joint[:] = 0
        for key in choices[c]:
            for r in range(len(joint)):
                joint[r] = np.uint32(joint[r] << 8) | keys[key, r]
        score = 0
        for r in range(len(joint)):
            slot, stamp = (np.int64(joint[r]) * MIX >> 40) & (_SLOTS - 1), c << 32 | np.int64(joint[r])
            score += (stamps[slot] == stamp) * (3 * (outputs[slot] == targets[r]) - 2) * weights[r]
            stamps[slot], outputs[slot] = stamp, targets[r]
        scores[c] = score
    return scores


@kernel
def equalities(
    lines: Array, constants: Array, line_bits: Array, constant_bits: Array, most_bits: float
) -> Array:
    """List the line, constant and bitset of each equality that holds somewhere and is cheap enough."""
    words = (lines.shape[1] + 63) // 64
    slots = np.full(_SLOTS, len(constants) - 1, np.int64)
    for c in range(len(constants) - 1, -1, -1):
        slots[((constants[c] ^ (constants[c] >> 41)) * MIX >> 40) & (_SLOTS - 1)] = c
    found = np.zeros((len(lines) * 16 + len(constants), 2 + words), np.int64)
    entry, size = np.full(len(constants), -1, np.int64), 0
    for k in range(len(lines)):
        first = size
        if size + len(constants) > len(found):
            break
        for r in range(lines.shape[1]):
            value = lines[k, r]
            c = slots[((value ^ (value >> 41)) * MIX >> 40) & (_SLOTS - 1)]
            if constants[c] == value and line_bits[k] + constant_bits[c] <= most_bits:
                if entry[c] < first:
                    entry[c], found[size, 0], found[size, 1] = size, k, c
                    size += 1
                found[entry[c], 2 + (r >> 6)] |= 1 << (r & 63)
    return found[:size]


@kernel
def conjunction(
    tests: Array, test_bits: Array, good: Array, bad: Array, spent: float, error_bits: float,
    most_bits: float, worth: Array, logs: Array,
) -> Array:  # fmt: skip
    """Beam-search for the literals that maximise ``worth[good rows kept] / bits``, errors being paid for.

    Tests come cheapest first. Literal ``2 * k + 1`` says that test k holds, ``2 * k`` that it does not,
    and -1 fills the rest of the result. The beam is ranked by FOIL gain.
    """
    words = len(good)
    paths, best = np.full((2, _BEAM, _MOST_TESTS), -1, np.int64), np.full(_MOST_TESTS, -1, np.int64)
    gains, outcomes = np.empty(_BEAM), np.empty(_BEAM, np.int64)
    kept_good, kept_bad = np.empty(words, np.uint64), np.empty(words, np.uint64)
    best_score, odds = 0.0, 0.0
    for depth in range(_MOST_TESTS):
        old, new = paths[depth & 1], paths[1 - (depth & 1)]
        for b in range(_BEAM):
            gains[b], outcomes[b], new[b, 0] = -1e9, -1, -1
        least = -1e9
        for b in range(_BEAM if depth else 1):
            if depth and old[b, 0] < 0:
                continue
            bits, all_good, all_bad = spent, 0, 0
            for d in range(depth):
                bits += test_bits[old[b, d] >> 1]
            for w in range(words):
                kept = ~np.uint64(0)
                for d in range(depth):
                    kept &= tests[old[b, d] >> 1, w] if old[b, d] & 1 else ~tests[old[b, d] >> 1, w]
                kept_good[w], kept_bad[w] = good[w] & kept, bad[w] & kept
                all_good, all_bad = all_good + _ones(kept_good[w]), all_bad + _ones(kept_bad[w])
            if depth == 0:
                best_score = worth[all_good] / (spent + error_bits * all_bad)
                odds = logs[all_good] - logs[all_good + all_bad]
            for k in range(len(tests)):
                cost = bits + test_bits[k]
                if cost > most_bits or worth[all_good] <= best_score * cost:
                    break
                p = n = 0
                for w in range(words):
                    p, n = p + _ones(tests[k, w] & kept_good[w]), n + _ones(tests[k, w] & kept_bad[w])
                for literal in range(2 * k, 2 * k + 2):
                    p, n = all_good - p, all_bad - n
                    if n == all_bad or worth[p] <= best_score * cost:
                        continue
                    if worth[p] > best_score * (cost + error_bits * n):
                        best_score = worth[p] / (cost + error_bits * n)
                        for d in range(_MOST_TESTS):
                            best[d] = old[b, d] if d < depth else literal if d == depth else -1
                    gain = p * (logs[p] - logs[p + n] - odds) - cost
                    if n and gain > least:
                        slot = 0
                        for other in range(_BEAM):
                            if gains[other] < gains[slot]:
                                slot = other
                        for other in range(_BEAM):
                            if outcomes[other] == p << 20 | n:
                                slot = other
                        if gain > gains[slot]:
                            gains[slot], outcomes[slot] = gain, p << 20 | n
                            for d in range(depth):
                                new[slot, d] = old[b, d]
                            new[slot, depth] = literal
                            least = min(gains[0], gains[1], gains[2])
    return best
