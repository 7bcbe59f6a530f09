"""Writes DistilGPT2 as ONNX, and beside it 32 tokens and the logits that PyTorch gives for them.

usage: distilgpt2.py OUTPUT
"""

import sys
from pathlib import Path
from typing import Any

import numpy
import torch
from transformers import AutoModelForCausalLM

REVISION = "2290a62682d06624634c1f46a6ad5be0f47f38aa"


class Logits(torch.nn.Module):  # type: ignore[misc]
    """The model without its key/value cache, as a function from one tensor to one."""

    def __init__(self) -> None:
        super().__init__()
        self.model = AutoModelForCausalLM.from_pretrained(
            "distilbert/distilgpt2", revision=REVISION, attn_implementation="eager"
        )

    def forward(self, tokens: Any) -> Any:
        return self.model(tokens, use_cache=False).logits


def main(output: Path) -> None:
    model = Logits().eval()
    tokens = torch.randint(50257, (1, 32), generator=torch.Generator().manual_seed(0))
    with torch.no_grad():
        numpy.save(output.with_name("tokens.npy"), tokens.numpy())
        numpy.save(output.with_name("logits.npy"), model(tokens).numpy())
        torch.onnx.export(model, (tokens,), output, external_data=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
