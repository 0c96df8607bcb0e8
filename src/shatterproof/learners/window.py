"""Any scikit-learn classifier as a next-token generator that reads the last few characters."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import msgspec
import numpy as np
lazy from sklearn.ensemble import ExtraTreesClassifier

from shatterproof.bounds.checks import check_count, check_window
from shatterproof.errors import InputError
from shatterproof.learners.base import State, TraceLearner, clone
from shatterproof.learners.estimator_state import dump_estimator, load_estimator
from shatterproof.learners.window_rows import (
    CELLS_AT_ONCE,
    NOTHING,
    Codes,
    commonest,
    distinct_rows,
    inflate,
    last_codes,
    one_hot,
    symbols_of,
)
from shatterproof.progress import progress_bar
from shatterproof.traces import Indices, Texts, TextsLike, Traces

MAX_CELLS = 5 * 10**8  # in the training matrix, which takes four bytes for each
_HEADROOM = 4  # generation is cut off at this many times the longest training chain


def default_estimator() -> Any:
    """Return the classifier that ``learn --learner window`` uses. The cap on leaves bounds its memory."""
    return ExtraTreesClassifier(32, max_leaf_nodes=8192)


@dataclass(frozen=True, kw_only=True)
class _Found:
    """What a fit finds, beside the classifier."""

    alphabet: list[int]  # code points, in order
    cap: int  # the most tokens in a generated chain
    only_label: int | None  # where there is just one, which many classifiers refuse
    windows: int  # distinct ones, in the training chains
    ambiguous: int  # of those, the ones that were followed by more than one token
    missed: int  # and the ones whose commonest token the classifier does not give


@dataclass(eq=False)
class WindowLearner(TraceLearner):
    """Fits a clone of `estimator` to give each character of a chain from the `window` before it.

    A row has one column for each place in the window, oldest first, and each character of the training
    traces. The classifier sees every distinct window once, labelled with its commonest next character.
    Its `predict` must depend on the row alone.

    Parameters
    ----------
    end_mark
        Whether to learn where chains end. If they all have one length it stops there, and otherwise
        the end is one more label. With False, generation is told the length.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> model = WindowLearner(DecisionTreeClassifier(), window=2).fit(["a", "bc"], ["bcd", "d"])
    >>> model.predict(["a", "ab"])
    ['bcd', 'cd']
    """

    estimator: Any
    window: int
    end_mark: bool = True
    fit_version: ClassVar[int] = 1

    @property
    def told_length(self) -> bool:
        """Whether generation is told how long each chain is."""
        return not self.end_mark

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the settings, and if `deep` the estimator's too, so that the ladder can seed it."""
        inner = self.estimator.get_params() if deep and hasattr(self.estimator, "get_params") else {}
        return super().get_params() | {f"estimator__{name}": value for name, value in inner.items()}

    def set_params(self, **settings: Any) -> Self:
        """Change settings. Those of the estimator start with ``estimator__``."""
        inner = [name for name in settings if name.startswith("estimator__")]
        super().set_params(**{name: settings[name] for name in settings if name not in inner})
        if inner:
            self.estimator.set_params(**{name.removeprefix("estimator__"): settings[name] for name in inner})
        return self

    def fit(self, prompts: TextsLike, chains: TextsLike) -> Self:
        """Fit the classifier to the windows of these traces."""
        self._check_settings()
        traces = Traces.of(prompts, chains)
        alphabet = np.union1d(*(symbols_of(texts) for texts in (traces.prompts, traces.chains)))
        lengths = traces.chains.lengths
        longest = int(lengths.max(initial=0))
        learns_end = self.end_mark and bool((lengths < longest).any())
        pairs, counts = self._count_pairs(traces, alphabet, learns_end)
        windows, labels, ambiguous = commonest(pairs, counts)

        only_label = int(labels.max(initial=NOTHING)) if len(np.unique(labels)) < 2 else None
        self.estimator_, missed = clone(self.estimator), 0
        if only_label is None:
            rows = one_hot(windows, len(alphabet))
            self.estimator_.fit(rows, labels.astype(np.int64))
            missed = int(np.count_nonzero(self.estimator_.predict(rows) != labels))
        self._found = _Found(
            alphabet=alphabet.tolist(),
            cap=_HEADROOM * longest if learns_end else longest,
            only_label=only_label,
            windows=len(windows),
            ambiguous=ambiguous,
            missed=missed,
        )
        return self

    def _check_settings(self) -> None:
        check_window(self.window)
        if isinstance(self.estimator, type) or not all(
            hasattr(self.estimator, m) for m in ("fit", "predict")
        ):
            raise InputError(f"estimator={self.estimator!r:.60} must be a classifier, such as SVC().")

    def _count_pairs(self, traces: Traces, alphabet: Indices, with_end: bool) -> tuple[Codes, Indices]:
        """Return the distinct rows of a window and its next token, and how often each occurs."""
        pairs, counts = (
            np.zeros((0, self.window + 1), np.min_scalar_type(len(alphabet))),
            np.zeros(0, np.int64),
        )
        for more, _, _ in inflate(traces, alphabet, self.window, with_end):
            pairs, groups = distinct_rows(np.concatenate([pairs, more]))
            counts = np.bincount(groups, np.append(counts, np.ones(len(more)))).astype(np.int64)
            if len(pairs) * self.window * len(alphabet) > MAX_CELLS:
                raise InputError(
                    f"{len(pairs):,} distinct windows of {self.window} characters, from an alphabet of "
                    f"{len(alphabet)}, are past the window learner's limit of {MAX_CELLS:,} cells. "
                    "Use a shorter window or fewer traces."
                )
        return pairs, counts

    def _next_tokens(self, windows: Codes) -> Indices:
        """Ask the classifier once for each distinct window."""
        found = self._found
        if found.only_label is not None:
            return np.full(len(windows), found.only_label)
        distinct, groups = distinct_rows(windows)
        step = CELLS_AT_ONCE // (self.window * len(found.alphabet)) + 1
        batches = (
            one_hot(distinct[i : i + step], len(found.alphabet)) for i in range(0, len(distinct), step)
        )
        labels = np.concatenate([self.estimator_.predict(rows) for rows in batches])
        if labels.shape != (len(distinct),) or not np.isin(labels, np.arange(len(found.alphabet) + 1)).all():
            raise InputError("the estimator gave something other than a label: it must be a classifier.")
        return np.take(labels.astype(np.int64), groups)

    def predict(self, prompts: TextsLike, steps: int | None = None) -> list[str]:
        """Continue each prompt until the chain ends, or for at most `steps` characters."""
        self._require_fitted()
        texts, alphabet = Texts.of(prompts, "prompts"), np.array(self._found.alphabet, np.int64)
        steps = self._found.cap if steps is None else check_count("steps", steps)
        steps = min(steps, self._found.cap) if self.end_mark else steps
        windows, running = last_codes(texts, alphabet, self.window), np.arange(len(texts))
        owners, tokens = [running[:0]], [running[:0]]
        with progress_bar("generating", steps) as bar:
            while len(running) and len(tokens) <= steps:
                labels = self._next_tokens(windows)
                windows[:, :-1], windows[:, -1] = windows[:, 1:], labels
                windows, running = windows[labels != NOTHING], running[labels != NOTHING]
                owners.append(running)
                tokens.append(alphabet[labels[labels != NOTHING] - 1])
                bar.update()
        owner = np.concatenate(owners)
        order = np.argsort(owner, kind="stable")
        offsets = np.searchsorted(owner[order], np.arange(len(texts) + 1))
        return list(Texts(np.concatenate(tokens)[order].astype("<u4"), offsets))

    def first_mistakes(self, prompts: TextsLike, chains: TextsLike) -> Indices:
        """For each trace, where `predict` first departs from the chain; -1 where it never does."""
        self._require_fitted()
        traces, alphabet = Traces.of(prompts, chains), np.array(self._found.alphabet, np.int64)
        lengths, never = traces.chains.lengths, np.iinfo(np.int64).max
        cap = self._found.cap if self.end_mark else never
        mistakes = np.full(len(traces), never)
        for pairs, owners, positions in inflate(traces, alphabet, self.window, self.end_mark):
            given = np.where(positions < cap, self._next_tokens(pairs[:, :-1]), NOTHING)
            ends_early = (given == NOTHING) & (positions < lengths[owners])  # even at an unseen character
            wrong = (given != pairs[:, -1]) | ends_early
            np.minimum.at(mistakes, owners[wrong], positions[wrong])
        return np.where(mistakes == never, -1, mistakes)

    def why_not_learned(self) -> str | None:
        """Say why the training traces are not reproduced, or None if they are."""
        self._require_fitted()
        found = self._found
        if found.ambiguous:
            return (
                f"the last {self.window} characters do not settle the next one: {found.ambiguous:,} of the "
                f"{found.windows:,} distinct training windows go on in more than one way. Try a longer window"
            )
        if found.missed:
            name = type(self.estimator).__name__
            return f"the {name} is wrong on {found.missed:,} of its {found.windows:,} training windows"
        return None

    def describe(self) -> str:
        """Name the classifier, and say what it was fitted on."""
        self._require_fitted()
        found = self._found
        end = (
            f"Chains end after at most {found.cap:,}." if self.end_mark else "It is told each chain's length."
        )
        return (
            f"The {type(self.estimator).__name__} gives each character from the {self.window} before it. "
            f"It was fitted on {found.windows:,} distinct windows of {len(found.alphabet)} symbols. {end}"
        )

    def to_state(self) -> State:
        """Return the fit, for a model file. The bytes of equal classifiers need not be equal."""
        self._require_fitted()
        return msgspec.to_builtins(self._found), {"estimator": dump_estimator(self.estimator_)}

    def from_state(self, state: State) -> Self:
        """Take a fit from a model file."""
        self._check_settings()
        found = msgspec.convert(state[0], _Found)
        if (np.diff([-1, *found.alphabet, 0x110000]) <= 0).any():
            raise ValueError("its alphabet is not a sorted list of characters")
        if found.cap < 0 or not 0 <= (found.only_label or 0) <= len(found.alphabet):
            raise ValueError("its label or its length is impossible")
        estimator, columns = load_estimator(state[1]["estimator"]), self.window * len(found.alphabet)
        if getattr(estimator, "n_features_in_", columns) != columns or (
            found.only_label is None and not columns
        ):
            raise ValueError("its classifier does not suit its window")
        self.estimator = clone(estimator)  # with the seed that it was given
        self.estimator_, self._found = estimator, found
        return self
