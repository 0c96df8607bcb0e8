"""Linear autoregressors the slow, obvious way, in Python's integers."""

import numpy as np


def window_of(text, window):
    return [int(bit) for bit in text.rjust(window, "0")[-window:]]


def run(numerators, prompt, steps):
    """Generate from weights, oldest first, that are followed by the bias."""
    *weights, bias = numerators
    text = prompt
    for _ in range(steps):
        score = bias + sum(w for w, bit in zip(weights, window_of(text, len(weights)), strict=True) if bit)
        text += "1" if score >= 0 else "0"
    return text[len(prompt) :]


def row_of(prompt, chain, position, window):
    sign = 2 * int(chain[position]) - 1
    return [sign * bit for bit in (*window_of(prompt + chain[:position], window), 1)]


def inflate(prompts, chains, window):
    traces = zip(prompts, chains, strict=True)
    rows = [row_of(prompt, chain, t, window) for prompt, chain in traces for t in range(len(chain))]
    return np.array(rows, np.int64).reshape(-1, window + 1)


def bits(rng, length):
    return "".join(map(str, rng.integers(0, 2, length)))


def first_difference(generated, chain):
    """Where two texts part, which is the shorter's length if it starts the longer; -1 if they are equal."""
    shared = min(len(generated), len(chain))
    return -1 if generated == chain else next((i for i in range(shared) if generated[i] != chain[i]), shared)
