"""The main job, through Python and the command line: python -m benchmarks.main_job [SECTION...]"""

import json
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np

import shatterproof as sp
from benchmarks.harness import SHARED, best_time, print_table, prototype, run_process
from shatterproof.results import round_up

PUBLISHED = SHARED / "data" / "traces"
REVERSED = [
    f"add_{kind}.txt"
    for kind in (
        "3digit_reversed",
        "3digit_reversed_sorted",
        "7digit_reversed",
        "binary_10bit_reversed",
        "binary_20bit_reversed",
    )
]
SCRATCHPADS = ["add_3digit_simple_scratchpad.txt", "add_3digit_detailed_scratchpad.txt"]
OTHERS = [
    "add_3digit_plain.txt",
    "add_3digit_simple_scratchpad_random_carry.txt",
    "mult_4x4_cot_valid.txt",
    "scan_simple_train_p8.txt",
    "gsm8k_test.jsonl",
]


def command(*arguments):
    seconds, megabytes, output = run_process("-m", "shatterproof", *arguments, "--json")
    return seconds, megabytes, json.loads(output)


def files():
    """Whole runs of `learn` on the published files: medians over seeds."""

    def row(name, seeds):
        runs = [command("learn", PUBLISHED / name, "--seed", seed) for seed in range(seeds)]
        results = [result for *_, result in runs]
        bound = median(result["certificate"]["error_at_most"] for result in results)
        split = sp.bounds.holdout(errors=0, n=results[0]["examples"] // 5)
        learned = f"{sum(result['learned'] for result in results)} of {seeds}"
        return f"`{name}`", learned, round_up(bound), round_up(split), median(run[0] for run in runs)

    rows = (row(name, 1 if name in OTHERS else 5) for name in [*REVERSED, *SCRATCHPADS, *OTHERS])
    print_table(["file", "seeds learned", "certified error", "80/20 at best", "seconds"], rows)


def five_traces():
    """How often five random traces give a rule that is exact on the whole file."""

    def row(name):
        traces = sp.read_traces(PUBLISHED / name)
        parts = (
            traces.take(np.random.default_rng(seed).choice(len(traces), 5, replace=False))
            for seed in range(20)
        )
        models = (sp.RuleLearner().fit(part.prompts, part.chains) for part in parts)
        return f"`{name}`", sum(not model.wrong(traces.prompts, traces.chains).any() for model in models)

    print_table(["file", "exact, of 20 seeds"], map(row, REVERSED))


def kernels():
    """The kernel of 1,000 additions, as the chain grows."""

    def row(digits):
        samples = {seed: sp.draw_task(f"addition:{digits}", 1000, seed=seed) for seed in range(10)}
        rungs = [
            sp.certify(
                sp.RuleLearner(), traces.prompts, traces.chains, method="compression", seed=seed
            ).certificate.winner
            for seed, traces in samples.items()
        ]
        sizes = [rung.kernel_size for rung in rungs]
        return digits, median(sizes), max(sizes), round_up(median(rung.error_at_most for rung in rungs))

    print_table(
        ["digits", "median kernel", "largest, of 10 seeds", "certified error"], map(row, (4, 25, 100))
    )


def peer():
    """All of `sp.certify`, beside the prototype's fit of an eighth of the traces."""
    if (rival := prototype("rule_learner")) is None:
        return

    def row(name):
        traces = sp.read_traces(PUBLISHED / name)
        prompts, chains = list(traces.prompts), list(traces.chains)
        pairs = list(zip(prompts[:1250], chains[:1250], strict=True))
        ours = median(
            best_time(lambda seed=seed: sp.certify(sp.RuleLearner(), prompts, chains, seed=seed))
            for seed in range(5)
        )
        theirs = best_time(lambda: rival.fit(pairs))
        return f"`{name}`", ours, theirs, theirs / ours

    print_table(["file", "certify, s", "prototype's fit, s", "ratio"], map(row, (REVERSED[2], REVERSED[4])))


def scale():
    """Each command on files of 7-digit additions: seconds and peak memory of the whole process."""

    def row(examples, folder):
        data, model = folder / "sums.txt", folder / "sums.model"
        writer = f"import shatterproof as sp; t = sp.draw_task('addition', {examples}, seed=0); "
        run_process(
            "-c",
            writer
            + f"print(*map(str.__add__, t.prompts, t.chains), sep='\\n', file=open({str(data)!r}, 'w'))",
        )
        runs = [
            ("learn", data, "--out", model),
            ("verify", model, data),
            ("generate", model, "--prompts", data),
        ]
        costs = [command(*arguments)[:2] for arguments in runs]
        return f"{examples:,}", *(f"{seconds:.2f} s, {megabytes:.0f} MB" for seconds, megabytes in costs)

    with tempfile.TemporaryDirectory() as folder:
        rows = (row(10**power, Path(folder)) for power in (3, 4, 5, 6))
        print_table(["traces", "`learn`", "`verify`", "`generate`"], rows)


SECTIONS = {section.__name__: section for section in (scale, files, five_traces, kernels, peer)}

if __name__ == "__main__":
    command("learn", "--examples", 100)  # fills Numba's cache
    for name in sys.argv[1:] or SECTIONS:
        if PUBLISHED.exists() or name in ("scale", "kernels"):
            SECTIONS[name]()
