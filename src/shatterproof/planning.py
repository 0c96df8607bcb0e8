"""How many examples a target error takes, by each method that applies."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from functools import partial
from math import ceil, floor, log, sqrt
from numbers import Real
from typing import Any, Literal

from shatterproof import bounds
from shatterproof.bounds.aliases import Supervision
from shatterproof.bounds.autoregressive import e2e_vc_bounds
from shatterproof.bounds.checks import MAX_COUNT, check_certificate_delta, check_count, check_epsilon
from shatterproof.bounds.search import least_count
from shatterproof.bounds.vc import GHOSTS_PER_EXAMPLE, hypergeometric_meets
from shatterproof.errors import InputError

type Bound = Callable[..., float]  # of the keywords `errors` and `n`

_TEETH_CHECKED = 8  # below the one that bisection finds


@dataclass(frozen=True, slots=True, kw_only=True)
class Need:
    """One method's count of examples.

    A *sufficient* count certifies the target, provided that the model then makes at most `errors`
    mistakes. A *necessary* count is what every learner needs on some distribution, not on yours.
    """

    method: str
    kind: Literal["sufficient", "necessary"]
    examples: int
    errors: int | None = None
    supervision: Supervision | None = None  # what the learner sees, where there are steps
    applies_to: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    """The examples that each method needs for an error of `epsilon`, except with probability `delta`."""

    epsilon: float
    delta: float
    agnostic: bool  # whether epsilon is the excess over the best error in the class
    steps: int | None
    e2e_vc_at_most: int | None  # the bound on D(steps) behind the counts of answers
    methods: tuple[Need, ...]
    over_limit: tuple[str, ...]  # methods that need more than 10^12 examples

    def examples(self, method: str, supervision: Supervision | None = None) -> int:
        """Return one method's count. If it has one for traces and one for answers, say which is meant."""
        found = [n for n in self.methods if n.method == method and supervision in (None, n.supervision)]
        if not found:
            raise KeyError(method)
        if supervision is None and (len(found) > 1 or f"{method} (answers)" in self.over_limit):
            raise InputError(f"{method} needs one count of traces and another of answers: pass supervision.")
        return found[0].examples

    def as_dict(self) -> dict[str, Any]:
        """Return the plan as it is written in JSON."""
        return asdict(self)


def plan(
    *,
    epsilon: float,
    delta: float = 0.05,
    errors: float = 0,
    vc: int | None = None,
    kernel_size: int | None = None,
    steps: int | None = None,
    littlestone: int | None = None,
    atdim: int | None = None,
    agnostic: bool = False,
) -> Plan:
    """Count the examples that an error of at most `epsilon` takes. Choose a method before seeing the data.

    Parameters
    ----------
    errors
        The mistakes to allow for: a count or, below 1, a share of the examples.
    vc
        The VC dimension of the class; with `steps`, of the next-token generators.
    kernel_size
        How many examples a compression scheme keeps.
    steps
        The length of a chain of thought. Learning from traces is then set against learning from answers.
    littlestone, atdim
        Other dimensions of the generators, which may lower the count of answers.
    agnostic
        Make `epsilon` the excess over the best error in the class, whatever that error is.

    Examples
    --------
    >>> plan(epsilon=0.01).examples("holdout")
    299
    >>> plan(epsilon=0.05, kernel_size=10).examples("compression")
    430
    """
    check_certificate_delta(delta)
    epsilon = check_epsilon(epsilon)
    target = _Target(epsilon, float(delta), _allowance(errors, epsilon))
    if steps is not None:
        steps = check_count("steps", steps, least=1)
        if vc is None and kernel_size is None:
            raise InputError("steps needs the VC dimension of the generators (vc), or a kernel size.")
    if (littlestone is not None or atdim is not None) and (steps is None or vc is None):
        raise InputError("littlestone and atdim bound the count of final answers: they need steps and vc.")
    if littlestone is not None and vc is not None and littlestone < vc:
        raise InputError(f"littlestone={littlestone}, but that dimension is never below vc={vc}.")
    if agnostic and (vc is None or errors or kernel_size is not None or steps is not None):
        raise InputError("an agnostic plan needs vc, and takes no errors, kernel size or steps.")

    needs = [] if agnostic else [target.least("holdout", bounds.holdout, "testing any one model")]
    if kernel_size is not None:
        found = _compression_needs(target, check_count("kernel_size", kernel_size))
        needs += [replace(need, supervision="traces" if steps else None) for need in found]
    answers_vc = None
    if vc is not None:
        vc = check_count("vc", vc, least=1)
        if agnostic:
            needs += _agnostic_needs(target, vc)
        elif steps is None:
            needs += [*_class_needs(target, vc), *_necessary(target, vc, "every class of this VC dimension")]
        else:
            answers_vc = min(e2e_vc_bounds(steps=steps, vc=vc, littlestone=littlestone, atdim=atdim).values())
            # Only with VC alone is the worst class known: `vc` chain classes side by side have D(T) = vc T.
            hardest = vc * steps if littlestone is None and atdim is None else 0
            needs += _supervised_needs(target, "traces", vc, steps, vc if hardest else 0)
            needs += _supervised_needs(target, "answers", min(answers_vc, MAX_COUNT), 1, hardest)
    within = [need for need in needs if need.examples <= MAX_COUNT]
    return Plan(
        epsilon=epsilon,
        delta=target.delta,
        agnostic=agnostic,
        steps=steps,
        e2e_vc_at_most=answers_vc,
        methods=tuple(sorted(within, key=lambda need: (need.kind == "necessary", need.examples))),
        over_limit=tuple(
            need.method + (f" ({need.supervision})" if need.supervision else "")
            for need in needs
            if need.examples > MAX_COUNT
        ),
    )


