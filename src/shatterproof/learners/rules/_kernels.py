"""Compiled loops over indexed text. A loop that is given ``now`` reads nothing at or after it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from shatterproof.compiling import kernel

type Array = NDArray[Any]
type Integer = Any  # an int64 in compiled code, whether Python would call it an int or a NumPy scalar

# A value is one int64. Whole numbers stand for themselves; any other text is WORD, then its first three
# characters (so that values sort like text), then a hash that is 0 for a single character.
LARGEST = 10**18 - 1
WORD = 1 << 62
BLANK = -WORD
FIRST_SHIFT, _SECOND_SHIFT, _THIRD_SHIFT = 41, 34, 27
HASH = (1 << _THIRD_SHIFT) - 1
MIX = 0x5851F42D4C957F2D
END = WORD - 1  # the empty text
ANY_NUMBER, ANY_WORD, ANY_SIGN = 0, WORD - 2, WORD - 3  # shapes
MINUS = WORD + (ord("-") << FIRST_SHIFT)

# What a position is. A lexeme is a number, a word or one other character.
CHARACTER, DIGIT, LETTER, OTHER, RUN, KEPT = (1 << bit for bit in range(6))
LEXEME, VISIBLE, FIELD, NUMBER, NAME, ITEM, SKELETON = (1 << bit for bit in range(6, 13))
FIGURE = 1 << 13  # the first digit of a number that does not go on from another, as 75 does in 1.75
_SPACE = 0
AT_KINDS, AT_SIGNS, AT_SPACES, AT_CHARACTERS = range(4)  # where lexemes end

# The tests of `sift`. Under the last, a number passes as many times as it says.
UNEQUAL, OVER, UNDER, MULTIPLE, NON_MULTIPLE, NOVEL, REPEATED = range(7)


@kernel
def _kind(token: Integer) -> int:
    if 48 <= token <= 57:
        return DIGIT
    if 97 <= (token | 32) <= 122:
        return LETTER
    if token <= 32:
        return _SPACE
    symbol = token < 0xC0 or token == 0xD7 or token == 0xF7 or 0x2000 <= token < 0x3040 or token >= 0x1F000
    full_width = 0xFE00 <= token < 0xFF10 or 0xFF1A <= token <= 0xFF20
    return OTHER if symbol or full_width else LETTER


@kernel
def _extended(code: Integer, token: Integer) -> Integer:
    """Return the value of a text, given the value of all but its last character."""
    digit = token - 48 if 48 <= token <= 57 else -1
    if code == END:
        return digit if digit >= 0 else WORD + (token << FIRST_SHIFT)
    if code == MINUS and digit > 0:
        return -digit
    if code < WORD:
        if digit >= 0 and 0 < abs(code) <= LARGEST // 10:
            return code * 10 + (digit if code > 0 else -digit)
        head = WORD + (48 << FIRST_SHIFT)
    else:
        head = code & ~HASH
        if not (code >> _THIRD_SHIFT) & 127:
            head |= min(token, 127) << (_THIRD_SHIFT if code & HASH else _SECOND_SHIFT)
    mixed = code * MIX + token
    mixed = (mixed ^ (mixed >> 32)) * MIX
    return head | ((mixed >> 37) & HASH) | 1


@kernel
def encode(tokens: Array, offsets: Array) -> Array:
    """Return the value of each text."""
    codes = np.empty(len(offsets) - 1, np.int64)
    for i in range(len(codes)):
        code = END
        for p in range(offsets[i], offsets[i + 1]):
            code = _extended(code, np.int64(tokens[p]))
        codes[i] = code
    return codes


@kernel
def append(
    pieces: Array, offsets: Array, traces: Array, bounds: Array, positions: Array, values: Array,
    exceptions: Array, dropped: Array, splitting: int,
) -> None:  # fmt: skip
    """Add a piece to the end of each of `traces`, as far as there is room, and split it into lexemes.

    Words are data and signs are template, but for `exceptions`: the keywords, and the signs that are data.
    """
    tokens, flags, begin, stop, settled = positions[0], positions[1], positions[2], positions[3], positions[4]
    codes, shapes = values[0], values[1]
    by_words, singly = splitting == AT_SPACES, splitting == AT_CHARACTERS
    wordy = DIGIT | LETTER if splitting == AT_SIGNS or singly else LETTER
    for i in range(len(traces)):
        trace = traces[i]
        start, middle, first, room = bounds[0, trace], bounds[1, trace], bounds[2, trace], bounds[3, trace]
        last = min(room, first + offsets[i + 1] - offsets[i])
        bounds[2, trace] = last
        for p in range(first, last):
            token = np.int64(pieces[offsets[i] + p - first])
            kind, zone = _kind(token), middle if p >= middle else start
            before = _kind(np.int64(tokens[p - 1])) if p > zone and not singly else _SPACE
            signed = kind == DIGIT and wordy == LETTER and p > zone and codes[p - 1] == MINUS
            if signed and p - 1 > zone:  # after an operand, the sign is a subtraction
                signed = not (flags[p - 2] & (DIGIT | LETTER) or tokens[p - 2] == 41 or tokens[p - 2] == 93)
            if by_words:
                joins = kind != _SPACE and before != _SPACE
            else:
                joins = signed or kind == before == DIGIT or (kind & wordy != 0 and before & wordy != 0)
            lead = np.int64(begin[p - 1]) if joins else p
            code = _extended(codes[p - 1] if joins else END, token)
            tokens[p], begin[p], stop[lead], codes[p] = token, lead, p + 1, code
            flags[p] = CHARACTER | (OTHER if kind == _SPACE else kind)
            if p == zone or tokens[p - 1] != token:
                flags[p] |= RUN
            if kind & (DIGIT | LETTER):
                flags[p] |= KEPT
                for character in dropped:
                    flags[p] &= ~(KEPT * (character == token))
            if kind == DIGIT and not (p > zone and flags[p - 1] & DIGIT):
                goes_on = p - 1 > zone and flags[p - 2] & DIGIT and (tokens[p - 1] | 2) == 46  # , or .
                flags[p] |= 0 if goes_on else FIGURE
            if not joins:
                flags[p] |= LEXEME | (VISIBLE if kind != _SPACE else 0)
            if signed or (not joins and kind & (DIGIT | LETTER)):
                flags[p] |= FIELD | (NUMBER | ITEM if kind == DIGIT else NAME)
            shape = ANY_NUMBER
            flags[lead] &= ~(ITEM | SKELETON)
            # A lexeme that has begun as a number stays one, however long it grows.
            if flags[lead] & wordy or not (code < WORD or flags[lead] & DIGIT or (joins and not by_words)):
                shape, is_data = code, flags[lead] & wordy != 0
                for exception in exceptions:
                    is_data ^= exception == code
                if is_data:
                    shape = ANY_WORD if flags[lead] & wordy else ANY_SIGN
                    flags[lead] |= ITEM
                elif tokens[lead] != 32 and tokens[lead] != 44:
                    flags[lead] |= SKELETON
            elif flags[lead] & DIGIT:
                flags[lead] |= ITEM
            shapes[p] = shape
            may_grow = kind != _SPACE if by_words else kind & wordy != 0 or code == MINUS
            settled[p] = lead if may_grow and not singly and p + 1 != middle else p + 1


@kernel
def index(
    traces: Array, firsts: Array, bounds: Array, positions: Array, codes: Array, marks: Array,
    rank: Array, select: Array,
) -> None:  # fmt: skip
    """Count each mark up to every position of `traces` from `firsts` on, and list where the marks are."""
    flags, stop = positions[1], positions[3]
    for m in range(len(marks)):
        mask, code, ranks, selected = marks[m, 0], marks[m, 1], rank[m], select[m]
        for i in range(len(traces)):
            start, end = bounds[0, traces[i]], bounds[2, traces[i]]
            seen = start if firsts[i] == start else ranks[firsts[i]]
            for p in range(firsts[i], end):
                ranks[p], selected[seen] = seen, p
                if flags[p] & mask:
                    seen += code == BLANK or codes[stop[p] - 1] == code
            ranks[end] = seen


@kernel
def seek(
    rank: Array, select: Array, marks: Array, rows: Array, places: Array, units: Array, skips: Array,
    forward: bool,
) -> Array:  # fmt: skip
    """Find the mark that comes after `skips` others, going one way from each place."""
    start, middle = rows[0], rows[1]
    found = np.full(places.shape, BLANK, np.int64)
    for k in range(len(places)):
        m = units[k, 0]
        ranks, selected, fence, horizon = rank[m], select[m], marks[m, 2], rows[2 + marks[m, 3]]
        for r in range(places.shape[1]):
            place, skip = places[k, r], skips[k, r]
            if place < 0 or skip < 0:
                continue
            nearest = np.int64(ranks[min(place, horizon[r])])
            if forward:
                if skip >= ranks[middle[r] if place < middle[r] else horizon[r]] - nearest:
                    continue
                goal = nearest + skip
            else:
                nearest -= 1
                if skip > nearest - start[r]:
                    continue
                goal = nearest - skip
            far, near = selected[goal], selected[nearest]
            if fence < 0 or (
                rank[fence, far] == rank[fence, near] and (far < middle[r]) == (near < middle[r])
            ):
                found[k, r] = far
    return found


@kernel
def part_without(
    rank: Array, select: Array, marks: Array, rows: Array, cuts: Array, unwanted: Array, skips: Array
) -> Array:
    """Cut the chain at a mark, and find the part that lacks another mark after `skips` others have."""
    found = np.full(skips.shape, BLANK, np.int64)
    for k in range(len(skips)):
        cut, other = cuts[k, 0], unwanted[k, 0]
        for r in range(skips.shape[1]):
            horizon = rows[2 + max(marks[cut, 3], marks[other, 3]), r]
            first, left, last = rows[1, r], skips[k, r], rank[cut, horizon]
            for i in range(rank[cut, first], last + 1 if left >= 0 else 0):
                stop = np.int64(select[cut, i]) if i < last else horizon
                left -= rank[other, first] == rank[other, stop]
                if left < 0:
                    found[k, r] = first
                    break
                first = stop
    return found


@kernel
def _value(positions: Array, table: Array, place: int, now: int, whole: bool) -> Integer:
    if whole:
        return table[min(positions[3, positions[2, place]], now) - 1]
    token = np.int64(positions[0, place])
    return token - 48 if 48 <= token <= 57 else WORD + (token << FIRST_SHIFT)


@kernel
def read(positions: Array, table: Array, now: Array, places: Array, whole: bool) -> Array:
    """Read the character at each place, or the entry of `table` for as much of its lexeme as is written."""
    values = np.full(places.shape, BLANK, np.int64)
    for k in range(len(places)):
        for r in range(places.shape[1]):
            if 0 <= places[k, r] < now[r]:
                values[k, r] = _value(positions, table, places[k, r], now[r], whole)
    return values


@kernel
def read_number(positions: Array, now: Array, places: Array) -> Array:
    """Read the lexeme at each place as a number that may have leading zeros."""
    values = np.full(places.shape, BLANK, np.int64)
    for k in range(len(places)):
        for r in range(places.shape[1]):
            if 0 <= places[k, r] < now[r]:
                first, number = positions[2, places[k, r]], 0
                for p in range(first, min(positions[3, first], now[r])):
                    readable = 48 <= positions[0, p] <= 57 and 0 <= number <= LARGEST // 10
                    number = number * 10 + positions[0, p] - 48 if readable else BLANK
                values[k, r] = number
    return values


@kernel
def find(
    positions: Array, codes: Array, rows: Array, places: Array, keys: Array, followers: Array,
    whole: bool, step: int, counting: bool,
) -> Array:  # fmt: skip
    """Find the nearest lexeme or character that equals a key, or count them all, going one way.

    Unless the follower is END, it must equal the next lexeme, the next visible one or the next item.
    """
    flags, stop = positions[1], positions[3]
    found = np.full(places.shape, BLANK, np.int64)
    for k in range(len(places)):
        for r in range(places.shape[1]):
            place, key, follower, now = places[k, r], keys[k, r], followers[k, r], rows[2, r]
            if place < 0 or key == BLANK:
                continue
            limit = rows[0, r] - 1 if step < 0 else rows[1, r] if place < rows[1, r] else now
            count = 0
            for p in range(place if step > 0 else place - 1, limit, step):
                if (whole and not flags[p] & LEXEME) or _value(positions, codes, p, now, whole) != key:
                    continue
                matched, wanted, q = follower == END, LEXEME | VISIBLE | ITEM, stop[p] if whole else p + 1
                while wanted and not matched and q < rows[3, r]:
                    if flags[q] & wanted:
                        matched = _value(positions, codes, q, now, True) == follower
                        wanted &= ~flags[q]
                    q += 1
                count += matched
                if matched and not counting:
                    found[k, r] = p
                    break
            if counting:
                found[k, r] = count
    return found


@kernel
def part_led_by(positions: Array, codes: Array, rank: Array, rows: Array, cuts: Array, keys: Array) -> Array:
    """Cut the text at a mark and at the prompt's end. Find the last whole part whose first item is a key."""
    flags, found = positions[1], np.full(keys.shape, BLANK, np.int64)
    for k in range(len(keys)):
        ranks = rank[cuts[k, 0]]
        for r in range(keys.shape[1]):
            start, middle, leader, whole = rows[0, r], rows[1, r], -1, False
            for p in range(rows[3, r] - 1, start - 2, -1):
                is_cut = p >= start and ranks[p + 1] > ranks[p]
                if is_cut or p < start or p + 1 == middle:
                    if leader >= 0 and _value(positions, codes, leader, rows[2, r], True) == keys[k, r]:
                        found[k, r] = leader
                        break
                    leader, whole = -1, True
                if whole and not is_cut and p >= start and flags[p] & ITEM:
                    leader = p
    return found


