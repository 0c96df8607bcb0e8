"""Small learners whose true error can be worked out exactly."""

from collections import Counter


class Memoriser:
    """Repeats the commonest chain that it saw after a prompt, and says nothing after any other."""

    def fit(self, prompts, chains):
        self.seen_ = list(zip(prompts, chains, strict=True))
        self.table_ = dict(pair for pair, _ in reversed(Counter(self.seen_).most_common()))
        return self

    def predict(self, prompts):
        return [self.table_.get(prompt, "") for prompt in prompts]


class Echo:
    """Copies a prompt, if it saw a prompt that starts with the same character."""

    def fit(self, prompts, chains):
        self.seen_ = list(zip(prompts, chains, strict=True))
        self.shapes_ = {prompt[0] for prompt in prompts}
        return self

    def predict(self, prompts):
        return [prompt if prompt[0] in self.shapes_ else "" for prompt in prompts]


class Highest:
    """Says "low" up to the highest number that it saw. On uniform numbers its error is 1 - highest."""

    def fit(self, prompts, chains):
        self.highest_ = max(map(float, prompts))
        return self

    def predict(self, prompts):
        return ["low" if float(prompt) <= self.highest_ else "high" for prompt in prompts]


def echoes(n, wrong=()):
    """Return `n` distinct traces that `Echo` gets right, apart from those at the indices `wrong`."""
    prompts = [f"a{index}" for index in range(n)]
    return prompts, ["noise" if index in wrong else prompt for index, prompt in enumerate(prompts)]
