"""Kernels and errors of the chain-of-thought learners, and timings: ``python -m benchmarks.paper``."""

import sys
import time

import numpy as np

from benchmarks.harness import best_time, print_table, run_process
from benchmarks.linear import long_orbit_teacher
from shatterproof.classes.named import named_generators
from shatterproof.classes.separation import Separation
from shatterproof.compression.halfspaces import LinearProgram, MaximumMarginScheme
from shatterproof.compression.pairs import inflate
from shatterproof.compression.schemes import ChainScheme, ProductScheme
from shatterproof.dimensions.autoregressive import e2e_vc
from shatterproof.learners.lifted import LiftedLearner
from shatterproof.learners.rivals import AnswerMemoriser
from shatterproof.learners.token_vote import MajorityVoteLearner
from shatterproof.traces import Traces


def linear_sample(window, steps, traces, seed):
    """Return prompts and chains of whichever of 16 teachers visits the most windows on a short probe.

    The seed alone fixes the teacher and the prompts, whatever the steps.
    """
    random = np.random.default_rng(seed)
    prompts = random.integers(2, size=(traces, window))

    def run(teacher, starts, length):
        bits = np.hstack([starts, np.zeros((len(starts), length), int)])
        for step in range(length):
            bits[:, window + step] = bits[:, step : step + window] @ teacher[:-1] + teacher[-1] >= 0
        return starts, bits[:, window:]

    teachers = [np.array(long_orbit_teacher(window, random)) for _ in range(16)]
    longest = max(teachers, key=lambda teacher: count_windows(*run(teacher, prompts[:4], 2 * window**2)))
    return run(longest, prompts, steps)


def count_windows(prompts, chains):
    return len(inflate(Traces.of(prompts, chains), prompts.shape[1]).pairs)


def separation_errors(task, examples, runs, seed=0):
    """Return the mean errors on answers of the learners from answers and from traces."""
    random, prompts = np.random.default_rng(seed), np.array(task.prompts)
    errors = np.zeros(2)
    for _ in range(runs):
        chains = np.array(task.chains(random.integers(2, size=task.dimension)))
        answers = np.array([chain[-1] for chain in chains])
        seen = random.integers(task.dimension, size=examples)
        remembered = AnswerMemoriser().fit(prompts[seen], answers[seen]).predict(prompts)
        lifted = LiftedLearner(ProductScheme([ChainScheme()] * task.copies)).fit(prompts[seen], chains[seen])
        continued = [chain[-1] for chain in lifted.predict(prompts, task.steps)]
        errors += np.mean(answers != remembered), np.mean(answers != continued)
    return errors / runs


def kernels(seeds=7, traces=200):
    def row(steps):
        found = []
        for seed in range(seeds):
            prompts, chains = linear_sample(16, steps, traces, seed)
            start = time.process_time()
            vote = MajorityVoteLearner(LinearProgram(16), random_state=seed).fit(prompts, chains)
            middle = time.process_time()
            lifted = LiftedLearner(MaximumMarginScheme(16)).fit(prompts, chains)
            seconds = middle - start, time.process_time() - middle
            wrong = vote.wrong(prompts, chains).sum() + lifted.wrong(prompts, chains).sum()
            sizes = len(vote.kernel_), len(vote.side_information_), len(vote.generator_.voters)
            found.append(
                [count_windows(prompts, chains), *sizes, seconds[0], len(lifted.kernel_), seconds[1], wrong]
            )
        *medians, _ = np.median(found, axis=0).tolist()
        return [steps, *(f"{round(median, 2):g}" for median in medians), int(np.sum(found, axis=0)[-1])]

    LiftedLearner(MaximumMarginScheme(16)).fit(*linear_sample(16, 4, 20, 0))
    headers = ["T", "windows", "vote: kernel", "bits", "voters", "s", "margin: kernel", "s", "traces wrong"]
    print_table(headers, map(row, (4, 16, 64, 256, 1024)))


def separation(runs=1000):
    def row(rate, steps, examples):
        task = Separation(rate, steps)
        simulated = separation_errors(task, examples, runs)
        exact = [task.expected_error(examples, supervision) for supervision in ("answers", "traces")]
        return [
            rate,
            steps,
            examples,
            *(f"{error:.4f}" for pair in zip(exact, simulated, strict=True) for error in pair),
        ]

    headers = ["rate", "T", "examples", "answers: exact", "simulated", "traces: exact", "simulated"]
    print_table(headers, (row(*case) for case in [("linear", 16, 17), ("sqrt", 64, 15), ("log", 64, 14)]))


def dimensions():
    def row(name, last):
        generators = named_generators(name, last)
        e2e_vc(generators, 1)
        warm = best_time(lambda: e2e_vc(generators, range(1, last + 1)), repeats=1)
        command = ["-m", "shatterproof", "dims", "--class", name, "--steps", f"1..{last}"]
        return [name, len(generators), len(generators.prompts), last, warm, *run_process(*command)[:2]]

    cases = [("linear:4", 16), ("chain:10", 10), ("rate:sqrt", 64), ("tree:8", 256), ("parity:12", 16)]
    headers = ["class", "generators", "prompts", "T up to", "e2e_vc, s", "dims, s", "dims, MB"]
    print_table(headers, (row(*case) for case in cases))


if __name__ == "__main__":
    for part in sys.argv[1:] or ["kernels", "separation", "dimensions"]:
        {"kernels": kernels, "separation": separation, "dimensions": dimensions}[part]()
