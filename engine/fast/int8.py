"""The operations for x86 processors: FBGEMM's 8-bit matrix products, and Numba for the rest."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from tunegate.engine.fast import kernels
from tunegate.engine.fast.operations import ACTIVATIONS, Attention, Indices, LowRank, Norm, Projection

Floats = NDArray[np.float32]


class _Product:
    """Exact products of whole numbers. PyTorch's own scaling would tie a batch's rows together."""

    def __init__(self, weights: torch.Tensor) -> None:
        with warnings.catch_warnings(action="ignore"):  # quantised tensors are deprecated
            quantised = torch._make_per_tensor_quantized_tensor(weights.to(torch.int8), 1.0, 0)
            self._packed = torch.ops.quantized.linear_prepack(quantised, None)
        # `_op` skips a check of the arguments that takes a tenth of one sentence's time.
        self._multiply = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32.default._op

    def __call__(self, levels: Floats) -> Floats:
        product: Floats = self._multiply(torch.from_numpy(levels), 1.0, 0, self._packed).numpy()
        return product


def largest_exact_weight() -> int | None:
    """Without VNNI, pairs of products saturate at 16 bits, so weights get 7. None: no int8 path here."""
    for largest in (127, 63):
        try:
            product = _Product(torch.full((64, 64), largest))(np.full((2, 64), 255, np.float32))
        except (AttributeError, RuntimeError):
            return None
        if (product == 64 * 255 * largest).all():
            return largest
    return None


class _Int8Projection:
    def __init__(self, weight: torch.Tensor, bias: torch.Tensor, largest: int) -> None:
        scales = weight.abs().amax(dim=1).clamp(min=1e-12) / largest
        levels = (weight / scales[:, None]).round_()
        self._product = _Product(levels)
        self._columns = scales.numpy(), (levels.sum(dim=1) * scales).numpy(), bias.numpy().copy()

    def __call__(self, x: Floats) -> Floats:
        levels, ranges = kernels.quantise(x)
        y = self._product(levels)
        kernels.dequantise(y, ranges, *self._columns)
        return y


class _RescoredProjection:
    """Rounding the output layer changes more words than rounding all the others, so it only screens."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor, largest: int) -> None:
        self._screen = _Int8Projection(weight, bias, largest)
        self._weight, self._bias = weight.bfloat16().view(torch.uint16).numpy(), bias.numpy().copy()

    def __call__(self, x: Floats) -> Floats:
        logits = self._screen(x)
        kernels.rescore(logits, x, self._weight, self._bias)
        return logits


class Int8Operations:
    def __init__(self, largest_weight: int) -> None:
        self._largest_weight = largest_weight

    def array(self, values: torch.Tensor) -> Floats:
        return values.detach().numpy().copy()

    def projection(self, weight: torch.Tensor, bias: torch.Tensor) -> Projection:
        return _Int8Projection(weight.detach(), bias.detach(), self._largest_weight)

    def output_projection(self, weight: torch.Tensor, bias: torch.Tensor) -> Projection:
        return _RescoredProjection(weight.detach(), bias.detach(), self._largest_weight)

    def add_low_rank(self, y: Floats, x: Floats, change: LowRank, rows: Indices) -> None:
        kernels.add_low_rank(y, x, change.down, change.up, rows)

    def norm(self, x: Floats, norm: Norm) -> Any:
        return kernels.norm(x, norm.weight, norm.bias, norm.epsilon, norm.centred)

    def activate(self, x: Floats, function: str) -> Floats:
        return ACTIVATIONS[function](torch.from_numpy(x)).numpy()

    def cache(self, slots: int, width: int) -> NDArray[np.uint16]:
        return np.empty((slots, width), np.uint16)

    def store(self, cache: NDArray[np.uint16], slots: Indices, keys_and_values: Floats) -> None:
        kernels.store(cache, slots, np.ascontiguousarray(keys_and_values))

    def attend(
        self, queries: Floats, cache: NDArray[np.uint16], where: Attention, bias: Floats, scale: float
    ) -> Any:
        places = where.slots, where.owners, where.lengths, where.positions
        return kernels.attend(np.ascontiguousarray(queries), cache, *places, bias, scale)

    def best(self, logits: Floats, count: int, banned: Sequence[int], normalise: bool) -> tuple[Indices, Floats]:
        return kernels.best(logits, count, np.array(banned, np.int64), normalise)
