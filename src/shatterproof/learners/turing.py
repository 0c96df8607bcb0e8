"""Learning a Turing machine from its traces, which is filling in its table."""

from dataclasses import dataclass

import numpy as np

from shatterproof.bounds.checks import check_count
from shatterproof.classes.turing import MAX_STATES, Situation, Step, Tape, TuringMachine, decode_steps
from shatterproof.learners.generator import GeneratorLearner
from shatterproof.traces import Indices, TextsLike, Traces


@dataclass(eq=False)
class TuringLearner(GeneratorLearner):
    """Fill in the table of a machine with `states` states, each entry from the least trace that shows it.

    `fit` sets ``table_``, ``generator_`` and ``kernel_``. A table has three entries a state, so this is a
    stable scheme of size ``3 states``, for traces of any length.
    """

    states: int

    @property
    def stable_size(self) -> int:
        """The most traces that a kernel ever holds."""
        return 3 * self.states

    def _learn(self, traces: Traces) -> TuringMachine:
        states = check_count("states", self.states, least=1, most=MAX_STATES)
        table: dict[Situation, Step] = {}
        kernel = set()
        for prompt, chain, index in sorted(
            zip(traces.prompts, traces.chains, range(len(traces)), strict=True)
        ):
            tape = Tape(prompt)
            for step in decode_steps(chain):
                if tape.situation not in table and max(tape.state, step[0]) <= states:
                    table[tape.situation] = step
                    kernel.add(index)
                tape.take(step)
        self.table_, self.kernel_ = table, np.array(sorted(kernel), np.int64)
        self._machine = TuringMachine(table)
        return self._machine

    def _continue(self, prompt: str, steps: int) -> str:
        return self._machine.trace(prompt, steps)

    def first_mistakes(self, prompts: TextsLike, chains: TextsLike) -> Indices:
        self._require_fitted()
        traces = Traces.of(prompts, chains)
        return np.array(list(map(self._first_mistake, traces.prompts, traces.chains, strict=True)), np.int64)

    def _first_mistake(self, prompt: str, chain: str) -> int:
        tape = Tape(prompt)
        for position, step in enumerate(decode_steps(chain)):
            if self._machine.step(tape) != step:
                return position
            tape.take(step)
        return -1

    def describe(self) -> str:
        self._require_fitted()
        entries = sorted(self.table_.items(), key=lambda entry: (entry[0][0], str(entry[0][1])))
        lines = [f"{situation} -> {step}".replace("None", "blank") for situation, step in entries]
        return "\n".join(["(state, symbol read) -> (state, symbol written, move)", *lines])
