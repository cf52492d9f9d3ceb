"""The plain back end: full precision on a CPU, and half precision with CUDA graphs on a GPU."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from tunegate.engine.fast.graphs import CudaGraphs, Pass
from tunegate.engine.fast.operations import (
    MOST_SLOTS_KEPT,
    MOST_TOKENS_ENCODED,
    Choices,
    Indices,
    Rows,
    Runner,
    View,
)
from tunegate.engine.fast.plain import Changes, PlainOperations, Sight
from tunegate.engine.fast.wiring import Transformer

_SHORTEST_PADDED = 16


@dataclass(frozen=True)
class PlainBackEnd:
    device: str = "cpu"
    dtype: torch.dtype = torch.float32
    graphs: Callable[[], Callable[[Hashable, Pass, Tensor], tuple[Tensor, Tensor]]] | None = None
    """Makes a keeper of graphs. With one, decoding is padded to a few shapes that recur."""
    most_rows: int = 64
    most_tokens_encoded: int = MOST_TOKENS_ENCODED
    slots: int = 24_576

    @classmethod
    def on_gpu(cls, dtype: torch.dtype) -> PlainBackEnd:
        return cls("cuda", dtype, CudaGraphs, most_rows=512, most_tokens_encoded=4096, slots=65_536)

    @property
    def name(self) -> str:
        return f"{self.dtype} on {self.device}"

    def array(self, values: Tensor) -> Tensor:
        return values.to(self.device, self.dtype)

    words = array

    def weights(self, weight: Tensor, bias: Tensor) -> tuple[Tensor, Tensor]:
        return self.array(weight), self.array(bias)

    def screen(self, weight: Tensor, scale: float, bias: Tensor) -> None:
        return None

    def changes(self, factors: Mapping[int, tuple[Tensor, Tensor]], projections: int) -> Changes:
        return Changes({number: self.weights(*pair) for number, pair in factors.items()})

    def memory_bytes(self, model: Transformer) -> int:
        slots = self.slots if self.graphs else MOST_SLOTS_KEPT
        return (model.layer_weights + model.word_weights + slots * model.slot_size) * self.dtype.itemsize

    def runners(self, model: Transformer) -> Callable[[], Runner]:
        new = functools.partial(_Runner, model, self)
        # Graphs are tied to their cache, and a GPU has one thread.
        return functools.cache(new) if self.graphs else new


class _Runner:
    def __init__(self, model: Transformer, back_end: PlainBackEnd) -> None:
        self._model, self._device, self._spare_slot = model, back_end.device, back_end.slots
        shape = model.decoder_layers, back_end.slots + 1, 2 * model.width
        self._cache = torch.empty(shape, dtype=back_end.dtype, device=back_end.device)
        self._cache[:, self._spare_slot] = 0
        self._graphs = back_end.graphs() if back_end.graphs else None

    def use_helpers(self, count: int, pool: Executor) -> None:
        if self._device == "cpu" and torch.get_num_threads() != count + 1:
            torch.set_num_threads(count + 1)

    @torch.inference_mode()
    def encode(self, rows: Rows) -> None:
        [view] = rows.views
        room = view.slots.shape[1]
        table, cells = _table(view, room), view.owners * room + rows.positions
        arrays = rows.tokens, rows.positions, rows.slots, _adapter_numbers(rows), table, view.lengths, cells
        tokens, positions, slots, numbers, *sight = (torch.from_numpy(each).to(self._device) for each in arrays)
        adapters = _with_rows((span.changes for span in rows.spans), numbers)
        self._model.encode(PlainOperations(self._cache, tokens, positions, slots, [Sight(*sight)], adapters))

    @torch.inference_mode()
    def decode(self, rows: Rows, counts: Indices) -> Choices:
        size, lengths = len(counts), [view.slots.shape[1] for view in rows.views]
        padded_size = _recurring(size) if self._graphs else size
        rooms = [_recurring(max(_SHORTEST_PADDED, each)) for each in lengths] if self._graphs else lengths
        # One table, so that one copy takes it to the device. Rows of padding see and write the spare slot.
        inputs = np.full((padded_size, 6 + sum(rooms)), self._spare_slot)
        inputs[:, :6] = 0, 0, self._spare_slot, 0, 1, 1
        seen = [view.lengths[view.owners] for view in rows.views]
        inputs[:size, :6] = np.stack([rows.tokens, rows.positions, rows.slots, _adapter_numbers(rows), *seen], 1)
        tables = (_table(view, room)[view.owners] for view, room in zip(rows.views, rooms, strict=True))
        inputs[:size, 6:] = np.concatenate([*tables], 1)
        shape = tuple(rooms), int(counts.max()), tuple(span.changes for span in rows.spans)
        run, values = functools.partial(_decode, self._model, self._cache, *shape), torch.from_numpy(inputs)
        tokens, scores = self._graphs((padded_size, shape), run, values) if self._graphs else run(values)
        return tokens[:size].tolist(), scores[:size].tolist()


def _decode(
    model: Transformer,
    cache: Tensor,
    rooms: tuple[int, ...],
    count: int,
    adapters: tuple[Changes, ...],
    inputs: Tensor,
) -> tuple[Tensor, Tensor]:
    columns, *tables = inputs.split([6, *rooms], 1)
    tokens, positions, slots, numbers, *lengths = columns.T
    sights = [Sight(*each) for each in zip(tables, lengths, strict=True)]
    operations = PlainOperations(cache, tokens, positions, slots, sights, _with_rows(adapters, numbers), count)
    model.decode(operations)
    return operations.chosen


def _with_rows(adapters: Iterable[Changes], numbers: Tensor) -> list[tuple[Changes, Tensor]]:
    return [(changes, numbers[:, None] == number) for number, changes in enumerate(adapters, 1)]


def _recurring(size: int) -> int:
    return 1 << (size - 1).bit_length()


def _table(view: View, room: int) -> Indices:
    """Padded with a slot of the line's own: a slot that nobody wrote may hold NaN, which no mask hides."""
    places = np.arange(room)
    return np.take_along_axis(view.slots, np.where(places < view.lengths[:, None], places, 0), 1)


def _adapter_numbers(rows: Rows) -> Indices:
    numbers = np.zeros(len(rows.tokens), np.int64)
    for number, span in enumerate(rows.spans, 1):
        numbers[span.first : span.last] = number
    return numbers
