"""The few operations that the wiring is written in, and what a back end provides besides."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
import torch
from numpy.typing import NDArray

if TYPE_CHECKING:
    from tunegate.engine.fast.wiring import Transformer

MOST_TOKENS_ENCODED = 256
"""In one pass on a CPU. No sentence is longer."""
MOST_SLOTS_KEPT = 2048
"""Between requests. Fresh memory is slow to touch, but what a bulk job used is given back."""

Array = Any
"""A back end's own matrix: of weights, or of activations with a row for each token."""

Indices = NDArray[np.int64]
Choices = tuple[list[list[int]], list[list[float]]]
"""Each row's likeliest tokens in order, and their log-probabilities if it asked for more than one."""

ACTIVATIONS: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "relu": torch.nn.functional.relu,
    "swish": torch.nn.functional.silu,
    "silu": torch.nn.functional.silu,
    "gelu": torch.nn.functional.gelu,
}


@dataclass(frozen=True)
class Embedding:
    words: Array
    scale: float
    positions: Array
    """Later positions take the last row."""


@dataclass(frozen=True)
class Projection:
    number: int
    """What adapters know it by."""
    weights: Any


@dataclass(frozen=True)
class Norm:
    weight: Array
    bias: Array
    epsilon: float
    centred: bool


@dataclass(frozen=True)
class Attending:
    width: int
    scale: float
    bias: Array
    """Heads x distances, centred on distance 0. Greater distances take the outermost."""
    to_source: bool


@dataclass(frozen=True)
class Output:
    words: Array
    scale: float
    bias: Array
    screen: Any
    """A rougher copy, if the back end keeps one."""


class Operations(Protocol):
    """One pass over some rows. An operation may overwrite `onto`, or the `x` that it activates."""

    def embed(self, embedding: Embedding) -> Array: ...

    def project(self, projection: Projection, x: Array, onto: Array = None) -> Array:
        """With the change that each row's adapter makes."""

    def norm(self, x: Array, norm: Norm) -> Array: ...

    def activate(self, x: Array, function: str) -> Array: ...

    def store(self, x: Array, first: int, layer: int) -> None:
        """Puts the columns from `first` on, a key and a value, into each row's slot."""

    def attend(self, x: Array, layer: int, how: Attending) -> Array:
        """The queries are the first columns."""

    def choose(self, x: Array, output: Output) -> None: ...


class View(NamedTuple):
    """Row `n` attends to `slots[owner, :lengths[owner]]`, where its owner is `owners[n]`. Owners ascend."""

    slots: Indices
    owners: Indices
    lengths: Indices


class Span(NamedTuple):
    """The rows from `first` up to `last` use one adapter."""

    first: int
    last: int
    changes: Any


class Rows(NamedTuple):
    """Tokens that go through a pass together."""

    tokens: Indices
    positions: Indices
    slots: Indices
    """Where each one's key and value go."""
    views: Sequence[View]
    """Of their own sentences and, when decoding, of their sources."""
    spans: Sequence[Span]


class Runner(Protocol):
    """Runs passes over a cache of its own, for one thread."""

    def use_helpers(self, count: int, pool: Executor) -> None:
        """So many more cores are free for now."""

    def encode(self, rows: Rows) -> None: ...

    def decode(self, rows: Rows, counts: Indices) -> Choices:
        """Past a row's count, its choices mean nothing."""


class BackEnd(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def device(self) -> str: ...

    @property
    def most_rows(self) -> int: ...

    @property
    def most_tokens_encoded(self) -> int: ...

    @property
    def slots(self) -> int: ...

    def array(self, values: torch.Tensor) -> Array: ...

    def words(self, values: torch.Tensor) -> Array: ...

    def weights(self, weight: torch.Tensor, bias: torch.Tensor) -> Any: ...

    def screen(self, weight: torch.Tensor, scale: float, bias: torch.Tensor) -> Any: ...

    def changes(self, factors: Mapping[int, tuple[torch.Tensor, torch.Tensor]], projections: int) -> Any:
        """An adapter, from the down and the up matrix of each projection that it changes."""

    def memory_bytes(self, model: Transformer) -> int:
        """About what the model holds at rest."""

    def runners(self, model: Transformer) -> Callable[[], Runner]: ...
