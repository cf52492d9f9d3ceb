"""A pass of the model as a list of steps, and the kernel that performs any part of one.

A step's `x` and `y` are offsets into a workspace. The frame says where that is, and which rows go through.
"""

from typing import Any

import numpy as np

from tunegate.engine.int8 import rowwise
from tunegate.engine.int8 import vectors as v
from tunegate.engine.int8.attention import attend
from tunegate.engine.int8.choosing import choose
from tunegate.engine.int8.layout import BLOCK, PANEL
from tunegate.engine.int8.products import multiply, quantise
from tunegate.engine.int8.vectors import SPAN, kernel

EMBED, NORM, ACTIVATE, QUANTISE, MULTIPLY, ADAPT, STORE, ATTEND, CHOOSE = range(9)
_ROWS_ADAPTED = 24
_VIEW_BYTES, _SPAN_BYTES, _CHANGE_BYTES = 32, 24, 32  # the rows of the tables that `back_end` builds


def _record(whole_numbers: str, *others: tuple[str, type]) -> np.dtype[np.void]:
    return np.dtype([(name, np.int64) for name in whole_numbers.split()] + list(others), align=True)


STEP = _record(
    "kind x x_stride y y_stride inputs outputs weights bias count limit flag layer", ("factor", np.float32)
)
"""What the fields from `weights` on mean for each kind is best read in `Recorder`, which fills them."""
FRAME = _record(
    "workspace cache layer_bytes rows tokens positions slots views spans span_count"
    " counts chosen scores chosen_stride"
)


@kernel
def perform(step: Any, frame: Any, part: int, parts: int) -> None:
    """Products are divided by their outputs, so that each weight is read once. The rest are divided by rows."""
    x, y = frame.workspace + step.x, frame.workspace + step.y
    if step.kind == MULTIPLY:
        panels = step.outputs // PANEL
        first, last = panels * part // parts, panels * (part + 1) // parts
        multiply(y, step.y_stride // 4, x, frame.rows, step.inputs, step.weights, first, last, step.flag != 0)
    elif step.kind == ADAPT:
        for span in range(part, frame.span_count, parts):
            _adapt(y, x, step, v.longs(frame.spans + _SPAN_BYTES * span))
    else:
        for row in range(frame.rows * part // parts, frame.rows * (part + 1) // parts):
            _transform(y + row * step.y_stride, x + row * step.x_stride, step, frame, row)


@kernel
def _transform(y: int, x: int, step: Any, frame: Any, row: int) -> None:
    width, cache = step.inputs, frame.cache + step.layer * frame.layer_bytes
    if step.kind == QUANTISE:
        quantise(y, x, width // BLOCK)
    elif step.kind == NORM:
        rowwise.norm(y, x, width, step.weights, step.bias, step.factor, step.flag != 0)
    elif step.kind == ACTIVATE:
        rowwise.activate(x, width, step.flag)
    elif step.kind == STORE:
        rowwise.halve(cache + 2 * width * v.longs(frame.slots)[row], x, width)
    elif step.kind == ATTEND:
        view = v.longs(frame.views + _VIEW_BYTES * step.flag)
        stride, table, owner = view[0], view[1], v.longs(view[2])[row]
        slots, length = v.longs(table + stride * owner), v.longs(view[3])[owner]
        attend(y, x, cache, slots, length, v.longs(frame.positions)[row], step)
    elif step.kind == EMBED:
        token, position = v.longs(frame.tokens)[row], min(v.longs(frame.positions)[row], step.limit)
        rowwise.embed(y, step.weights + 2 * width * token, step.bias + 4 * width * position, width, step.factor)
    else:
        tokens, scores = frame.chosen + 8 * row * frame.chosen_stride, frame.scores + 4 * row * frame.chosen_stride
        choose(v.longs(tokens), v.floats(scores), v.longs(frame.counts)[row], v.floats(y), v.floats(x), step)


@kernel
def _adapt(y: int, x: int, step: Any, span: Any) -> None:
    """A span is its first row, the row after its last, and its adapter's table of low-rank changes."""
    change = v.longs(span[2] + _CHANGE_BYTES * step.layer)
    down, up, rank, room = change[0], change[1], change[2], change[3]
    if not down:
        return
    narrow, levels = v.on_the_stack(4 * _ROWS_ADAPTED * room), v.on_the_stack(2 * _ROWS_ADAPTED * room)
    for first in range(span[0], span[1], _ROWS_ADAPTED):
        rows, place = min(_ROWS_ADAPTED, span[1] - first), y + first * step.y_stride
        for k in range(0, rows * room, SPAN):
            v.store(v.floats(narrow), k, v.spread(0))
        multiply(narrow, room, x + first * step.x_stride, rows, step.inputs, down, 0, rank // PANEL, True)
        quantise(levels, narrow, rows * room // BLOCK)
        multiply(place, step.y_stride // 4, levels, rows, room, up, 0, step.outputs // PANEL, True)
