"""Whether chains have figures, such as 1.75 and 1,500, where those are, and in what format."""

import re
from statistics import mode

import numpy as np

from shatterproof.learners.rules._kernels import BLANK, Array
from shatterproof.learners.rules.figures import MOST_DECIMALS, MOST_WIDTH, Format
from shatterproof.learners.rules.text import Text, ranges
from shatterproof.traces import Indices, Texts

_FIGURE = re.compile(r" *-?[0-9][0-9,]*(\.[0-9]+)?")


def figure_pattern(chains: Texts) -> re.Pattern[str] | None:
    """Return a pattern for the figures of some chains, if many have any."""

    def common(pattern: str) -> bool:
        return sum(bool(re.search(pattern, chain, re.ASCII)) for chain in chains) > 0.3 * len(chains)

    point, padding = common(r"\d\.\d"), common(r"  -?\d")
    commas = common(r"\d,\d{3}\b") and not common(r"\d,\d\d?\b|\d{4},\d")
    pattern = " *" * padding + r"(?:(?<![\w)\]])-)?\d+" + r"(?:,\d{3})*" * commas + r"(?:\.\d+)?" * point
    return re.compile(pattern, re.ASCII) if point or padding or commas else None


def inside_figures(text: Text, pattern: re.Pattern[str]) -> Indices:
    """Return the positions of the chains that are in a figure, past its first character."""
    chains = zip(text.middles.tolist(), text.spans(text.middles, text.ends), strict=True)
    spans = [
        (at + found.start() + 1, at + found.end())
        for at, chain in chains
        for found in pattern.finditer(chain)
    ]
    firsts, stops = np.array(spans, np.int64).reshape(-1, 2).T
    return ranges(firsts, stops)


def common_format(texts: list[str]) -> tuple[Format, Array] | None:
    """Return the format that most figures among the texts have, unless it is plain, and their values."""
    figures = [text for text in texts if _FIGURE.fullmatch(text) and len(text) <= MOST_WIDTH]
    if not figures:
        return None
    form = Format(
        min(MOST_DECIMALS, mode(len(text.partition(".")[2]) for text in figures)),
        any("," in text for text in figures),
        mode([len(text) for text in figures if text[0] == " "] or [0]),
    )
    digits = {text: int(re.sub("[ ,.]", "", text)) for text in figures}
    values = {text: value for text, value in digits.items() if abs(value) < 10**18}
    return (form, np.array([values.get(text, BLANK) for text in texts])) if str(form) else None
