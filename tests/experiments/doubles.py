"""Work and learners for other processes to import. They load fast, and misbehave on request."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path


def die():
    os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))


def first_time(flag):
    try:
        Path(flag).touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def obey(order):
    """Square a number, or do as a tuple says."""
    match order:
        case ("raise",):
            raise KeyError("no such thing")
        case ("die",):
            die()
        case ("die once", flag):
            return die() if first_time(flag) else "survived"
        case ("sleep", seconds):
            time.sleep(seconds)
            return os.getpid()
    return order * order


@dataclass
class Memoriser:
    """Repeats the chain that it saw for a prompt, and otherwise says `guess`."""

    guess: str = "0"
    log: str | None = None  # a file that gets a line for each fit
    fails_at: int | None = None  # a number of examples
    hangs_while: str | None = None  # from the sixth line of the log on, wait until this file is gone

    def fit(self, prompts, chains):
        if self.log:
            with Path(self.log).open("a") as log:
                log.write(f"{os.getpid()}\n")
        while self.hangs_while and Path(self.hangs_while).exists() and self._fits() > 5:
            time.sleep(0.02)
        if self.hangs_while:
            time.sleep(0.11)  # long enough to be a batch of its own
        if len(prompts) == self.fails_at:
            raise ValueError(self.guess)
        self.seen_ = dict(zip(prompts, chains, strict=True))
        return self

    def _fits(self):
        return len(Path(self.log).read_text().splitlines())

    def predict(self, prompts):
        return [self.seen_.get(prompt, self.guess) for prompt in prompts]


@dataclass
class Counted:
    """Work that counts how often this process has pickled it."""

    payload: bytes
    times_sent = 0

    def __getstate__(self):
        Counted.times_sent += 1
        return self.__dict__

    def __call__(self, order):
        return obey(order)
