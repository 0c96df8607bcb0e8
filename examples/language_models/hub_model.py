"""Certify a small pretrained model on a built-in task. Run this file, with a model's name if you like."""

import sys
import time

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

import shatterproof as sp

EXAMPLES = 300


def main(name: str = "google/flan-t5-small") -> None:
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForSeq2SeqLM.from_pretrained(name).eval()

    def generate(prompts: list[str]) -> list[str]:
        # The wording is part of the model. Trying several on these prompts would void the certificate.
        requests = [f"Copy the text: {prompt.removesuffix('=')}" for prompt in prompts]
        with torch.inference_mode():
            inputs = tokenizer(requests, return_tensors="pt", padding=True)
            tokens = model.generate(**inputs, max_new_tokens=16, do_sample=False)
        return tokenizer.batch_decode(tokens, skip_special_tokens=True)

    traces = sp.draw_task("copy:8", EXAMPLES, seed=0)
    start = time.perf_counter()
    result = sp.certify_model(generate, traces.prompts, traces.chains)
    print(f"{name} on copying 1 to 8 digits, {time.perf_counter() - start:.0f} s:\n{result}")
    for index in result.wrong[:5]:
        print(f"  {traces.prompts[index]!r} gave {result.generated[index]!r}")


if __name__ == "__main__":
    main(*sys.argv[1:])
