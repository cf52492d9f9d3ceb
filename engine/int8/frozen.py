"""Lends the 8-bit products to training, for the layers that it does not change, forwards and backwards."""

import functools
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from tunegate.engine.int8.crew import Crew
from tunegate.engine.int8.layout import BLOCK, BLOCK_BYTES, Arena, Packed
from tunegate.engine.int8.steps import MULTIPLY, QUANTISE, STEP


class _Multiplier:
    def __init__(self, threads: int) -> None:
        self._crew, self._pool = Crew(np.zeros(2, STEP)), ThreadPoolExecutor(threads, "tunegate-training")
        self._crew.steps["kind"] = QUANTISE, MULTIPLY
        self._helpers = threads - 1

    def __call__(self, x: torch.Tensor, packed: Packed, outputs: int) -> torch.Tensor:
        rows, lacking = x.reshape(-1, x.shape[-1]), packed.inputs - x.shape[-1]
        rows = (functional.pad(rows, (0, lacking)) if lacking else rows).contiguous()
        levels = torch.empty(len(rows), packed.inputs // BLOCK * BLOCK_BYTES, dtype=torch.uint8)
        y = torch.from_numpy(np.empty((len(rows), packed.outputs), np.float32))  # NumPy asks for huge pages
        steps = self._crew.steps
        for name, matrices in {"x": (rows, levels), "y": (levels, y)}.items():
            steps[name] = [each.data_ptr() for each in matrices]
            steps[f"{name}_stride"] = [each.shape[1] * each.itemsize for each in matrices]
        steps["inputs"], steps["outputs"], steps["weights"] = packed.inputs, packed.outputs, packed.address
        self._crew.frame["rows"] = len(rows)
        self._crew.use_helpers(self._helpers, self._pool)
        self._crew.run(0, len(steps))
        self._crew.use_helpers(0, self._pool)  # PyTorch's own threads need the cores in between
        return y.view(*x.shape[:-1], -1)[..., :outputs]


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, forwards: Any, backwards: Any, x: torch.Tensor) -> Any:
        context.backwards = backwards
        return forwards(x).detach()  # not a view, which callers could not change in place

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> Any:
        return None, None, context.backwards(*gradients)


@torch.no_grad()
def speed_up_frozen_layers(network: torch.nn.Module, threads: int) -> None:
    """For a network in full precision on the CPU. Layers that an earlier call sped up stay as they are."""
    multiply, arena = _Multiplier(threads), Arena()

    def product(weight: torch.Tensor, bias: torch.Tensor | None) -> Any:
        packed = Packed(arena, weight, torch.zeros(len(weight)) if bias is None else bias)
        return functools.partial(multiply, packed=packed, outputs=len(weight))

    for layer in network.modules():
        is_due = "forward" not in vars(layer) and not any(each.requires_grad for each in layer.parameters(False))
        if isinstance(layer, torch.nn.Linear) and is_due:
            products = product(layer.weight, layer.bias), product(layer.weight.T.contiguous(), None)
            layer.forward = functools.partial(_Linear.apply, *products)  # type: ignore[method-assign]
