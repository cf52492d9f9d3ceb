"""The innermost loop of a matrix product, in the processor's own instructions."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from tunegate.engine.int8.layout import BLOCK, BLOCK_BYTES, LANES, PANEL, VNNI
from tunegate.engine.int8.vectors import BYTE, FLOAT, INT, LONG, SHORT, Kernel, call, emits, repeated, request_line

_BYTES, _SHORTS = ir.VectorType(BYTE, 4 * LANES), ir.VectorType(SHORT, 2 * LANES)
_INTS, _FLOATS = ir.VectorType(INT, LANES), ir.VectorType(FLOAT, LANES)
_SUMS = _INTS if VNNI else _SHORTS


def add_products(builder: Any, sums: Any, weights: Any, levels: Any) -> Any:
    if VNNI:
        return call(builder, f"llvm.x86.avx512.vpdpbusd.{32 * LANES}", _SUMS, sums, weights, levels)
    # These sums may wrap around on the way, but end a block within 16 bits.
    return builder.add(sums, call(builder, "llvm.x86.avx2.pmadd.ub.sw", _SUMS, weights, levels))


def _widened(builder: Any, sums: Any) -> Any:
    return sums if VNNI else call(builder, "llvm.x86.avx2.pmadd.wd", _INTS, sums, _SHORTS([1] * _SHORTS.count))


def tile(rows: int) -> Kernel:
    """A kernel that multiplies so many rows of `x` by one panel, into `y` or, with `onto`, onto it.

    Tiles of every size do the same arithmetic on a row. Meanwhile they request memory from `ahead` on, by `step`.
    """

    def emit(
        builder: Any, y: Any, stride: Any, x: Any, blocks: Any, panel: Any, onto: Any, ahead: Any, step: Any
    ) -> None:
        def past(address: Any, count: Any, size: int) -> Any:
            return builder.add(address, builder.mul(count, LONG(size)))

        def at(address: Any, kind: Any, offset: int = 0) -> Any:
            return builder.inttoptr(builder.add(address, LONG(offset)), kind.as_pointer())

        def read(address: Any, kind: Any, offset: int = 0) -> Any:
            return builder.load(at(address, kind, offset), align=4)

        def read_repeated(address: Any, offset: int, kind: Any) -> Any:
            return builder.bitcast(repeated(builder, read(address, INT, offset), LANES), kind)

        def fused(a: Any, b: Any, c: Any) -> Any:
            return call(builder, f"llvm.fma.v{LANES}f32", _FLOATS, a, b, c)

        cells = [(row, side) for row in range(rows) for side in range(2)]
        totals = {cell: cgutils.alloca_once_value(builder, _FLOATS(None)) for cell in cells}
        sums = {cell: cgutils.alloca_once(builder, _SUMS) for cell in cells}
        wanted = cgutils.alloca_once_value(builder, ahead)
        with cgutils.for_range(builder, blocks) as block:
            levels = [past(past(x, blocks, row * BLOCK_BYTES), block.index, BLOCK_BYTES) for row in range(rows)]
            for row, side in cells:
                builder.store(read_repeated(levels[row], BLOCK + 4, _SUMS), sums[row, side])
            with cgutils.for_range(builder, LONG(BLOCK // 4)) as four:
                for line in range(0, 4 * PANEL, 64):
                    request_line(builder, at(builder.load(wanted), BYTE, line))
                builder.store(builder.add(builder.load(wanted), step), wanted)
                weights = past(past(panel, block.index, BLOCK * PANEL), four.index, 4 * PANEL)
                for row, side in cells:
                    inputs = read_repeated(past(levels[row], four.index, 4), 0, _BYTES)
                    factors, place = read(weights, _BYTES, 4 * LANES * side), sums[row, side]
                    builder.store(add_products(builder, builder.load(place), factors, inputs), place)
            for row, side in cells:
                exact = builder.sitofp(_widened(builder, builder.load(sums[row, side])), _FLOATS)
                scale, place = read_repeated(levels[row], BLOCK, _FLOATS), totals[row, side]
                builder.store(fused(exact, scale, builder.load(place)), place)
        footer = past(panel, blocks, BLOCK * PANEL)
        with builder.if_else(onto) as branches:
            for branch, adding in zip(branches, (True, False), strict=True):
                with branch:
                    for row, side in cells:
                        place = at(past(y, stride, 4 * row), _FLOATS, 4 * LANES * side)
                        scales, biases = (read(footer, _FLOATS, 4 * (LANES * side + skip)) for skip in (0, PANEL))
                        result = fused(builder.load(totals[row, side]), scales, biases)
                        result = builder.fadd(result, builder.load(place, align=4)) if adding else result
                        builder.store(result, place, align=4)

    return emits(types.none, *[types.int64] * 5, types.boolean, types.int64, types.int64)(emit)