@kernel
def ranked(
    select: Array, positions: Array, codes: Array, marks: Array, now: Array, units: Array, firsts: Array,
    stops: Array, skips: Array, sign: int,
) -> Array:  # fmt: skip
    """Sort the marks numbered from `firsts` to `stops`, and find the one that `skips` others precede."""
    found = np.full(firsts.shape, BLANK, np.int64)
    values = np.empty(max(1, (stops - firsts).max()), np.int64)
    for k in range(len(firsts)):
        selected, whole = select[units[k, 0]], marks[units[k, 0], 0] >= LEXEME
        for r in range(firsts.shape[1]):
            first, size = firsts[k, r], stops[k, r] - firsts[k, r]
            if not 0 <= skips[k, r] < size:
                continue
            for i in range(size):
                values[i] = sign * _value(positions, codes, selected[first + i], now[r], whole)
            for i in range(size):
                before = 0
                for j in range(size):
                    before += values[j] < values[i] + (j < i)
                if before == skips[k, r]:
                    found[k, r] = selected[first + i]
                    break
    return found


@kernel
def unmatched(
    select: Array, positions: Array, codes: Array, marks: Array, now: Array, units: Array, firsts: Array,
    stops: Array, written_firsts: Array, written_stops: Array,
) -> Array:  # fmt: skip
    """Match the marks written against a range of marks, in order, and find the one after the last match."""
    found = np.full(firsts.shape, BLANK, np.int64)
    for k in range(len(firsts)):
        selected, whole = select[units[k, 0]], marks[units[k, 0], 0] >= LEXEME
        for r in range(firsts.shape[1]):
            source = firsts[k, r]
            for written in range(written_firsts[k, r], written_stops[k, r]):
                wanted = _value(positions, codes, selected[written], now[r], whole)
                for i in range(source, stops[k, r]):
                    if _value(positions, codes, selected[i], now[r], whole) == wanted:
                        source = i + 1
                        break
            if source < stops[k, r]:
                found[k, r] = selected[source]
    return found


