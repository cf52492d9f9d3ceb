"""Runs a list of steps without the GIL, and lets idle cores help.

The leader posts each large step on a board, in parts that anyone may claim. It waits only for parts that were
claimed, so a helper that is late or absent costs nothing.
"""

import hashlib
from concurrent.futures import Executor, Future
from pathlib import Path
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from tunegate.engine.int8 import vectors as v
from tunegate.engine.int8.steps import ADAPT, ATTEND, CHOOSE, FRAME, MULTIPLY, perform
from tunegate.engine.int8.vectors import INT, LONG, Kernel, kernel

# Places on the board. Those that different threads write lie on different cache lines.
_UNCLAIMED, _STEP, _PARTS, _DONE, _HELPERS, _BOARD_SIZE = 0, 1, 2, 16, 32, 40
_SPINS_BEFORE_YIELDING = 64
_SPINS_BEFORE_LEAVING = 2000
_PARTS_EACH = 2
_ROWS_WORTH_SHARING = 8
_BOARD = types.CPointer(types.int64)


@v.emits(types.int64, _BOARD, types.int64)
def _read(builder: Any, board: Any, place: Any) -> Any:
    return builder.load_atomic(builder.gep(board, [place]), "acquire", 8)


@v.emits(types.boolean, _BOARD, types.int64, types.int64, types.int64)
def _replace(builder: Any, board: Any, place: Any, old: Any, new: Any) -> Any:
    return builder.extract_value(builder.cmpxchg(builder.gep(board, [place]), old, new, "acq_rel", "acquire"), 1)


@v.emits(types.none, _BOARD, types.int64, types.int64)
def _increase(builder: Any, board: Any, place: Any, amount: Any) -> None:
    builder.atomic_rmw("add", builder.gep(board, [place]), amount, "acq_rel")


@v.emits(types.none, types.int64)
def _wait(builder: Any, spins: Any) -> None:
    with builder.if_else(builder.icmp_signed("<", spins, LONG(_SPINS_BEFORE_YIELDING))) as (briefly, longer):
        with briefly:
            v.call(builder, "llvm.x86.sse2.pause", ir.VoidType())
        with longer:
            v.call(builder, "sched_yield", INT)


@kernel
def _parts(step: Any, frame: Any, hands: int) -> int:
    if hands == 1:
        return 1
    if step.kind == MULTIPLY:
        return _PARTS_EACH * hands
    if step.kind == ADAPT:
        return int(max(1, frame.span_count))
    worth_it = step.kind in (ATTEND, CHOOSE) or frame.rows >= _ROWS_WORTH_SHARING
    return int(min(frame.rows, _PARTS_EACH * hands)) if worth_it else 1


def _compiled() -> Kernel:
    sources = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))).hexdigest()

    def work(steps: Any, frames: Any, notices: Any, first: int, last: int, helper: int) -> None:
        """Helper 0 is the leader, and takes the steps from `first` up to `last`. Others leave once idle."""
        len(sources)  # Numba's cache notices a change to this closure, but none to another file
        frame, board, spins = frames[0], v.longs(notices.ctypes.data), 0
        while not helper or (helper <= _read(board, _HELPERS) and spins < _SPINS_BEFORE_LEAVING):
            left = _read(board, _UNCLAIMED)
            if left > 0 and _replace(board, _UNCLAIMED, left, left - 1):
                perform(steps[board[_STEP]], frame, board[_PARTS] - left, board[_PARTS])
                _increase(board, _DONE, 1)
                spins = 0
            elif helper or _read(board, _DONE) < board[_PARTS]:
                _wait(spins)
                spins += 1
            elif first == last:
                return
            else:
                parts = _parts(steps[first], frame, 1 + board[_HELPERS])
                if parts == 1:
                    perform(steps[first], frame, 0, parts)
                else:
                    board[_STEP], board[_PARTS], board[_DONE] = first, parts, 0
                    _increase(board, _UNCLAIMED, parts)
                first += 1

    compiled: Kernel = numba.njit(nogil=True, cache=True, error_model="numpy")(work)
    return compiled


_work = _compiled()


class Crew:
    """One thread leads it. It may change the frame and the steps between runs."""

    def __init__(self, steps: NDArray[np.void]) -> None:
        self.steps, self.frame, self._board = steps, np.zeros(1, FRAME), np.zeros(_BOARD_SIZE, np.int64)
        self._helpers: dict[int, Future[None]] = {}

    def use_helpers(self, count: int, pool: Executor) -> None:
        self._board[_HELPERS] = count
        for number in range(1, count + 1):
            if number not in self._helpers or self._helpers[number].done():
                self._helpers[number] = pool.submit(_work, self.steps, self.frame, self._board, 0, 0, number)

    def run(self, first: int, last: int) -> None:
        _work(self.steps, self.frame, self._board, first, last, 0)
