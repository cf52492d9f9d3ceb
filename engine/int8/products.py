"""Matrix products of bytes, in the layout that `layout` describes. Matrices are given by their addresses."""

import numpy as np

from tunegate.engine.int8 import vectors as v
from tunegate.engine.int8.layout import ACTIVATION_NORM, BLOCK, BLOCK_BYTES, PANEL, VNNI, WEIGHT_OFFSET
from tunegate.engine.int8.tiles import tile
from tunegate.engine.int8.vectors import SPAN, kernel

_TILE_ROWS = 6  # their sums fill the 16 registers of AVX2
_BY_VALUE, _BY_NORM, _SMALLEST = map(np.float32, (1 / 127**2, 1 / ACTIVATION_NORM**2, 1e-30))
_one, _two, _three, _four, _five, _six = (tile(rows + 1) for rows in range(_TILE_ROWS))


@kernel
def quantise(levels: int, x: int, blocks: int) -> None:
    for block in range(blocks):
        values, place = v.floats(x + 4 * BLOCK * block), levels + BLOCK_BYTES * block
        largest = squares = sums = v.spread(0)
        for k in range(0, BLOCK, SPAN):
            square = v.load(values, k) * v.load(values, k)
            largest, squares = v.larger(largest, square), squares + square
        squared_norm = max(v.total_of_first_pairs(squares), v.total_of_second_pairs(squares))
        step = np.sqrt(max(v.highest(largest) * _BY_VALUE, squared_norm * _BY_NORM, _SMALLEST))
        for k in range(0, BLOCK, SPAN):
            whole_numbers = v.rounded(v.load(values, k) * v.spread(np.float32(1) / step))
            v.store_bytes(place + k, whole_numbers)
            sums += whole_numbers
        first = -WEIGHT_OFFSET * np.int32(v.total_of_first_pairs(sums))
        second = -WEIGHT_OFFSET * np.int32(v.total_of_second_pairs(sums))
        v.floats(place + BLOCK)[0] = step
        v.ints(place + BLOCK)[1] = first + second if VNNI else (first & 0xFFFF) | (second << 16)


@kernel
def multiply(
    y: int, stride: int, levels: int, rows: int, inputs: int, packed: int, first: int, last: int, onto: bool
) -> None:
    """Computes the outputs of the panels from `first` up to `last`."""
    blocks, size, tiles = inputs // BLOCK, PANEL * (inputs + 8), -(-rows // _TILE_ROWS)
    step = -(-4 * PANEL // tiles)
    for number in range(first, last):
        panel = packed + number * size
        for count in range(tiles):
            row = count * _TILE_ROWS
            # Each tile fetches its share of the next panel, so that reading it overlaps with the arithmetic.
            ahead = panel + size + count * step * (inputs // 4)
            x, place = levels + row * blocks * BLOCK_BYTES, y + 4 * (row * stride + number * PANEL)
            job = place, stride, x, blocks, panel, onto, ahead, step
            if rows - row >= 6:
                _six(*job)
            elif rows - row == 5:
                _five(*job)
            elif rows - row == 4:
                _four(*job)
            elif rows - row == 3:
                _three(*job)
            elif rows - row == 2:
                _two(*job)
            else:
                _one(*job)