@kernel
def sift(
    select: Array, positions: Array, codes: Array, marks: Array, now: Array, units: Array, firsts: Array,
    stops: Array, skips: Array, keys: Array, test: int,
) -> Array:  # fmt: skip
    """Among a range of marks, find the one that passes a test against the key after `skips` others have."""
    found = np.full(firsts.shape, BLANK, np.int64)
    for k in range(len(firsts)):
        selected, whole = select[units[k, 0]], marks[units[k, 0], 0] >= LEXEME
        for r in range(firsts.shape[1]):
            left, key = skips[k, r], keys[k, r]
            for i in range(firsts[k, r], stops[k, r] if left >= 0 and key != BLANK else 0):
                value = _value(positions, codes, selected[i], now[r], whole)
                if test == NOVEL:
                    j = firsts[k, r]
                    while _value(positions, codes, selected[j], now[r], whole) != value:
                        j += 1
                    left -= j == i
                elif test == UNEQUAL:
                    left -= value != key
                elif value > LARGEST:
                    continue
                elif test == REPEATED:
                    left -= max(0, value)
                elif test in (OVER, UNDER):
                    left -= value > key if test == OVER else value < key
                elif key:
                    left -= (value % key == 0) == (test == MULTIPLE)
                if left < 0:
                    found[k, r] = selected[i]
                    break
    return found