def _allowance(errors: float, epsilon: float) -> int | Fraction:
    if not isinstance(errors, Real) or not 0 <= errors <= MAX_COUNT or (errors > 1 and errors % 1):
        raise InputError(f"errors={errors!r} must be a count of mistakes, or a share of them below 1.")
    if not errors % 1:
        return int(errors)
    if errors >= epsilon:
        raise InputError(
            f"no number of examples certifies {epsilon} for a model that is wrong on {errors} of them."
        )
    return Fraction(str(errors))


@dataclass(frozen=True, slots=True)
class _Target:
    epsilon: float
    delta: float
    allowance: int | Fraction  # of mistakes: a count, or a share of the examples

    def least(self, method: str, bound: Bound, applies_to: str) -> Need:
        """Find the least n at which a bound that falls with n meets the target."""
        return self.search(method, lambda **sample: bound(**sample) <= self.epsilon, least_count, applies_to)

    def search(
        self, method: str, meets: Callable[..., bool], search: Callable[..., int | None], applies_to: str
    ) -> Need:
        """Find the mistakes to allow, then `search` for the least n that `meets` the target with them."""

        def enough(errors: int, n: int) -> bool:
            return errors < n and meets(errors=errors, n=n, delta=self.delta)

        share = self.allowance
        if isinstance(share, int):
            errors, least, most = share, 1, MAX_COUNT
        else:  # try each count of mistakes on the most examples of which it is at least that share
            last = floor(share * MAX_COUNT)
            errors = least_count(lambda errors: enough(errors, floor(errors / share)), most=last) or last + 1
            least, most = floor((errors - 1) / share) + 1, min(MAX_COUNT, floor(errors / share))
        examples = search(partial(enough, errors), least, most) or MAX_COUNT + 1
        return Need(method=method, kind="sufficient", examples=examples, errors=errors, applies_to=applies_to)

    def search_teeth(self, enough: Callable[[int], bool], least: int, most: int) -> int | None:
        """Search the hypergeometric bound, a whole count over 4n, which is not monotone in n.

        It first meets epsilon at an n where the count that epsilon allows has just risen.
        """
        slope = GHOSTS_PER_EXAMPLE * Fraction(self.epsilon)

        def start(count: int) -> int:
            return min(most, max(least, ceil(count / slope)))

        first, last = floor(least * slope), ceil(most * slope)
        found = least_count(lambda count: enough(start(count)), first, last)
        if found is None:
            return None
        return next(filter(enough, map(start, range(found - _TEETH_CHECKED, found + 1))))


