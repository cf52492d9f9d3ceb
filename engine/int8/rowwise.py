"""Kernels that turn one row into another. Rows are given by their addresses."""

import math

import numpy as np

from tunegate.engine.int8 import vectors as v
from tunegate.engine.int8.vectors import LARGEST_HALF, SPAN, kernel

RELU, SILU, GELU = range(3)
FUNCTIONS = {"relu": RELU, "swish": SILU, "silu": SILU, "gelu": GELU}


@kernel
def embed(y: int, word: int, position: int, width: int, scale: float) -> None:
    for k in range(0, width, SPAN):
        value = v.load_halves(v.halves(word), k) * v.spread(scale) + v.load(v.floats(position), k)
        v.store(v.floats(y), k, value)


@kernel
def norm(y: int, x: int, width: int, weight: int, bias: int, epsilon: float, centred: bool) -> None:
    values, mean, squares = v.floats(x), v.spread(0), v.spread(0)
    if centred:
        for k in range(0, width, SPAN):
            mean += v.load(values, k)
        mean = v.spread(v.total(mean) / width)
    for k in range(0, width, SPAN):
        squares += (v.load(values, k) - mean) * (v.load(values, k) - mean)
    factor = v.spread(1 / np.sqrt(v.total(squares) / width + epsilon))
    for k in range(0, width, SPAN):
        scaled = (v.load(values, k) - mean) * factor
        v.store(v.floats(y), k, scaled * v.load(v.floats(weight), k) + v.load(v.floats(bias), k))


@kernel
def activate(x: int, width: int, function: int) -> None:
    values, zero = v.floats(x), v.spread(0)
    if function == GELU:
        for k in range(width):
            values[k] *= (1 + math.erf(values[k] / np.sqrt(2))) / 2
        return
    for k in range(0, width, SPAN):
        value = v.load(values, k)
        v.store(
            values, k, v.larger(value, zero) if function == RELU else value / (v.spread(1) + v.exp(zero - value))
        )


@kernel
def halve(y: int, x: int, width: int) -> None:
    for k in range(0, width, SPAN):
        v.store_halves(v.halves(y), k, v.clipped(v.load(v.floats(x), k), LARGEST_HALF))
