"""Reads a LoRA adapter for use beside the shared weights."""

import json
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file

from tunegate.engine.fast.operations import LowRank, Operations

Parts = tuple[str, ...]
"""The checkpoint's modules that one projection joins."""


class Adapter:
    def __init__(self, folder: Path, shapes: Mapping[Parts, tuple[int, int]], operations: Operations) -> None:
        config = json.loads((folder / "adapter_config.json").read_bytes())
        tensors = load_file(folder / "adapter_model.safetensors")
        rank = config["r"]
        scale = config["lora_alpha"] / (rank**0.5 if config.get("use_rslora") else rank)

        def take(parts: Parts, matrix: str) -> torch.Tensor | None:
            found = [tensors.pop(f"base_model.model.{name}.lora_{matrix}.weight", None) for name in parts]
            some = next((each for each in found if each is not None), None)
            return (
                None
                if some is None
                else torch.stack([some * 0 if each is None else each for each in found]).float()
            )

        misfit = ValueError(f"{folder} is not a plain LoRA adapter of this model's linear layers")
        self.changes: dict[Parts, LowRank] = {}
        for parts, (inputs, outputs) in shapes.items():
            down, up = take(parts, "A"), take(parts, "B")
            if down is None and up is None:
                continue
            # The kernels check no bounds.
            if down is None or up is None or (*down.shape[1:], *up.shape[1:]) != (rank, inputs, outputs, rank):
                raise misfit
            self.changes[parts] = LowRank(operations.array(down), operations.array((up * scale).mT.contiguous()))
        if tensors or config.get("alpha_pattern"):
            raise misfit
