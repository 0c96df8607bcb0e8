"""The rule learner on its suite and on published files: python -m benchmarks.rules [SECTION...]"""

import os
import sys
import tempfile
import time
import warnings
from pathlib import Path
from random import Random
from statistics import median

import numpy as np
lazy from sklearn.exceptions import ConvergenceWarning
lazy from sklearn.neural_network import MLPClassifier
lazy from sklearn.tree import DecisionTreeClassifier

import shatterproof as sp
from benchmarks.harness import print_table, run_process
from benchmarks.main_job import PUBLISHED, SCRATCHPADS, command
from benchmarks.suite import held_out as held_out_tasks
from benchmarks.suite import tuning

TRACES, TESTED, LEARNED = 200, 1000, 0.01


def error(model, prompts, chains):
    return float(model.wrong(prompts, chains).mean())


def _score(tasks, damage=lambda prompts, chains: (prompts, chains)):
    """Fit each task on 200 traces, and test it on others of the same size and of three times the size."""
    results = []

    def row(task):
        training, start = damage(*task.draw(TRACES, 0)), time.process_time()
        model = sp.RuleLearner(task.tokens).fit(*training)
        seconds = time.process_time() - start
        results.append((error(model, *task.draw(TESTED, 1)), error(model, *task.draw(TRACES, 2, 3)), seconds))
        return f"`{task.name}`", task.family, task.tokens, *results[-1]

    print_table(["task", "family", "tokens", "error", "3x as long", "seconds"], map(row, tasks))
    errors, longer, seconds = np.array(results).T
    learned = errors < LEARNED
    print(
        f"\nUnder 1% error: {learned.sum()} of {len(tasks)}. Of those, exact on inputs three times as long: "
        f"{(longer[learned] == 0).sum()}. Seconds: median {np.median(seconds):.1f}, most {seconds.max():.1f}."
    )


def tuned():
    """The tasks that the learner was developed on."""
    _score(tuning.TASKS)


def held_out():
    """The tasks that it was not developed on. Run this only at milestones."""
    _score(held_out_tasks.TASKS)


def damaged():
    """Every third tuned task, with 3% of its chains cut short, misspelled, or another prompt's."""

    def damage(prompts, chains):
        rng = Random(0)
        for i in rng.sample(range(TRACES), 6):
            at = rng.randrange(len(chains[i]))
            before, after = chains[i][:at], chains[i][at + 1 :]
            chains[i] = rng.choice(
                [before, before + after, before + rng.choice(chains[i]) + after, chains[i - 1]]
            )
        return prompts, chains

    _score(tuning.TASKS[::3], damage)


def multiplication():
    """Fit on the published validation file, and test on the test file."""
    valid, test = (sp.read_traces(PUBLISHED / f"mult_4x4_cot_{part}.txt") for part in ("valid", "test"))

    def row(tokens, traces):
        start = time.process_time()
        model = sp.RuleLearner(tokens).fit(valid.prompts[:traces], valid.chains[:traces])
        seconds = time.process_time() - start
        return tokens, traces, error(model, test.prompts, test.chains), seconds

    rows = (row(tokens, traces) for tokens in ("characters", "words") for traces in (TRACES, len(valid)))
    print_table(["tokens", "traces", "error on the test file", "seconds"], rows)


def scratchpads():
    """Fit on 100 traces of a published scratchpad. Test on the others, and on sums of up to 6 digits."""

    def row(name, task):
        traces, longer, results = sp.read_traces(PUBLISHED / name), sp.draw_task(f"{task}:6", 500, seed=0), []
        for seed in range(9):
            order = np.random.default_rng(seed).permutation(len(traces))
            training, test, start = traces.take(order[:100]), traces.take(order[100:]), time.process_time()
            model = sp.RuleLearner().fit(training.prompts, training.chains)
            seconds = time.process_time() - start
            results.append((*(error(model, part.prompts, part.chains) for part in (test, longer)), seconds))
        errors, six, seconds = zip(*results, strict=True)
        return f"`{name}`", median(errors), max(errors), median(six), six.count(0), median(seconds)

    headers = ["file", "median error", "worst of 9 seeds", "6 digits, median", "seeds exact there", "seconds"]
    print_table(headers, map(row, SCRATCHPADS, ("simple-scratchpad", "detailed-scratchpad"), strict=True))


