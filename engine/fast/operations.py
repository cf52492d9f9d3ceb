"""The few operations that the wiring is written in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch
from numpy.typing import NDArray

Array = Any
"""A back end's own matrix of activations, a row for each token. It can be added to and sliced."""

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Norm:
    weight: Array
    bias: Array
    epsilon: float
    centred: bool


@dataclass(frozen=True)
class LowRank:
    """An adapter's change to a projection made of equal parts. Both are parts x rank x width."""

    down: Array
    up: Array


@dataclass(frozen=True)
class Attention:
    """Row `n` attends to the cache at `slots[owners[n], :lengths[n]]`, and stands at `positions[n]`."""

    slots: Indices
    owners: Indices
    lengths: Indices
    positions: Indices


class Projection(Protocol):
    def __call__(self, x: Array) -> Array: ...


class Operations(Protocol):
    def array(self, values: torch.Tensor) -> Array: ...

    def projection(self, weight: torch.Tensor, bias: torch.Tensor) -> Projection: ...

    def output_projection(self, weight: torch.Tensor, bias: torch.Tensor) -> Projection:
        """Onto the vocabulary, where only each row's highest values must be precise."""

    def add_low_rank(self, y: Array, x: Array, change: LowRank, rows: Indices) -> None: ...

    def norm(self, x: Array, norm: Norm) -> Array: ...

    def activate(self, x: Array, function: str) -> Array: ...

    def cache(self, slots: int, width: int) -> Any: ...

    def store(self, cache: Any, slots: Indices, keys_and_values: Array) -> None: ...

    def attend(self, queries: Array, cache: Any, where: Attention, bias: Array, scale: float) -> Array:
        """`bias` is heads x distances, centred on distance 0. With one distance, it is the same for all."""

    def best(
        self, logits: Array, count: int, banned: Sequence[int], normalise: bool
    ) -> tuple[Indices, NDArray[np.float32]]:
        """Each row's likeliest tokens in order, with their log-probabilities if `normalise`."""


ACTIVATIONS: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "relu": torch.nn.functional.relu,
    "swish": torch.nn.functional.silu,
    "silu": torch.nn.functional.silu,
    "gelu": torch.nn.functional.gelu,
}
