"""Reads a LoRA adapter for use beside the shared weights."""

import json
from collections.abc import Iterable
from pathlib import Path

import torch
from safetensors.torch import load_file

from tunegate.engine.fast.operations import LowRank, Operations

Parts = tuple[str, ...]
"""The checkpoint's modules that one projection joins."""


class Adapter:
    def __init__(self, folder: Path, projections: Iterable[Parts], operations: Operations) -> None:
        config = json.loads((folder / "adapter_config.json").read_bytes())
        tensors = load_file(folder / "adapter_model.safetensors")
        scale = config["lora_alpha"] / (config["r"] ** 0.5 if config.get("use_rslora") else config["r"])

        def take(parts: Parts, matrix: str) -> torch.Tensor | None:
            found = [tensors.pop(f"base_model.model.{name}.lora_{matrix}.weight", None) for name in parts]
            some = next((each for each in found if each is not None), None)
            return (
                None
                if some is None
                else torch.stack([some * 0 if each is None else each for each in found]).float()
            )

        self.changes: dict[Parts, LowRank] = {}
        for parts in projections:
            down, up = take(parts, "A"), take(parts, "B")
            if down is not None and up is not None:
                self.changes[parts] = LowRank(
                    operations.array(down), operations.array((up * scale).mT.contiguous())
                )
        if tensors or config.get("rank_pattern") or config.get("alpha_pattern"):
            raise ValueError(f"{folder} is not a plain LoRA adapter of this model's linear layers")