@kernel
def totals(
    select: Array, positions: Array, codes: Array, marks: Array, now: Array, units: Array, firsts: Array,
    stops: Array,
) -> Array:  # fmt: skip
    """Add up those of a range of marks that are numbers."""
    sums = np.full(firsts.shape, BLANK, np.int64)
    for k in range(len(firsts)):
        selected, whole = select[units[k, 0]], marks[units[k, 0], 0] >= LEXEME
        for r in range(firsts.shape[1]):
            total = 0
            for i in range(firsts[k, r], stops[k, r]):
                value = _value(positions, codes, selected[i], now[r], whole)
                total += value if max(abs(value), abs(total)) <= LARGEST else 0
            if firsts[k, r] < stops[k, r] and abs(total) <= LARGEST:
                sums[k, r] = total
    return sums


@kernel
def count_beyond(
    select: Array, positions: Array, codes: Array, marks: Array, now: Array, units: Array, firsts: Array,
    stops: Array, keys: Array, sign: int,
) -> Array:  # fmt: skip
    """Count the numbers in a range of marks that are over the key or, if `sign` is -1, under it."""
    counts = np.full(firsts.shape, BLANK, np.int64)
    for k in range(len(firsts)):
        selected, whole = select[units[k, 0]], marks[units[k, 0], 0] >= LEXEME
        for r in range(firsts.shape[1]):
            if firsts[k, r] < stops[k, r] and abs(keys[k, r]) <= LARGEST:
                counts[k, r] = 0
                for i in range(firsts[k, r], stops[k, r]):
                    value = _value(positions, codes, selected[i], now[r], whole)
                    counts[k, r] += abs(value) <= LARGEST and sign * value > sign * keys[k, r]
    return counts


