"""Upper bounds on D(T), the VC dimension of a class of generators' answers after T steps.

Each counts the ways in which the class can answer m prompts, and finds where that falls below ``2^m``.
The orders of growth are those of Hanneke, Mehalel and Moran (2026) and Joshi et al. (2025).
"""

from math import e, log2

from shatterproof.bounds.checks import check_count
from shatterproof.bounds.growth import sauer
from shatterproof.bounds.search import least_count
from shatterproof.errors import InputError

MAX_STEPS = 10**7
_EXACT_BITS = 20_000  # a longer sum of binomials is replaced by its upper bound (e n / k)^k


def e2e_vc_bounds(
    *,
    steps: int,
    vc: int | None = None,
    littlestone: int | None = None,
    atdim: int | None = None,
    generators: int | None = None,
) -> dict[str, int]:
    """Return every upper bound on D(`steps`) that the given facts about a binary base class allow.

    An upper bound may stand in for any of the facts. The keys name the fact that each bound rests on:

    - ``vc``: a prompt's traces pass through at most ``2^T - 1`` strings, so D(T) grows at most linearly.
    - ``atdim``, which also needs `vc`: they branch at no more than ``sauer(T, atdim) - 1`` strings.
    - ``littlestone``: m traces take ``m T`` adaptive questions, so D(T) grows at most as ``log T``.
    - ``generators``: shattering m prompts takes ``2^m`` of them.

    >>> e2e_vc_bounds(steps=256, vc=1, atdim=1, littlestone=3)
    {'vc': 264, 'atdim': 11, 'littlestone': 37}
    """
    steps = check_count("steps", steps, least=1, most=MAX_STEPS)
    found = {}
    if vc is not None:
        vc = check_count("vc", vc)
        found["vc"] = _cap((1 << steps) - 1, vc)
    if atdim is not None:
        if vc is None:
            raise InputError("the bound from atdim also needs vc.")
        found["atdim"] = _cap(_most_traces(steps, check_count("atdim", atdim)) - 1, vc)
    if littlestone is not None:
        found["littlestone"] = _cap(steps, check_count("littlestone", littlestone))
    if generators is not None:
        found["generators"] = check_count("generators", generators, least=1).bit_length() - 1
    return found


def _cap(strings: int, dimension: int) -> int:
    """Return the largest m with ``2^m <= sauer(m strings, dimension)``.

    Sauer's bound is log-concave in its first argument, so the m that pass form an interval.
    """
    # No m past `most` passes, as sauer(n, k) <= (n + 1)^k.
    most = 2 * dimension * (strings.bit_length() + dimension.bit_length() + 4) + 1
    return (least_count(lambda m: m > _sauer_bits(m * strings, dimension), most=most) or most) - 1


def _is_short(n: int, k: int) -> bool:
    return min(n, k) * n.bit_length() <= _EXACT_BITS


def _sauer_bits(n: int, k: int) -> int:
    """Return the whole part of ``log2 sauer(n, k)``, or a little more where that sum is long."""
    if k >= n or k == 0:
        return min(n, k)
    if _is_short(n, k):
        return sauer(points=n, vc=k).bit_length() - 1
    return min(n, int(k * (log2(n) + log2(e / k)) * (1 + 1e-12)))


def _most_traces(steps: int, atdim: int) -> int:
    """Bound the leaves of a tree of height `steps` and leveled depth `atdim` (Lemma 6.11)."""
    if _is_short(steps, atdim):
        return sauer(points=steps, vc=atdim)
    return 1 << min(steps, _sauer_bits(steps, atdim) + 1)
