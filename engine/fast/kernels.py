"""Numba kernels for the steps between matrix products. Each treats a row alone, whatever shares its batch."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])

# In nats below the best token.
_CONTENDING = 4.0
_NEGLIGIBLE = 14.0


def _kernel(function: FunctionT) -> FunctionT:
    return cast(FunctionT, numba.njit(nogil=True, fastmath=True, cache=True, error_model="numpy")(function))


@_kernel
def _ordered(bits: Any) -> Any:
    """Maps a float's bits to an integer in the same order, and back, since only integer maxima vectorise."""
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@_kernel
def _extremes(row: Any) -> tuple[Any, Any]:
    bits = row.view(np.int32)
    low = high = _ordered(bits[0])
    for k in range(len(bits)):
        low, high = min(low, _ordered(bits[k])), max(high, _ordered(bits[k]))
    return np.int32(_ordered(low)).view(np.float32), np.int32(_ordered(high)).view(np.float32)


@_kernel
def quantise(x: Any) -> tuple[Any, Any]:
    """Each row on a scale of 0 to 255, with its step and its lowest value."""
    levels, ranges = np.empty_like(x), np.empty((len(x), 2), np.float32)
    for n in range(len(x)):
        low, high = _extremes(x[n])
        step = max(np.float32(1e-12), (high - low) / np.float32(255))
        ranges[n, 0], ranges[n, 1] = step, low
        inverse = np.float32(1) / step
        for k in range(x.shape[1]):
            levels[n, k] = (x[n, k] - low) * inverse
    return levels, ranges


@_kernel
def dequantise(y: Any, ranges: Any, scales: Any, sums: Any, bias: Any) -> None:
    for n in range(len(y)):
        row, step, low = y[n], ranges[n, 0], ranges[n, 1]
        for k in range(len(row)):
            row[k] = row[k] * step * scales[k] + low * sums[k] + bias[k]


@_kernel
def add_low_rank(y: Any, x: Any, down: Any, up: Any, rows: Any) -> None:
    parts, rank, width = up.shape
    for n in rows:
        for part in range(parts):
            target = y[n, part * width : (part + 1) * width]
            for r in range(rank):
                amount = np.float32(0)
                for k in range(x.shape[1]):
                    amount += x[n, k] * down[part, r, k]
                for k in range(width):
                    target[k] += amount * up[part, r, k]


@_kernel
def norm(x: Any, weight: Any, bias: Any, epsilon: float, centred: bool) -> Any:
    y, width = np.empty_like(x), x.shape[1]
    for n in range(len(x)):
        mean = squares = np.float32(0)
        if centred:
            for k in range(width):
                mean += x[n, k]
            mean /= np.float32(width)
        for k in range(width):
            squares += (x[n, k] - mean) * (x[n, k] - mean)
        factor = np.float32(1 / np.sqrt(squares / width + epsilon))
        for k in range(width):
            y[n, k] = (x[n, k] - mean) * factor * weight[k] + bias[k]
    return y


@_kernel
def store(cache: Any, slots: Any, values: Any) -> None:
    """Rounds to bfloat16: attention is bound by how fast the cache can be read."""
    for n in range(len(slots)):
        target, bits = cache[slots[n]], values[n].view(np.uint32)
        for k in range(len(target)):
            target[k] = (bits[k] + np.uint32(0x8000)) >> 16


@_kernel
def _widened(half: Any) -> Any:
    return np.uint32(np.uint32(half) << 16).view(np.float32)


@_kernel
def attend(
    queries: Any, cache: Any, slots: Any, owners: Any, lengths: Any, positions: Any, bias: Any, scale: float
) -> Any:
    heads, reach, width = len(bias), bias.shape[1] // 2, queries.shape[1]
    size = width // heads
    attended = np.zeros_like(queries)
    weights = np.empty((heads, slots.shape[1]), np.float32)
    for n in range(len(queries)):
        places, length = slots[owners[n]], lengths[n]
        query, result = queries[n].reshape(heads, size), attended[n].reshape(heads, size)
        for t in range(length):
            key = cache[places[t]].reshape(2 * heads, size)
            distance = min(max(t - positions[n], -reach), reach) + reach
            for h in range(heads):
                dot = np.float32(0)
                for k in range(size):
                    dot += query[h, k] * _widened(key[h, k])
                weights[h, t] = dot * np.float32(scale) + bias[h, distance]
        for h in range(heads):
            highest, total = _extremes(weights[h, :length])[1], np.float32(0)
            for t in range(length):
                weights[h, t] = np.exp(max(weights[h, t] - highest, np.float32(-30)))
                total += weights[h, t]
            for t in range(length):
                weights[h, t] /= total
        for t in range(length):
            value = cache[places[t], width:].reshape(heads, size)
            for h in range(heads):
                weight = weights[h, t]
                if weight > 1e-5:
                    for k in range(size):
                        result[h, k] += weight * _widened(value[h, k])
    return attended


@_kernel
def rescore(logits: Any, x: Any, weight: Any, bias: Any) -> None:
    """Computes again, from bfloat16 weights, the logits that could be a row's highest."""
    for n in range(len(logits)):
        row = logits[n]
        least = _extremes(row)[1] - np.float32(_CONTENDING)
        for token in range(len(row)):
            if row[token] > least:
                dot = np.float32(0)
                for k in range(x.shape[1]):
                    dot += x[n, k] * _widened(weight[token, k])
                row[token] = dot + bias[token]


@_kernel
def best(logits: Any, count: int, banned: Any, normalise: bool) -> tuple[Any, Any]:
    tokens, scores = np.zeros((len(logits), count), np.int64), np.full((len(logits), count), -1e30, np.float32)
    for n in range(len(logits)):
        row, top, found = logits[n], scores[n], tokens[n]
        row[banned] = -1e30
        total, highest = 0.0, np.float32(0)
        if normalise:
            highest = _extremes(row)[1]
            for value in row:
                if value > highest - _NEGLIGIBLE:
                    total += np.exp(value - highest)
        least = top[-1]
        for token in range(len(row)):
            if row[token] > least:
                place = count - 1
                while place and top[place - 1] < row[token]:
                    top[place], found[place] = top[place - 1], found[place - 1]
                    place -= 1
                top[place], found[place] = row[token], token
                least = top[-1]
        if normalise:
            top -= np.float32(highest + np.log(total))
    return tokens, scores
