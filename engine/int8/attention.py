"""One row's attention over a cache in half precision, where each slot holds a key and then a value."""

from typing import Any

from tunegate.engine.int8 import vectors as v
from tunegate.engine.int8.vectors import SPAN, kernel

_HALVES_A_LINE = 32
_USUAL_HEAD = 64


@kernel
def attend(y: int, query: int, cache: int, slots: Any, length: int, position: int, step: Any) -> None:
    weights = v.floats(v.on_the_stack(4 * step.count * (length + SPAN)))
    arguments = v.floats(y), v.floats(query), v.halves(cache), slots, length, position, step, weights
    size = step.inputs // step.count
    # As a constant, the size lets LLVM unroll the innermost loops.
    if size == _USUAL_HEAD:
        _attend(*arguments, _USUAL_HEAD)
    else:
        _attend(*arguments, size)


@v.inlined
def _attend(
    y: Any, query: Any, cache: Any, slots: Any, length: int, position: int, step: Any, weights: Any, size: int
) -> None:
    heads, width, reach, bias = step.count, step.inputs, step.limit, v.floats(step.bias)
    room = -(-length // SPAN) * SPAN
    for t in range(length):
        key, coming = 2 * width * slots[t], 2 * width * slots[min(t + 2, length - 1)]
        distance = min(max(t - position, -reach), reach) + reach
        for head in range(heads):
            start, dot = head * size, v.spread(0)
            for k in range(0, size, _HALVES_A_LINE):
                v.prefetch(cache, coming + start + k)
                v.prefetch(cache, key + width + start + k)
            for k in range(0, size, SPAN):
                dot += v.load(query, start + k) * v.load_halves(cache, key + start + k)
            weights[head * room + t] = v.total(dot) * step.factor + bias[head * (2 * reach + 1) + distance]
    for head in range(heads):
        _softmax(weights, head * room, length, room)
    for head in range(heads):
        for start in range(head * size, (head + 1) * size, _USUAL_HEAD):
            _weigh(
                y,
                start,
                cache,
                slots,
                length,
                width,
                weights,
                head * room,
                min(_USUAL_HEAD, (head + 1) * size - start),
            )


@v.inlined
def _weigh(
    y: Any, start: int, cache: Any, slots: Any, length: int, width: int, weights: Any, first: int, size: int
) -> None:
    """Sums up to four vectors of the values, which is what the registers hold."""
    a = b = c = d = v.spread(0)
    for t in range(length):
        value, weight = (2 * slots[t] + 1) * width + start, v.spread(weights[first + t])
        a += weight * v.load_halves(cache, value)
        if size > SPAN:
            b += weight * v.load_halves(cache, value + SPAN)
        if size > 2 * SPAN:
            c += weight * v.load_halves(cache, value + 2 * SPAN)
        if size > 3 * SPAN:
            d += weight * v.load_halves(cache, value + 3 * SPAN)
    for number, sums in enumerate((a, b, c, d)):
        if number * SPAN < size:
            v.store(y, start + number * SPAN, sums)


@kernel
def _softmax(weights: Any, first: int, length: int, room: int) -> None:
    for t in range(length, room):
        weights[first + t] = -1e30
    highest, total = v.load(weights, first), v.spread(0)
    for t in range(first, first + room, SPAN):
        highest = v.larger(highest, v.load(weights, t))
    highest = v.spread(v.highest(highest))
    for t in range(first, first + room, SPAN):
        v.store(weights, t, v.exp(v.load(weights, t) - highest))
        total += v.load(weights, t)
    share = v.spread(1 / v.total(total))
    for t in range(first, first + room, SPAN):
        v.store(weights, t, v.load(weights, t) * share)
