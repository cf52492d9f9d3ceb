"""The operations in plain PyTorch, for any device and precision. Shapes depend on nothing but the rows' own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from tunegate.engine.fast.operations import ACTIVATIONS, Attending, Embedding, Norm, Output, Projection


@dataclass(frozen=True, eq=False)
class Changes:
    factors: Mapping[int, Sequence[Tensor]]


class Sight(NamedTuple):
    """What the rows attend to, when they are laid out as a grid with a line for each of `slots`."""

    slots: Tensor
    lengths: Tensor
    cells: Tensor | None = None
    """Each row's place in the flattened grid. Without them, each row is a line."""


@dataclass
class PlainOperations:
    cache: Tensor
    tokens: Tensor
    positions: Tensor
    slots: Tensor
    sights: Sequence[Sight]
    adapters: Sequence[tuple[Changes, Tensor]]
    """Each with a column that is true in its rows."""
    count: int = 1
    chosen: tuple[Tensor, Tensor] = field(init=False)
    _masks: dict[bool, Tensor] = field(default_factory=dict)

    def embed(self, embedding: Embedding) -> Tensor:
        positions = self.positions.clamp(max=len(embedding.positions) - 1)
        embedded: Tensor = embedding.words[self.tokens] * embedding.scale + embedding.positions[positions]
        return embedded

    def project(self, projection: Projection, x: Tensor, onto: Tensor | None = None) -> Tensor:
        y = functional.linear(x, *projection.weights)
        for changes, rows in self.adapters:
            if factors := changes.factors.get(projection.number):
                y.addmm_(functional.linear(x, factors[0]).where(rows, 0), factors[1].T)
        return y if onto is None else y.add_(onto)

    def norm(self, x: Tensor, norm: Norm) -> Tensor:
        if norm.centred:
            return functional.layer_norm(x, x.shape[1:], norm.weight, norm.bias, norm.epsilon)
        return functional.rms_norm(x, list(x.shape[1:]), norm.weight, norm.epsilon)

    def activate(self, x: Tensor, function: str) -> Tensor:
        return ACTIVATIONS[function](x)

    def store(self, x: Tensor, first: int, layer: int) -> None:
        self.cache[layer].index_copy_(0, self.slots, x[:, first:])

    def attend(self, x: Tensor, layer: int, how: Attending) -> Tensor:
        sight, heads, queries = self.sights[how.to_source], len(how.bias), x[:, : how.width]
        lines, length = sight.slots.shape
        keys, values = self.cache[layer][sight.slots].view(lines, length, 2, heads, -1).permute(2, 0, 3, 1, 4)
        if sight.cells is not None:
            queries = queries.new_zeros(lines * length, how.width).index_copy_(0, sight.cells, queries)
        if how.to_source not in self._masks:
            self._masks[how.to_source] = self._mask(sight, how.bias)
        asking, mask = queries.unflatten(0, (lines, -1)).unflatten(2, (heads, -1)), self._masks[how.to_source]
        found = functional.scaled_dot_product_attention(asking.transpose(1, 2), keys, values, mask, scale=how.scale)
        rows = found.transpose(1, 2).reshape(-1, how.width)
        return rows if sight.cells is None else rows[sight.cells]

    def choose(self, x: Tensor, output: Output) -> None:
        logits = functional.linear(x * output.scale, output.words, output.bias)
        scores, tokens = logits.log_softmax(1, dtype=torch.float32).topk(self.count)
        self.chosen = tokens, scores

    def _mask(self, sight: Sight, bias: Tensor) -> Tensor:
        reach, places = bias.shape[1] // 2, torch.arange(sight.slots.shape[1], device=bias.device)
        askers = self.positions[:, None] if sight.cells is None else places[None]
        near = bias[:, (places - askers[..., None]).clamp(-reach, reach) + reach].transpose(0, 1)
        return near.where(places < sight.lengths[:, None, None, None], -torch.inf).contiguous()
