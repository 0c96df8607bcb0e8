"""A comparison of models, as text for a person."""

from itertools import groupby

from shatterproof.certification.comparison import Comparison, Pair, Ranking
from shatterproof.report.terminal import paragraph, table
from shatterproof.results import round_up


def comparison_text(result: Comparison) -> str:
    """Return each model's score, each pair's verdict, any slices, and the terms on which they hold."""
    scores = ([name, f"{right:,}", f"{right / result.examples:.4f}"] for name, right in result.right.items())
    parts = [
        f"{len(result.right)} models on the same {result.examples:,} {result.unit}s:\n"
        + table(["model", "right", "accuracy"], scores),
        table(["model", "verdict", "model", "true lead", "to settle"], map(_pair_cells, result.pairs)),
    ]
    if result.slices:
        rows = ([name, f"{part.examples:,}", _orders(part)] for name, part in result.slices.items())
        parts.append(table(["slice", f"{result.unit}s", "proved better"], rows))
    return "\n\n".join([*parts, *map(paragraph, _terms(result))])


def _pair_cells(pair: Pair) -> list[str]:
    interval = f"{_round_down(pair.at_least)} to {round_up(pair.at_most)}"
    if pair.separated:
        return [pair.first, "better than", pair.second, interval, ""]
    settle = "tied" if pair.items_to_settle is None else f"about {pair.items_to_settle:,}"
    return [pair.first, "not separated from", pair.second, interval, settle]


def _round_down(bound: float) -> str:
    return f"-{round_up(-bound)}" if bound < 0 else round_up(-bound).removeprefix("-")


def _orders(ranking: Ranking) -> str:
    by_winner = groupby(ranking.better, key=lambda pair: pair[0])
    orders = (f"{winner} > {', '.join(loser for _, loser in pairs)}" for winner, pairs in by_winner)
    return "; ".join(orders) or ("too small to say" if ranking.too_small else "not separated")


def _terms(result: Comparison) -> list[str]:
    terms = [
        f"Except with probability {result.delta!r}, every order and every interval above is true, assuming "
        f"that {result.assumes}. The lead is the first model's accuracy on a fresh {result.unit} less the "
        "second's."
    ]
    if result.wrong_means:
        name, meaning = next(iter(result.wrong_means.items()))
        terms.append(
            f"For {name}, each {result.unit} is wrong {meaning}. JSON gives the rule for every model."
        )
    if result.not_separated:
        terms.append(
            f'Not separated does not mean equal. "To settle" estimates the {result.unit}s in a new test that '
            f"would separate the pair 4 times in 5, if the lead seen is the true one. Adding {result.unit}s "
            "until a pair separates voids the guarantee."
        )
    return terms