@kernel
def numeral_spans(positions: Array, rows: Array, places: Array, base: int, separator: int) -> Array:
    """Return the first and last position of the digits around each place, which `separator` may join."""
    tokens, flags = positions[0], positions[1]
    digit, stride = DIGIT if base <= 10 else DIGIT | LETTER, 1 if separator < 0 else 2
    spans = np.zeros((2, len(places)), np.int64)
    for r in range(len(places)):
        first = last = places[r]
        low, high = (rows[0, r], rows[1, r]) if first < rows[1, r] else (rows[1, r], rows[2, r])
        if not low <= first < high or not flags[first] & digit:
            continue
        while first - stride >= low and flags[first - stride] & digit:
            if stride == 2 and tokens[first - 1] != separator:
                break
            first -= stride
        while last + stride < high and flags[last + stride] & digit:
            if stride == 2 and tokens[last + 1] != separator:
                break
            last += stride
        spans[0, r], spans[1, r] = (
            min(first, np.int64(positions[2, first]) if base == 10 else first),
            last + 1,
        )
    return spans


@kernel
def compare(tokens: Array, nows: Array, ends: Array, pieces: Array, offsets: Array, following: Array) -> None:
    """Set ``following[now]`` to the end of each piece if the text goes on so, or else to -2 - where not.

    An empty piece stops the chain: that gives -1 at the end of the text.
    """
    for i in range(len(nows)):
        now, size = nows[i], offsets[i + 1] - offsets[i]
        same = 0
        while same < size and now + same < ends[i] and tokens[now + same] == pieces[offsets[i] + same]:
            same += 1
        if size == 0 and now == ends[i]:
            following[now] = -1
        else:
            following[now] = now + size if 0 < size == same else -2 - now - same


@kernel
def follow(following: Array, firsts: Array) -> Array:
    """Follow the links from each of `firsts`, and return the first entry that is not a link."""
    lasts = np.empty(len(firsts), np.int64)
    for i in range(len(firsts)):
        link = following[firsts[i]]
        while link > 0:
            link = following[link]
        lasts[i] = link
    return lasts
