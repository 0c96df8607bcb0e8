"""Which models are provably more accurate than which, from their results on the same items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, starmap
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shatterproof.bounds.checks import check_certificate_delta
from shatterproof.bounds.paired import SIGN_SHARE, items_to_separate, paired_difference
from shatterproof.certification.holdout import independent_draws
from shatterproof.certification.sample import number_groups
from shatterproof.certification.slices import Slicing, wrong_groups
from shatterproof.errors import InputError
from shatterproof.traces import Indices, Mask

MAX_PAIRS = 10**6  # over all slices


@dataclass(frozen=True, slots=True, kw_only=True)
class Pair:
    """Two models, the `first` having been right at least as often, and the gap in their true accuracies."""

    first: str
    second: str
    only_first: int  # items that the first got right and the second wrong
    only_second: int
    difference: float  # as seen
    at_least: float
    at_most: float
    items_to_settle: int | None  # an estimate; None if they are separated, or tied

    @property
    def separated(self) -> bool:
        """Whether the first is proved to be the more accurate."""
        return self.at_least > 0

    def as_dict(self) -> dict[str, Any]:
        """Return the pair as it is written in JSON."""
        return {name: getattr(self, name) for name in self.__slots__} | {"separated": self.separated}


@dataclass(frozen=True, slots=True, kw_only=True)
class Ranking:
    """Every pair of models, on all the items or on one slice of them."""

    examples: int  # independent draws: groups where there are groups
    right: dict[str, int]  # how many each model got right, the most first
    pairs: tuple[Pair, ...]
    too_small: bool  # to order any pair, even if one model alone were always right

    @property
    def better(self) -> list[tuple[str, str]]:
        """The pairs in which the first model is proved to be more accurate than the second."""
        return [(pair.first, pair.second) for pair in self.pairs if pair.separated]

    @property
    def not_separated(self) -> list[tuple[str, str]]:
        """The pairs whose order is not proved. That is no proof that they are equal."""
        return [(pair.first, pair.second) for pair in self.pairs if not pair.separated]

    def as_dict(self) -> dict[str, Any]:
        """Return the ranking as it is written in JSON."""
        verdicts = {"better": self.better, "not_separated": self.not_separated}
        counts = {"examples": self.examples, "too_small": self.too_small, "right": self.right}
        return verdicts | counts | {"pairs": [pair.as_dict() for pair in self.pairs]}


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison(Ranking):
    """A ranking whose orders and intervals, its slices' too, all hold except with probability `delta`."""

    delta: float
    unit: str
    assumes: str
    wrong_means: dict[str, str] = field(default_factory=dict)  # for each model, where it was scored here
    slices: dict[str, Ranking] = field(default_factory=dict)

    def as_dict(self) -> dict[str, Any]:
        """Return the comparison as it is written in JSON."""
        terms = {name: getattr(self, name) for name in ("delta", "unit", "assumes", "wrong_means")}
        slices = {name: ranking.as_dict() for name, ranking in self.slices.items()}
        return Ranking.as_dict(self) | terms | ({"slices": slices} if slices else {})


def compare(
    correct: Mapping[str, ArrayLike], *, delta: float = 0.05, groups: ArrayLike | None = None
) -> Comparison:
    """Order models by their accuracy on the same items, as far as the results prove it.

    Parameters
    ----------
    correct
        For each model's name, whether it was right on each item: a dict or a data frame of 1s and 0s.
        The models must have been trained and chosen without these items.
    groups
        A label for each item, if it is the groups that were drawn independently. A group is wrong if
        any of its items is.

    Examples
    --------
    >>> result = compare({"a": [1] * 90 + [0] * 10, "b": [1] * 70 + [0] * 30, "c": [1] * 68 + [0] * 32})
    >>> result.better, result.not_separated
    ([('a', 'b'), ('a', 'c')], [('b', 'c')])
    """
    if not hasattr(correct, "items"):
        raise InputError("give a dict or a data frame, with each model's name and its verdicts.")
    columns = list(correct.items())
    wrong = {str(name): _wrong(name, verdicts) for name, verdicts in columns}
    if len(wrong) < len(columns):
        raise InputError("two of the models have the same name.")
    if len(sizes := {len(marks): name for name, marks in wrong.items()}) > 1:
        found = ", ".join(f"{name!r} has {size:,}" for size, name in sizes.items())
        raise InputError(f"the models must have results for the same items, but {found}.")
    indexes = [index for _, series in columns if hasattr(index := getattr(series, "index", None), "equals")]
    if not all(indexes[0].equals(index) for index in indexes):  # type: ignore[union-attr]
        raise InputError("the series have different indexes: put the same items in the same order.")
    numbers = None if groups is None else number_groups(groups, next(iter(sizes), 0))
    return compare_marks(wrong, delta=delta, groups=numbers)