def _corrupted(line, rng):
    """Change one digit of the answer."""
    place = rng.randrange(line.index("=") + 1, len(line) - 1)
    return (
        line[:place]
        + rng.choice([digit for digit in "0123456789" if digit != line[place]])
        + line[place + 1 :]
    )


def noise():
    """`learn` on a reversed-addition file in which a share of the lines have a wrong digit."""
    lines = (PUBLISHED / "add_7digit_reversed.txt").read_text().splitlines()

    def row(share, seed, path):
        rng = Random(seed)
        changed = set(rng.sample(range(1, len(lines) + 1), int(share * len(lines))))
        path.write_text("\n".join(_corrupted(x, rng) if i in changed else x for i, x in enumerate(lines, 1)))
        seconds, _, result = command("learn", path, "--seed", seed)
        listed = set(result["wrong_lines"])
        bound = result["certificate"]["error_at_most"]
        return (
            share,
            seed,
            bound,
            f"{len(listed & changed)} of {len(changed)}",
            len(listed - changed),
            seconds,
        )

    with tempfile.TemporaryDirectory() as folder:
        rows = (row(share, seed, Path(folder) / "sums.txt") for share in (0.01, 0.1) for seed in range(3))
        print_table(["corrupted", "seed", "bound", "listed", "listed falsely", "seconds"], rows)


def random_carry():
    """What `learn` says of the scratchpad whose carries are random."""
    seconds, _, result = command(
        "learn", PUBLISHED / "add_3digit_simple_scratchpad_random_carry.txt", "--seed", 0
    )
    print(f"\nAfter {seconds:.0f} s: {result['why_not_learned']}.")


def windows():
    """A decision tree and a small neural network that read the last 48 characters, on the same traces."""
    warnings.simplefilter("ignore", ConvergenceWarning)
    peers = {
        "decision tree": DecisionTreeClassifier(criterion="entropy", random_state=0),
        "network, 64 hidden units": MLPClassifier(
            (64,), learning_rate_init=0.01, max_iter=20, random_state=0
        ),
    }

    def row(name, peer):
        start, tasks, learner = time.process_time(), held_out_tasks.TASKS, sp.WindowLearner(peer, 48)
        errors = [error(learner.fit(*task.draw(TRACES, 0)), *task.draw(TESTED, 1)) for task in tasks]
        learned = f"{sum(found < LEARNED for found in errors)} of {len(tasks)}"
        return name, learned, median(errors), min(errors), time.process_time() - start

    headers = ["learner", "held-out tasks under 1%", "median error", "least error", "seconds in all"]
    print_table(headers, map(row, peers, peers.values(), strict=True))


def first_run():
    """`learn` on the built-in task with an empty cache of compiled code, and then again."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NUMBA_CACHE_DIR"] = folder
        runs = [run_process("-m", "shatterproof", "learn", "--seed", 0)[:2] for _ in range(2)]
        del os.environ["NUMBA_CACHE_DIR"]
    print_table(["run", "seconds", "MB"], [("first", *runs[0]), ("later", *runs[1])])


ON_FILES = (multiplication, scratchpads, noise, random_carry)
SECTIONS = {
    section.__name__: section for section in (tuned, held_out, damaged, windows, first_run, *ON_FILES)
}

if __name__ == "__main__":
    sp.RuleLearner().fit(*tuning.TASKS[0].draw(TRACES, 0))  # fills Numba's cache
    for name in sys.argv[1:] or SECTIONS:
        if PUBLISHED.exists() or SECTIONS[name] not in ON_FILES:
            SECTIONS[name]()
