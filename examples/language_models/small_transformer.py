"""A small transformer beside the rule learner, on reversed addition.

Both are fitted on the same traces and certified on the same fresh ones. The rule learner has the
carry built in, and the transformer must discover it.
"""

import time
from dataclasses import dataclass
from typing import Self

import torch
from tqdm import trange
from transformers import GPT2Config, GPT2LMHeadModel

import shatterproof as sp
from shatterproof.results import round_up

TASK, SIZES, TESTED = "addition:3", (100, 1000, 10_000), 3000
PADDING, END, IGNORED = 0, 1, -100


@dataclass
class Transformer:
    """A character-level GPT-2, trained from scratch on the chains. `sp.certify` takes it as it is."""

    layers: int = 3
    width: int = 64
    steps: int = 6000
    batch: int = 64

    def fit(self, prompts: list[str], chains: list[str]) -> Self:
        torch.manual_seed(0)
        characters = sorted(set("".join(prompts + chains)))
        self.codes_ = {character: code for code, character in enumerate(characters, start=END + 1)}
        self.prompt_length_, self.chain_length_ = max(map(len, prompts)), max(map(len, chains)) + 1
        answers = torch.full((len(chains), self.chain_length_), PADDING)
        for row, chain in zip(answers, chains, strict=True):
            row[: len(chain) + 1] = torch.tensor([*map(self.codes_.get, chain), END])
        inputs = torch.cat([self._encode(prompts), answers], dim=1)
        labels = inputs.masked_fill(inputs == PADDING, IGNORED)
        labels[:, : self.prompt_length_] = IGNORED

        self.network_ = GPT2LMHeadModel(self._config(inputs.shape[1])).train()
        optimiser = torch.optim.AdamW(
            self.network_.parameters(), betas=(0.9, 0.98), weight_decay=0.1, fused=True
        )
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimiser, 3e-3, self.steps, pct_start=0.1, cycle_momentum=False
        )
        for _ in trange(self.steps, leave=False, disable=None):
            rows = torch.randint(len(inputs), (self.batch,))
            logits = self.network_(inputs[rows, :-1], use_cache=False).logits
            torch.nn.functional.cross_entropy(logits.transpose(1, 2), labels[rows, 1:]).backward()
            torch.nn.utils.clip_grad_norm_(self.network_.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        self.network_.eval()
        return self

    @torch.inference_mode()
    def predict(self, prompts: list[str]) -> list[str]:
        tokens = self._encode(prompts)
        for _ in range(self.chain_length_):
            tokens = torch.cat([tokens, self.network_(tokens).logits[:, -1:].argmax(-1)], dim=1)
        characters = ["?", "\n", *self.codes_]
        rows = tokens[:, self.prompt_length_ :].tolist()
        return ["".join(characters[code] for code in row).partition("\n")[0] for row in rows]

    def _encode(self, prompts: list[str]) -> torch.Tensor:
        """Align prompts at their ends. Padding stands for a character that training never showed."""
        aligned = (prompt.rjust(self.prompt_length_, "\0")[-self.prompt_length_ :] for prompt in prompts)
        return torch.tensor([[self.codes_.get(character, PADDING) for character in text] for text in aligned])

    def _config(self, length: int) -> GPT2Config:
        return GPT2Config(
            vocab_size=len(self.codes_) + 2,
            n_positions=length,
            n_layer=self.layers,
            n_embd=self.width,
            n_head=4,
            activation_function="gelu",
            resid_pdrop=0.0,
            embd_pdrop=0.0,
            attn_pdrop=0.0,
            bos_token_id=END,
            eos_token_id=END,
        )


def main() -> None:
    fresh = sp.draw_task(TASK, TESTED, seed=0)
    sp.RuleLearner().fit(["1=", "23="], ["1", "23"])  # compile before timing
    print("| traces | learner | fit, s | wrong | certified error |\n|---|---|---|---|---|")
    for size in SIZES:
        traces = sp.draw_task(TASK, size, seed=size)
        for learner in Transformer(), sp.RuleLearner():
            start = time.perf_counter()
            learner.fit(list(traces.prompts), list(traces.chains))
            seconds = time.perf_counter() - start
            result = sp.certify_model(learner.predict, fresh.prompts, fresh.chains, batch_size=1000)
            bound = round_up(result.certificate.error_at_most)
            cells = f"{size:,}", type(learner).__name__, f"{seconds:.3g}", f"{len(result.wrong):,}", bound
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
