"""Packs a model's weights, records its two passes, and replays them."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from tunegate.engine.fast.blueprint import Blueprint
from tunegate.engine.fast.operations import MOST_SLOTS_KEPT, MOST_TOKENS_ENCODED, Choices, Indices, Rows, Runner
from tunegate.engine.fast.wiring import Transformer
from tunegate.engine.int8.choosing import LOWEST, SPARE_CANDIDATES
from tunegate.engine.int8.crew import Crew
from tunegate.engine.int8.layout import BLOCK, INSTRUCTIONS, Arena, Packed, aligned
from tunegate.engine.int8.recording import Recorder
from tunegate.engine.int8.vectors import LARGEST_HALF, SPAN


@dataclass(frozen=True)
class _Changes:
    table: Indices
    """For each projection: the addresses of its two factors, and the padded widths between them."""
    factors: list[Packed]


class Int8BackEnd:
    name = f"8-bit {INSTRUCTIONS}"
    device = "cpu"
    most_rows = 64
    most_tokens_encoded = MOST_TOKENS_ENCODED
    slots = 24_576  # fits the widest beam over the longest output; memory is committed only as slots are used

    def __init__(self, blueprint: Blueprint) -> None:
        if any(width % BLOCK for width in blueprint.widths) or blueprint.head_size % SPAN:
            raise ValueError(f"8-bit weights need widths that are multiples of {BLOCK}, and heads of {SPAN}")
        self._arena = Arena()

    def array(self, values: torch.Tensor) -> NDArray[np.float32]:
        return np.array(values.numpy(), np.float32, order="C")

    def words(self, values: torch.Tensor) -> NDArray[np.float16]:
        return values.half().contiguous().clamp_(-LARGEST_HALF, LARGEST_HALF).numpy()

    def weights(self, weight: torch.Tensor, bias: torch.Tensor) -> Packed:
        return Packed(self._arena, weight, bias)

    def screen(self, weight: torch.Tensor, scale: float, bias: torch.Tensor) -> Packed:
        return Packed(self._arena, weight, bias, scale, padding_bias=LOWEST)

    def changes(self, factors: Mapping[int, tuple[torch.Tensor, torch.Tensor]], projections: int) -> _Changes:
        arena, changes = Arena(), _Changes(np.zeros((projections, 4), np.int64), [])
        for number, pair in factors.items():
            down, up = (Packed(arena, factor, torch.zeros(len(factor))) for factor in pair)
            changes.table[number] = down.address, up.address, down.outputs, up.inputs
            changes.factors.extend((down, up))
        return changes

    def memory_bytes(self, model: Transformer) -> int:
        return model.layer_weights + 3 * model.word_weights + 2 * MOST_SLOTS_KEPT * model.slot_size

    def runners(self, model: Transformer) -> Callable[[], Runner]:
        recorder = Recorder()
        recorder.rows = MOST_TOKENS_ENCODED
        model.encode(recorder)
        recorder.rows, encoder_steps = self.most_rows, len(recorder.recorded())
        model.decode(recorder)
        return partial(_Replay, model, recorder.recorded(), encoder_steps, recorder.workspace_bytes, self.slots)


class _Replay:
    def __init__(
        self, model: Transformer, steps: NDArray[np.void], encoder_steps: int, workspace_bytes: int, slots: int
    ) -> None:
        self._model = model  # the steps hold the addresses of its weights
        self._crew, self._encoder_steps = Crew(steps), encoder_steps
        self._layer_bytes = slots * 2 * model.width * 2
        self._memory = aligned(workspace_bytes), aligned(model.decoder_layers * self._layer_bytes)
        self._places = *(each.ctypes.data for each in self._memory), self._layer_bytes

    def use_helpers(self, count: int, pool: Executor) -> None:
        self._crew.use_helpers(count, pool)

    def encode(self, rows: Rows) -> None:
        if len(rows.tokens) > MOST_TOKENS_ENCODED:  # kernels check no bounds
            raise ValueError(f"a sentence has over {MOST_TOKENS_ENCODED} tokens")
        self._run(rows, 0, self._encoder_steps, (0, 0, 0, 0))

    def decode(self, rows: Rows, counts: Indices) -> Choices:
        shape = len(counts), int(counts.max()) + SPARE_CANDIDATES
        tokens, scores = np.empty(shape, np.int64), np.empty(shape, np.float32)
        self._run(rows, self._encoder_steps, len(self._crew.steps), (*_addresses(counts, tokens, scores), shape[1]))
        return tokens[:, :-SPARE_CANDIDATES].tolist(), scores[:, :-SPARE_CANDIDATES].tolist()

    def _run(self, rows: Rows, first: int, last: int, choices: tuple[int, ...]) -> None:
        views = np.array(
            [(8 * each.slots.shape[1], *_addresses(each.slots, each.owners, each.lengths)) for each in rows.views]
        )
        spans = np.array([(span.first, span.last, span.changes.table.ctypes.data) for span in rows.spans], np.int64)
        arrays = _addresses(rows.tokens, rows.positions, rows.slots, views, spans)
        self._crew.frame[0] = *self._places, len(rows.tokens), *arrays, len(spans), *choices
        self._crew.run(first, last)


def _addresses(*arrays: NDArray[Any]) -> list[int]:
    return [each.ctypes.data for each in arrays]
