"""Theorem 8.1 and Lemma 8.3: a class that is trivial for even T, and that no learner learns for odd T."""

from math import ceil, comb

import cyclopts
import numpy as np

from shatterproof.classes.constructions import parity_class
from shatterproof.classes.generators import GeneratorClass, trace
from shatterproof.dimensions.vc import vc_dimension
from shatterproof.learners.rivals import AnswerLearner, ConsistentLearner
from shatterproof.learners.token_vote import MajorityVoteLearner
from shatterproof.report.plots import (
    GREY,
    add_legend,
    check_figure_path,
    new_figure,
    save_figure,
    series_style,
)
from shatterproof.report.terminal import table

STEPS = range(1, 7)
LEARNERS = {
    "any fit, from traces": lambda generators, steps: ConsistentLearner(generators),
    "majority vote, from traces": lambda generators, steps: MajorityVoteLearner(generators, random_state=0),
    "best fit, from answers": AnswerLearner,
}


def error_on_answers(
    name: str, generators: GeneratorClass, m: int, steps: int, random: np.random.Generator
) -> float:
    """Draw a target and m of its 2m prompts, and return a learner's exact error."""
    target = generators[random.integers(len(generators))]
    prompts = ["0" * k + "1" for k in range(1, 2 * m + 1)]
    seen, learner = random.choice(prompts, m).tolist(), LEARNERS[name](generators, steps)
    shown = 1 if isinstance(learner, AnswerLearner) else steps
    generated = learner.fit(seen, [trace(target, prompt, steps)[-shown:] for prompt in seen]).predict(prompts)
    answers = [trace(target, prompt, steps)[-1] for prompt in prompts]
    return float(np.mean(np.not_equal([chain[-1] for chain in generated], answers)))


def chance_of_a_quarter(m: int) -> float:
    """Return the least chance, over all learners, of an error of 1/4 or more: each unseen bit is a coin."""
    unseen = np.arange(2 * m + 1)
    chances = (unseen == 2 * m).astype(float)
    for _ in range(m):
        new = chances * unseen / (2 * m)
        chances += np.roll(new, -1) - new
    tails = [
        sum(comb(bits, wrong) for wrong in range(ceil(m / 2), bits + 1)) / 2**bits
        for bits in range(2 * m + 1)
    ]
    return float(chances @ tails)


def main(figure: str = "parity.png", *, m: int = 6, trials: int = 300) -> None:
    """Learn the class of 2m bits from m examples."""
    check_figure_path(figure)
    random, classes = np.random.default_rng(0), {size: parity_class(2 * size) for size in range(m, 0, -2)}

    def simulate(size: int, steps: int) -> np.ndarray:
        return np.array(
            [
                [error_on_answers(name, classes[size], size, steps, random) for name in LEARNERS]
                for _ in range(trials)
            ]
        )

    dimensions = [vc_dimension(classes[m].e2e_class(steps)).value for steps in STEPS]
    means = np.array([simulate(m, steps).mean(axis=0) for steps in STEPS])
    quarters = np.array([(simulate(size, 3) >= 1 / 4).mean(axis=0) for size in classes])
    sizes = range(1, 4 * m + 1)

    picture, (left, middle, right) = new_figure(3, panel_size=(4.0, 3.6))
    left.plot(STEPS, dimensions, **series_style(6))
    left.set(xlabel="chain length T", ylabel="VC dimension of the answers", title=f"{2 * m} bits")
    right.plot(sizes, [chance_of_a_quarter(size) for size in sizes], color=GREY, label="exact")
    for index, name in enumerate(LEARNERS):
        middle.plot(STEPS, means[:, index], label=name, **series_style(index))
        right.plot(list(classes), quarters[:, index], linestyle="", label=name, **series_style(index))
    middle.axhline(1 / 4, color=GREY, linestyle="--", linewidth=1, label="1/4")
    middle.set(xlabel="chain length T", ylabel="mean error", title=f"{m} examples", ylim=(-0.02, 0.48))
    right.axhline(1 / 2, color=GREY, linestyle="--", linewidth=1, label="Lemma 8.3")
    right.set(xlabel="examples m, of 2m prompts", ylabel="chance that the error is 1/4 or more")
    right.set(title="T = 3", ylim=(0, 1))
    add_legend(middle, loc="upper left")
    add_legend(right, loc="lower right")
    save_figure(picture, figure)

    rows = zip(STEPS, dimensions, *means.round(3).T, strict=True)
    print(table(["T", "D(T)", *LEARNERS], rows))
    print(f"For odd T every learner's expected error is at least {(1 - 1 / (2 * m)) ** m / 2:.3f}.")
    print(f"The chance of 1/4 or more is {chance_of_a_quarter(m):.3f}; simulated: {quarters[0].round(3)}.")


if __name__ == "__main__":
    cyclopts.run(main)
