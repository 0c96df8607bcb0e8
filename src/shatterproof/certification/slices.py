"""Certificates for every slice of a hold-out at once.

Given which draws fall in which slice, each slice is a hold-out of its own, of a size that is known. So
giving each an equal share of delta makes all of them true together, except with probability delta. The
overall bound has spent a delta of its own, so it and the slices hold together except with twice that.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import fsum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shatterproof import bounds
from shatterproof.errors import InputError
from shatterproof.results import Certificate
from shatterproof.traces import Indices, Mask

MAX_SLICES = 10_000
_SAYS_LITTLE = 0.25  # a slice is too small if its bound would be above this even with no error


@dataclass(frozen=True, slots=True)
class Slicing:
    """Which slice each row is in: row ``i`` has ``names[codes[i]]`` in `column`."""

    column: str
    names: Sequence[str]
    codes: NDArray[np.integer[Any]]

    def __post_init__(self) -> None:
        if len(self.names) > MAX_SLICES:
            raise InputError(
                f"--by {self.column} makes {len(self.names):,} slices; the limit is {MAX_SLICES:,}."
            )


@dataclass(frozen=True, slots=True, kw_only=True)
class Slice:
    """One slice's certificate, whose `delta` is the slice's share."""

    examples: int  # the tested draws in it
    too_small: bool  # to say anything, even with no error
    certificate: Certificate

    def as_dict(self) -> dict[str, Any]:
        """Return the slice as it is written in JSON."""
        return {
            "examples": self.examples,
            "too_small": self.too_small,
            "certificate": self.certificate.as_dict(),
        }


def certify_slices(
    overall: Certificate, slicing: Slicing, wrong: Mask, groups: Indices | None, tested: Indices | None = None
) -> dict[str, Slice]:
    """Certify the model of a hold-out on each slice of the rows that it was `tested` on (by default, all).

    The slices split the winning rung's share of delta, not the whole: the winner was chosen by these
    same rows, so the slices of every rung have to hold.
    """
    if overall.method != "holdout":
        raise InputError("--by needs rows that were held out, and a compression bound has none.")
    rows = slice(None) if tested is None else tested
    count = len(slicing.names)
    codes, marks, spanning = _draws(
        slicing.codes[rows], wrong[rows], None if groups is None else groups[rows], count
    )
    sizes, errors = np.bincount(codes, minlength=count), np.bincount(codes[marks], minlength=count)
    share = overall.winner.delta / count
    bound = cache(lambda errors, n: bounds.holdout(errors=errors, n=n, delta=share))
    assumes = overall.assumes + (", and that no slice is absent from the sample" if spanning else "")
    slices = {}
    for name, n, k in zip(slicing.names, sizes.tolist(), errors.tolist(), strict=True):
        rung = replace(overall.winner, delta=share, tested_on=n, errors=k, error_at_most=bound(k, n))
        certificate = replace(
            overall,
            error_at_most=rung.error_at_most,
            delta=overall.delta / count,
            wrong_means=f"{overall.wrong_means}, counting only rows whose {slicing.column} is {name!r}",
            assumes=assumes,
            candidates=(rung,),
        )
        slices[name] = Slice(examples=n, too_small=bound(0, n) > _SAYS_LITTLE, certificate=certificate)
    return slices


def slices_delta(slices: dict[str, Slice]) -> float:
    """Return the chance that the bound of any slice is false."""
    return fsum(part.certificate.delta for part in slices.values())


def wrong_groups(wrong: Mask, groups: Indices | None) -> Mask:
    """Turn a mark for each row into one for each group. Groups are numbered from 0, with no gaps."""
    return wrong if groups is None else np.bincount(groups[wrong], minlength=groups.max() + 1) > 0


def weakest(overall: Certificate, slices: dict[str, Slice]) -> Certificate:
    """Return the certificate with the largest bound, which is the one that a requirement must hold for."""
    return max([overall, *(part.certificate for part in slices.values())], key=lambda one: one.error_at_most)


def _draws(
    codes: NDArray[Any], wrong: Mask, groups: Indices | None, count: int
) -> tuple[Indices, Mask, bool]:
    """Return each draw's slice and mark, and whether any group is a draw in several slices."""
    if groups is None or not len(groups):
        return codes, wrong, False
    pairs, pair_of = np.unique(groups * count + codes, return_inverse=True)
    return pairs % count, wrong_groups(wrong, pair_of), bool((np.diff(pairs // count) == 0).any())