def compare_marks(
    wrong: Mapping[str, Mask], *, delta: float, groups: Indices | None = None, slicing: Slicing | None = None
) -> Comparison:
    """Do as `compare` does, given where each model is wrong. With slices, half of delta goes to them."""
    check_certificate_delta(delta)
    names, slice_names = list(wrong), [] if slicing is None else slicing.names
    if len(names) < 2:
        raise InputError(f"a comparison takes at least two models, not {len(names)}.")
    if (pairs := len(names) * (len(names) - 1) // 2 * (1 + len(slice_names))) > MAX_PAIRS:
        raise InputError(f"that would compare {pairs:,} pairs; the limit is {MAX_PAIRS:,}.")
    marks = np.array([wrong_groups(wrong[name], groups) for name in names])
    unit = "item" if groups is None else "group"
    share = float(delta) / (2 if slice_names else 1)
    overall = _rank(names, marks, share)
    result = Comparison(
        examples=overall.examples,
        right=overall.right,
        pairs=overall.pairs,
        too_small=overall.too_small,
        delta=float(delta),
        unit=unit,
        assumes=f"the models were trained and chosen without these {unit}s, "
        f"and that {independent_draws(unit)}",
    )
    if slicing is None:
        return result
    codes = _slice_of_each_draw(slicing, groups)
    ends = np.cumsum(np.bincount(codes, minlength=len(slice_names)))
    parts = np.split(marks[:, np.argsort(codes, kind="stable")], ends[:-1], axis=1)
    rankings = [_rank(names, part, share / len(parts)) for part in parts]
    return replace(result, slices=dict(zip(slice_names, rankings, strict=True)))


def _rank(names: Sequence[str], wrong: Mask, delta: float) -> Ranking:
    """Bound each model's lead over each other one, with an equal share of delta for every ordered pair."""
    n, errors = wrong.shape[1], np.count_nonzero(wrong, axis=1)
    order = np.argsort(errors, kind="stable").tolist()
    bits = np.packbits(wrong, axis=1)
    wins = np.array([np.bitwise_count(bits & ~own).sum(axis=1, dtype=np.int64) for own in bits])
    share = delta / (len(names) * (len(names) - 1))
    leads, counts = paired_difference(wins=wins, losses=wins.T, n=n, delta=share).tolist(), wins.tolist()

    def pair(first: int, second: int) -> Pair:
        won, lost, lead = counts[first][second], counts[second][first], leads[first][second]
        return Pair(
            first=names[first],
            second=names[second],
            only_first=won,
            only_second=lost,
            difference=(won - lost) / n,
            at_least=lead,
            at_most=-leads[second][first],
            items_to_settle=None if lead > 0 else items_to_separate(wins=won, losses=lost, n=n, delta=share),
        )

    return Ranking(
        examples=n,
        right={names[model]: n - int(errors[model]) for model in order},
        pairs=tuple(starmap(pair, combinations(order, 2))),
        too_small=0.5**n >= SIGN_SHARE * share,
    )


def _slice_of_each_draw(slicing: Slicing, groups: Indices | None) -> NDArray[np.integer[Any]]:
    if groups is None:
        return slicing.codes
    codes = np.empty(groups.max() + 1, slicing.codes.dtype)
    codes[groups] = slicing.codes
    if (split := codes[groups] != slicing.codes).any():
        row = split.argmax()
        one, other = slicing.names[slicing.codes[row]], slicing.names[codes[groups[row]]]
        raise InputError(
            f"--by {slicing.column} splits a group between {one!r} and {other!r}. To compare on one such "
            f"slice, use --where '{slicing.column}={one}'."
        )
    return codes


def _wrong(name: object, verdicts: ArrayLike) -> Mask:
    array = np.asarray(verdicts)
    if array.ndim != 1 or not len(array):
        raise InputError(f"{name!r} needs a list of verdicts, one for each item.")
    if array.dtype.kind in "biuf":
        clear = (array == 0) | (array == 1)
    else:
        clear = np.array([isinstance(one, Real | np.bool_) and one in (0, 1) for one in array])
    if not clear.all():
        item = int(clear.argmin())
        raise InputError(
            f"item {item} of {name!r} is {array.item(item)!r}; a verdict is 1 or 0, True or False."
        )
    return ~array.astype(np.bool_)
