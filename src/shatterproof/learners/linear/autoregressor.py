"""The linear autoregressor of Hanneke, Mehalel and Moran (Theorem 7.7), as a stable compression scheme."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from shatterproof.bounds.checks import MAX_WINDOW, check_count, check_window
from shatterproof.compression.margin import Optimum, Refutation, Separator
from shatterproof.errors import InputError
from shatterproof.learners.base import State, TraceLearner
from shatterproof.learners.linear.aim import separate
from shatterproof.learners.linear.diagnosis import Diagnosis, Place, investigate
from shatterproof.learners.linear.packed import Column, PackedTraces, is_matrix
from shatterproof.learners.linear.rule import Rule
from shatterproof.learners.linear.windows import Windows
from shatterproof.traces import Indices, Texts, TextsLike, Traces

MAX_GENERATED = 4 * 10**9  # tokens in one call of `predict`
_MAX_DIGITS = 8 * MAX_WINDOW  # hexadecimal; Hadamard's bound keeps every exact weight shorter
_TERMS_SHOWN = 16


@dataclass(frozen=True, kw_only=True)
class _Saved:
    """A fit as a model file holds it. Integers are in hexadecimal, as JSON readers round large ones."""

    numerators: list[str]
    denominator: str
    kernel: list[int] | None
    refutation: list[tuple[int, int]] | None
    culprit: tuple[int, int] | None
    steps: int | None
    failure: str | None


@dataclass(eq=False)
class LinearAutoregressor(TraceLearner):
    """Learns chains of bits in which a bit is 1 exactly if ``coef_ @ (last bits) + intercept_ >= 0``.

    Of the rules that fit with a margin of 1, it finds the one of least norm, the intercept included.
    That rule is unique, and at most ``window + 1`` of the traces determine it, however long they are.

    Traces are strings of 0 and 1, or arrays with a trace a row. A prompt is padded with zeros on the
    left, and may end in a separator such as ``=``.

    Attributes
    ----------
    separator_
        The weights, oldest bit first, and then the intercept, as exact fractions. These are what predict.
    coef_, intercept_
        The same as floats.
    kernel_
        The indices of traces that alone give the same rule; None if no rule was found to fit.
    refutation_
        If no rule fits, at most ``window + 2`` pairs of trace and position that prove it; else None.
    culprit_
        The pair most likely to be corrupt, or None.

    Examples
    --------
    >>> model = LinearAutoregressor(window=2).fit(["00", "01", "10", "11"], ["1001", "0010", "0100", "0010"])
    >>> model.coef_.tolist(), model.intercept_, model.kernel_.tolist()
    ([-2.0, -2.0], 1.0, [0])
    >>> model.predict(["1"], steps=7)
    ['0010010']
    """

    window: int
    fit_version: ClassVar[int] = 1

    @property
    def stable_size(self) -> int:
        """The most traces that a kernel can have."""
        return check_window(self.window) + 1

    @property
    def told_length(self) -> bool:
        """There is no end mark."""
        return True

    @property
    def coef_(self) -> NDArray[np.float64]:
        """The weights as floats, oldest bit first."""
        self._require_fitted()
        return self.separator_.as_floats()[:-1]

    @property
    def intercept_(self) -> float:
        """The intercept as a float."""
        self._require_fitted()
        return self.separator_.numerators[-1] / self.separator_.denominator

    def fit(self, prompts: TextsLike, chains: TextsLike) -> Self:
        """Find the rule. If none fits, find one for the traces that are left once suspects are set aside."""
        traces = PackedTraces.of(prompts, chains, check_window(self.window))
        traces.require_bits()
        windows = Windows(traces)
        outcome = separate(windows)
        shortest, longest = traces.chains.length_range
        self._steps = longest if shortest == longest else None
        self.kernel_: Indices | None = None
        self.refutation_: list[Place] | None = None
        self.culprit_: Place | None = None
        self._failure: str | None = None
        if isinstance(outcome, Optimum):
            self.separator_ = outcome.separator
            self.kernel_ = np.array(sorted({trace for trace, _ in windows.places(outcome.support)}), np.int64)
        elif isinstance(outcome, Refutation):
            diagnosis, self.separator_ = investigate(traces, outcome)
            self.refutation_, self.culprit_ = diagnosis.refutation, diagnosis.culprit
            self._failure = _explain(diagnosis, traces.window)
        else:
            self.separator_ = outcome.guess
            self._failure = (
                "if a linear rule fits, its margin is too small for floats, and exact arithmetic reached "
                "its limit of work before it could find the rule or prove that there is none"
            )
        return self

    def predict(self, prompts: TextsLike, steps: int | None = None) -> Any:
        """Generate `steps` bits after each prompt: an array for an array, and otherwise strings.

        `steps` may be left out if the training chains all had one length.
        """
        self._require_fitted()
        if steps is None and (steps := self._steps) is None:
            raise InputError(
                "the training chains differ in length, so steps must say how many bits to generate."
            )
        column = Column.of(prompts, "prompts")
        steps = check_count("steps", steps, most=MAX_GENERATED // max(1, column.traces))
        tokens, offsets = np.empty(column.traces * steps, np.uint8), np.arange(column.traces + 1) * steps
        traces = PackedTraces(column, Column(tokens, offsets, steps, column.zero), self._fitted_window)
        traces.require_bits()
        traces.generate(Rule.predicting(self.separator_))
        return tokens.reshape(column.traces, steps) if is_matrix(prompts) else list(Texts(tokens, offsets))

    def first_mistakes(self, prompts: TextsLike, chains: TextsLike) -> Indices:
        """For each trace, the first position where `predict` departs from the chain, or -1.

        A third symbol is a mistake. In a prompt, which `predict` would refuse, it is one at position 0.
        """
        self._require_fitted()
        traces = PackedTraces.of(prompts, chains, self._fitted_window)
        return traces.first_mistakes(Rule.predicting(self.separator_))

    @property
    def _fitted_window(self) -> int:
        return len(self.separator_.numerators) - 1

    def why_not_learned(self) -> str | None:
        """Say why no rule was found for the training traces, or None."""
        self._require_fitted()
        return self._failure

    def describe(self) -> str:
        """Write the rule as an inequality. A long one is cut to its largest terms."""
        weights = self.coef_
        used = np.flatnonzero(weights)
        shown = np.sort(used[np.argsort(-np.abs(weights[used]), kind="stable")[:_TERMS_SHOWN]])
        terms = [f"{weights[j]:+.6g} x[-{len(weights) - j}]" for j in shown]
        if len(used) > len(shown):
            terms.append(f"+({len(used) - len(shown)} smaller terms)")
        score = " ".join(f"{term[0]} {term[1:]}" for term in [*terms, f"{self.intercept_:+.6g}"])
        score = score[2:] if score[0] == "+" else f"-{score[2:]}"
        return f"The next bit is 1 if {score} >= 0, and 0 otherwise, where x[-1] is the latest bit."

    def to_state(self) -> State:
        """Return the fit, for a model file."""
        self._require_fitted()
        saved = _Saved(
            numerators=list(map(hex, self.separator_.numerators)),
            denominator=hex(self.separator_.denominator),
            kernel=None if self.kernel_ is None else self.kernel_.tolist(),
            refutation=self.refutation_,
            culprit=self.culprit_,
            steps=self._steps,
            failure=self._failure,
        )
        return msgspec.to_builtins(saved), {}

    def from_state(self, state: State) -> Self:
        """Take a fit from a model file."""
        saved = msgspec.convert(state[0], _Saved)
        written = [*saved.numerators, saved.denominator]
        if len(saved.numerators) != self.stable_size or max(map(len, written)) > _MAX_DIGITS:
            raise ValueError("its weights do not suit its window")
        *numerators, denominator = (int(text, 16) for text in written)
        if denominator < 1 or max(map(abs, numerators)) >= denominator << 1000:
            raise ValueError("its weights are out of range")
        places = [*(saved.refutation or ()), saved.culprit or ()]
        counts = [saved.steps or 0, *(saved.kernel or ()), *(count for place in places for count in place)]
        if min(counts) < 0 or len(saved.kernel or ()) > self.stable_size:
            raise ValueError("its kernel or its refutation is impossible")
        self.kernel_ = None if saved.kernel is None else np.array(saved.kernel, np.int64)
        self.separator_ = Separator(tuple(numerators), denominator)
        self.refutation_, self.culprit_ = saved.refutation, saved.culprit
        self._steps, self._failure = saved.steps, saved.failure
        return self


def require_bits(traces: Traces) -> None:
    """Refuse traces that the linear learner cannot read, naming the line of the first."""
    PackedTraces.of(traces.prompts, traces.chains, 1).require_bits(traces.lines)


def diagnose(traces: Traces, window: int) -> Diagnosis | None:
    """Prove that no linear rule fits these traces, and look for the one to blame. None if there is no proof.

    >>> diagnose(Traces.of(["0", "1", "0", "0"], ["0", "1", "0", "1"]), window=1).refutation
    [(0, 0), (3, 0)]
    """
    packed = PackedTraces.of(traces.prompts, traces.chains, check_window(window))
    packed.require_bits(traces.lines)
    outcome = separate(Windows(packed))
    return investigate(packed, outcome)[0] if isinstance(outcome, Refutation) else None


def _explain(diagnosis: Diagnosis, window: int) -> str:
    """Give no index, which would mislead where the ladder has shuffled the traces."""
    proof = f"some training tokens contradict each other under every linear rule with a window of {window}"
    if diagnosis.culprit_alone:
        return f"{proof}. A rule does fit all the training traces but one, which is probably corrupt"
    return f"{proof}. Either the window is too short, or traces are corrupt, or the rule is not linear"
