"""Reads a LoRA adapter for use beside the shared weights."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file

from tunegate.engine.fast.wiring import Transformer


def read_adapter(folder: Path, model: Transformer) -> Any:
    """In the form of the model's back end."""
    config = json.loads((folder / "adapter_config.json").read_bytes())
    tensors = load_file(folder / "adapter_model.safetensors")
    rank = config["r"]
    scale = config["lora_alpha"] / (rank**0.5 if config.get("use_rslora") else rank)
    misfit = ValueError(f"{folder} is not a plain LoRA adapter of this model's linear layers")
    factors = {}
    for number, (names, inputs, outputs) in enumerate(model.projections):
        downs, ups = [], []
        for name in names:
            down, up = (tensors.pop(f"base_model.model.{name}.lora_{matrix}.weight", None) for matrix in "AB")
            if down is None and up is None:
                down, up = torch.zeros(0, inputs), torch.zeros(outputs, 0)
            elif down is None or up is None or (*down.shape, *up.shape) != (rank, inputs, outputs, rank):
                raise misfit  # the kernels check no bounds
            downs.append(down.float())
            ups.append(up.float() * scale)
        # One row's infinity would spread to its whole batch.
        if not all(each.half().isfinite().all() for each in downs + ups):
            raise ValueError(f"{folder} has weights that are huge or not numbers")
        if any(map(len, downs)):
            factors[number] = torch.cat(downs), torch.block_diag(*ups)
    if tensors or config.get("alpha_pattern"):
        raise misfit
    return model.back_end.changes(factors, len(model.projections))
