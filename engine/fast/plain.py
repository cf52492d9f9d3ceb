"""The operations in plain PyTorch and full precision, for processors with no int8 path."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from tunegate.engine.fast.operations import ACTIVATIONS, Attention, Indices, LowRank, Norm, Projection


class PlainOperations:
    def array(self, values: torch.Tensor) -> torch.Tensor:
        return values.detach()

    def projection(self, weight: torch.Tensor, bias: torch.Tensor) -> Projection:
        return partial(_project, weight.detach(), bias.detach())

    output_projection = projection

    def add_low_rank(self, y: torch.Tensor, x: torch.Tensor, change: LowRank, rows: Indices) -> None:
        y[rows] += (x[rows] @ change.down.mT @ change.up).transpose(0, 1).flatten(1)

    def norm(self, x: torch.Tensor, norm: Norm) -> torch.Tensor:
        if norm.centred:
            return functional.layer_norm(x, x.shape[1:], norm.weight, norm.bias, norm.epsilon)
        return functional.rms_norm(x, list(x.shape[1:]), norm.weight, norm.epsilon)

    def activate(self, x: torch.Tensor, function: str) -> torch.Tensor:
        return ACTIVATIONS[function](x)

    def cache(self, slots: int, width: int) -> torch.Tensor:
        return torch.empty(slots, width)

    def store(self, cache: torch.Tensor, slots: Indices, keys_and_values: torch.Tensor) -> None:
        cache[slots] = keys_and_values

    def attend(
        self, queries: torch.Tensor, cache: torch.Tensor, where: Attention, bias: torch.Tensor, scale: float
    ) -> torch.Tensor:
        heads, reach = len(bias), bias.shape[1] // 2
        attended = torch.empty_like(queries)
        for owner in np.unique(where.owners):
            rows = np.flatnonzero(where.owners == owner)
            length = where.lengths[rows[0]]
            keys, values = cache[where.slots[owner, :length]].view(length, 2, heads, -1).permute(1, 2, 0, 3)
            distances = np.clip(np.arange(length) - where.positions[rows, None], -reach, reach)
            asking = queries[rows].view(len(rows), heads, -1).transpose(0, 1)
            found = functional.scaled_dot_product_attention(
                asking, keys, values, bias[:, distances + reach], scale=scale
            )
            attended[rows] = found.transpose(0, 1).flatten(1)
        return attended

    def best(
        self, logits: torch.Tensor, count: int, banned: Sequence[int], normalise: bool
    ) -> tuple[Indices, NDArray[np.float32]]:
        logits[:, list(banned)] = -torch.inf
        top = (logits.log_softmax(dim=1) if normalise else logits).topk(count)
        return top.indices.numpy(), top.values.numpy()


def _project(weight: torch.Tensor, bias: torch.Tensor, x: torch.Tensor) -> torch.Tensor:
    return functional.linear(x, weight, bias)
