"""How weights and activations lie in memory for the processor's byte products.

Weights are 7-bit numbers, stored unsigned. Activations are signed bytes, scaled a block at a time. Without VNNI,
a block's products are summed in 16 bits: one sum for the first pair of every four inputs, and one for the second.
Both sides are scaled so that the norms of such a half block multiply to less than 2**15. By the Cauchy-Schwarz
inequality no sum then overflows, so every processor gets the same exact result.
"""

import numpy as np
import torch
from numba.core.registry import cpu_target
from numpy.typing import NDArray
from torch.nn import functional

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
INSTRUCTIONS = next((name for name in ("avx512vnni", "avxvnni", "avx2") if f"+{name}" in _FEATURES), None)
VNNI = INSTRUCTIONS in ("avx512vnni", "avxvnni")
LANES = 16 if INSTRUCTIONS == "avx512vnni" else 8
PANEL = 2 * LANES
"""The outputs that are computed together."""
BLOCK = 64
BLOCK_BYTES = BLOCK + 8
"""A block of activations is followed by its scale, and by its sums' start, which undoes the weights' offset."""
WEIGHT_OFFSET = 64
# Rounding adds less than 3 to a norm, and 131 * 250 < 2**15.
WEIGHT_NORM, ACTIVATION_NORM = 128, 247
CACHE_LINE = 64
_ARENA_BYTES = 64 * 2**20
_OUTPUTS_PACKED_TOGETHER = 1024


def padded(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple


def aligned(size: int) -> NDArray[np.uint8]:
    """Untouched memory that starts on a cache line."""
    memory = np.empty(size + CACHE_LINE, np.uint8)
    return memory[-memory.ctypes.data % CACHE_LINE :][:size]


class Arena:
    """Hands out parts of large arrays. For those NumPy asks for huge pages, which are faster to read."""

    def __init__(self) -> None:
        self._rest = aligned(0)

    def take(self, size: int) -> NDArray[np.uint8]:
        if size > len(self._rest):
            self._rest = aligned(max(size, _ARENA_BYTES))
        taken, self._rest = self._rest[:size], self._rest[padded(size, CACHE_LINE) :]
        return taken


class Packed:
    """A projection as a run of panels. Each holds its weights, four inputs at a time, then scales and biases."""

    def __init__(
        self, arena: Arena, weight: torch.Tensor, bias: torch.Tensor, scale: float = 1.0, padding_bias: float = 0.0
    ) -> None:
        self.outputs, self.inputs = padded(len(weight), PANEL), padded(weight.shape[1], BLOCK)
        self._memory = arena.take(self.outputs * (self.inputs + 8))
        self.address: int = self._memory.ctypes.data
        panels = torch.from_numpy(self._memory).view(self.outputs // PANEL, -1)
        bias = functional.pad(bias, (0, self.outputs - len(bias)), value=padding_bias)
        together = _OUTPUTS_PACKED_TOGETHER
        for place, part, its_bias in zip(
            panels.split(together // PANEL), weight.split(together), bias.split(together), strict=True
        ):
            part = functional.pad(part, (0, self.inputs - part.shape[1], 0, len(its_bias) - len(part)))
            norms = part.square().view(len(part), -1, BLOCK // 4, 2, 2).sum((2, 4)).amax((1, 2)).sqrt()
            scales = torch.maximum(part.abs().amax(1) / (WEIGHT_OFFSET - 1), norms / WEIGHT_NORM).clamp(min=1e-20)
            levels = ((part / scales[:, None]).round() + WEIGHT_OFFSET).to(torch.uint8)
            pieces = [levels.view(len(place), PANEL, -1, 4).transpose(1, 2), scales * scale, its_bias]
            place[:] = torch.cat([each.reshape(len(place), -1).view(torch.uint8) for each in pieces], dim=1)
