"""Teaches Numba raw pointers and a vector of 16 floats, which LLVM maps onto the processor's registers."""

import functools
import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

SPAN = 16
BYTE, SHORT, INT, LONG = (ir.IntType(bits) for bits in (8, 16, 32, 64))
FLOAT = ir.FloatType()
LARGEST_HALF = 65504
_FLOATS, _HALVES, _INTS = (ir.VectorType(element, SPAN) for element in (FLOAT, ir.HalfType(), INT))

Kernel = Callable[..., Any]


class _Vector(types.Type):  # type: ignore[misc]
    pass


register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))
_vector = _Vector("vector")
_to_floats, _to_halves = types.CPointer(types.float32), types.CPointer(types.uint16)


def kernel(function: Kernel, *, always_inline: bool = False) -> Kernel:
    """For calls from other kernels only. Kernels check no bounds."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": always_inline}
    compiled: Kernel = numba.njit(error_model="numpy", **options)(function)
    return compiled


inlined = functools.partial(kernel, always_inline=True)


def emits(result: Any, *arguments: Any) -> Callable[[Kernel], Kernel]:
    """Makes a kernel of a function that takes an LLVM builder, and then the arguments' values."""

    def wrap(emit: Kernel) -> Kernel:
        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            value = emit(builder, *values)
            return context.get_dummy_value() if result is types.none else value

        made: Kernel = intrinsic(functools.wraps(emit)(lambda *_: (result(*arguments), generate)))
        return made

    return wrap


def call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    shape = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), values)


def repeated(builder: Any, value: Any, count: int) -> Any:
    one = builder.insert_element(ir.VectorType(value.type, count)(ir.Undefined), value, INT(0))
    return builder.shuffle_vector(one, one, ir.VectorType(INT, count)(None))


def request_line(builder: Any, pointer: Any) -> None:
    reading, keep_close, data = INT(0), INT(3), INT(1)
    line = builder.bitcast(pointer, BYTE.as_pointer())
    call(builder, "llvm.prefetch.p0", ir.VoidType(), line, reading, keep_close, data)


def _at(builder: Any, pointer: Any, index: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(pointer, [index]), kind.as_pointer())


def _pointer_to(element: Any, kind: Any) -> Kernel:
    def pointer(builder: Any, address: Any) -> Any:
        return builder.inttoptr(address, kind.as_pointer())

    return emits(types.CPointer(element), types.int64)(pointer)


floats, halves = _pointer_to(types.float32, FLOAT), _pointer_to(types.uint16, SHORT)
ints, longs = _pointer_to(types.int32, INT), _pointer_to(types.int64, LONG)


@emits(types.int64, types.int64)
def on_the_stack(builder: Any, size: Any) -> Any:
    """The address of so many bytes, until the kernel returns."""
    place = builder.alloca(BYTE, size)
    place.align = 64
    return builder.ptrtoint(place, LONG)


@emits(_vector, _to_floats, types.int64)
def load(builder: Any, pointer: Any, index: Any) -> Any:
    return builder.load(_at(builder, pointer, index, _FLOATS), align=4)


@emits(types.none, _to_floats, types.int64, _vector)
def store(builder: Any, pointer: Any, index: Any, values: Any) -> None:
    builder.store(values, _at(builder, pointer, index, _FLOATS), align=4)


@emits(_vector, _to_halves, types.int64)
def load_halves(builder: Any, pointer: Any, index: Any) -> Any:
    return builder.fpext(builder.load(_at(builder, pointer, index, _HALVES), align=2), _FLOATS)


@emits(types.none, _to_halves, types.int64, _vector)
def store_halves(builder: Any, pointer: Any, index: Any, values: Any) -> None:
    builder.store(builder.fptrunc(values, _HALVES), _at(builder, pointer, index, _HALVES), align=2)


@emits(types.none, types.int64, _vector)
def store_bytes(builder: Any, address: Any, whole_numbers: Any) -> None:
    kind = ir.VectorType(BYTE, SPAN)
    narrowed = builder.trunc(builder.fptosi(whole_numbers, _INTS), kind)
    builder.store(narrowed, builder.inttoptr(address, kind.as_pointer()), align=1)


@emits(types.none, _to_halves, types.int64)
def prefetch(builder: Any, pointer: Any, index: Any) -> None:
    request_line(builder, builder.gep(pointer, [index]))


@emits(_vector, types.float32)
def spread(builder: Any, value: Any) -> Any:
    return repeated(builder, value, SPAN)


@emits(types.boolean, _vector, types.float32)
def any_above(builder: Any, values: Any, bound: Any) -> Any:
    above = builder.fcmp_ordered(">", values, repeated(builder, bound, SPAN))
    return builder.icmp_unsigned("!=", builder.bitcast(above, SHORT), SHORT(0))


@emits(_vector, _vector)
def rounded(builder: Any, values: Any) -> Any:
    return call(builder, f"llvm.rint.v{SPAN}f32", _FLOATS, values)


@emits(_vector, _vector)
def _power_of_two(builder: Any, whole_numbers: Any) -> Any:
    exponents = builder.add(builder.fptosi(whole_numbers, _INTS), _INTS([127] * SPAN))
    return builder.bitcast(builder.shl(exponents, _INTS([23] * SPAN)), _FLOATS)


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _smaller(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def _sum(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b)


def _folding(combine: Kernel, first: Callable[[int], bool] = lambda _: True) -> Kernel:
    """Combines the lanes that `first` accepts, half against half."""

    def fold(builder: Any, values: Any) -> Any:
        lanes = [lane for lane in range(SPAN) if first(lane)]
        while len(lanes) > 1:
            half = len(lanes) // 2
            sides = (ir.VectorType(INT, half)(side) for side in (lanes[:half], lanes[half:]))
            values = combine(builder, *(builder.shuffle_vector(values, values, side) for side in sides))
            lanes = list(range(half))
        return builder.extract_element(values, INT(0))

    return emits(types.float32, _vector)(fold)


def _define(symbol: Any, instruction: str) -> None:
    @emits(_vector, _vector, _vector)
    def apply(builder: Any, a: Any, b: Any) -> Any:
        return getattr(builder, instruction)(a, b, flags=["contract"])

    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if a == b == _vector else None)


larger, smaller = (emits(_vector, _vector, _vector)(choose) for choose in (_larger, _smaller))
total, highest = _folding(_sum), _folding(_larger)
total_of_first_pairs = _folding(_sum, lambda lane: lane % 4 < 2)
total_of_second_pairs = _folding(_sum, lambda lane: lane % 4 >= 2)
for _symbol, _instruction in {
    operator.add: "fadd",
    operator.iadd: "fadd",
    operator.sub: "fsub",
    operator.mul: "fmul",
    operator.truediv: "fdiv",
}.items():
    _define(_symbol, _instruction)


@kernel
def clipped(values: Any, bound: float) -> Any:
    return smaller(larger(values, spread(-bound)), spread(bound))


@kernel
def exp(values: Any) -> Any:
    """To five digits: a power of two, and a Taylor series of what is left."""
    values = clipped(values, 60.0)
    twos = rounded(values * spread(1 / np.log(2)))
    rest = values - twos * spread(np.log(2))
    series = spread(1 / 24) + rest * spread(1 / 120)
    for factorial in (6, 2, 1, 1):
        series = spread(1 / factorial) + rest * series
    return series * _power_of_two(twos)