def _compression_needs(target: _Target, k: int) -> Iterator[Need]:
    def loop(*, errors: int, n: int, delta: float) -> float:
        return bounds.compression(kernel_size=min(n, k + errors), n=n, delta=delta)

    def any_scheme(*, errors: int, n: int, delta: float) -> float:
        if n <= k + errors:
            return 1.0
        return bounds.littlestone_warmuth(kernel_size=k, errors=errors, n=n, delta=delta, fixed_size=True)

    yield target.least("compression", loop, f"the loop, stopping at a kernel of {k:,}")
    yield target.least("littlestone_warmuth", any_scheme, f"any scheme that always keeps {k:,}")
    if not target.allowance:
        stable = _without_errors(partial(bounds.stable_compression, max_size=k))
        yield target.least("stable_compression", stable, f"a stable scheme of size {k:,}")


def _class_needs(target: _Target, vc: int, steps: int = 1) -> Iterator[Need]:
    member = "any member of the class"
    for name, exact in ("hypergeometric", False), ("hypergeometric_exact_growth", True):
        meets = partial(hypergeometric_meets, target.epsilon, vc=vc, steps=steps, exact_growth=exact)
        yield target.search(name, meets, target.search_teeth, member)
    for closed_form in bounds.vapnik_relative, bounds.vapnik_absolute, bounds.massart:
        yield target.least(closed_form.__name__, partial(closed_form, vc=vc, steps=steps), member)
    if not target.allowance:
        yield target.least("blumer", _without_errors(partial(bounds.blumer, vc=vc, steps=steps)), member)
        if steps == 1:
            vote = _without_errors(partial(bounds.hanneke, vc=vc))
            yield target.least("hanneke", vote, "Hanneke's vote, with no noise")


def _supervised_needs(
    target: _Target, supervision: Supervision, vc: int, steps: int, hardest: int
) -> Iterator[Need]:
    necessary = _necessary(target, hardest, "the hardest class of generators of this VC dimension")
    for need in (*_class_needs(target, vc, steps), *necessary):
        yield replace(need, supervision=supervision)


def _agnostic_needs(target: _Target, vc: int) -> Iterator[Need]:
    """ERM is within epsilon of the best once its own gap, plus the best member's (Hoeffding), is."""

    def excess(gap: Bound, *, errors: int, n: int, delta: float) -> float:
        return gap(errors=errors, n=n, vc=vc, delta=delta / 2) + sqrt(log(2 / delta) / (2 * n))

    for gap in bounds.vapnik_absolute, bounds.massart:
        need = target.least(gap.__name__, partial(excess, gap), "a member with the fewest errors")
        yield replace(need, errors=None)
    yield from _necessary(target, vc, "every class of this VC dimension", agnostic=True)


def _necessary(target: _Target, vc: int, applies_to: str, *, agnostic: bool = False) -> Iterator[Need]:
    """Apply the lower bounds whose conditions hold. They concern a learner, so not a count of mistakes."""
    lower_bounds: dict[str, Callable[..., float]] = {}
    if vc >= 2 and not target.allowance:  # two shattered points make the three hypotheses that Blumer needs
        lower_bounds["blumer_lower"] = bounds.blumer_lower
        lower_bounds["ehrenfeucht_lower"] = partial(bounds.ehrenfeucht_lower, vc=min(vc, MAX_COUNT))
    if agnostic:
        lower_bounds["agnostic_lower"] = partial(bounds.agnostic_lower, vc=vc)
    for method, lower_bound in lower_bounds.items():
        try:
            examples = lower_bound(epsilon=target.epsilon, delta=target.delta)
        except InputError:  # the theorem says nothing at this epsilon and delta
            continue
        examples = ceil(min(examples, MAX_COUNT + 1))
        yield Need(method=method, kind="necessary", examples=examples, applies_to=applies_to)


def _without_errors(bound: Bound) -> Bound:
    return lambda errors, n, delta: bound(n=n, delta=delta)
