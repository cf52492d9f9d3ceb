"""Operations that compute nothing, and note the steps that would."""

import weakref
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tunegate.engine.fast.operations import Attending, Embedding, Norm, Output, Projection
from tunegate.engine.int8 import steps
from tunegate.engine.int8.layout import BLOCK, BLOCK_BYTES, CACHE_LINE, Packed, padded
from tunegate.engine.int8.rowwise import FUNCTIONS


@dataclass(eq=False)
class Matrix:
    """A place in the workspace, with a row every `stride` bytes."""

    offset: int
    stride: int
    width: int


class Recorder:
    def __init__(self) -> None:
        self.rows = 0
        """The most that the pass being recorded takes."""
        self.workspace_bytes = 0
        self._steps: list[dict[str, float]] = []
        self._spare: dict[int, list[int]] = defaultdict(list)

    def recorded(self) -> NDArray[np.void]:
        names = steps.STEP.names or ()
        return np.array([tuple(step.get(name, 0) for name in names) for step in self._steps], steps.STEP)

    def embed(self, embedding: Embedding) -> Matrix:
        positions, width = embedding.positions.shape
        tables = {"weights": embedding.words.ctypes.data, "bias": embedding.positions.ctypes.data}
        y = self._floats(width)
        return self._note(steps.EMBED, y, y, limit=positions - 1, factor=embedding.scale, **tables)

    def project(self, projection: Projection, x: Matrix, onto: Matrix | None = None) -> Matrix:
        levels = self._quantised(x)
        y = self._multiply(projection.weights, levels, onto)
        return self._note(steps.ADAPT, levels, y, layer=projection.number)

    def norm(self, x: Matrix, norm: Norm) -> Matrix:
        arrays = {"weights": norm.weight.ctypes.data, "bias": norm.bias.ctypes.data}
        return self._note(steps.NORM, x, self._floats(x.width), factor=norm.epsilon, flag=norm.centred, **arrays)

    def activate(self, x: Matrix, function: str) -> Matrix:
        return self._note(steps.ACTIVATE, x, x, flag=FUNCTIONS[function])

    def store(self, x: Matrix, first: int, layer: int) -> None:
        self._note(steps.STORE, Matrix(x.offset + 4 * first, x.stride, x.width - first), x, layer=layer)

    def attend(self, x: Matrix, layer: int, how: Attending) -> Matrix:
        heads, distances = how.bias.shape
        queries, y = Matrix(x.offset, x.stride, how.width), self._floats(how.width)
        bias = {"bias": how.bias.ctypes.data, "count": heads, "limit": distances // 2}
        return self._note(steps.ATTEND, queries, y, layer=layer, flag=how.to_source, factor=how.scale, **bias)

    def choose(self, x: Matrix, output: Output) -> None:
        logits = self._multiply(output.screen, self._quantised(x), None)
        arrays = {"weights": output.words.ctypes.data, "bias": output.bias.ctypes.data}
        self._note(steps.CHOOSE, x, logits, factor=output.scale, **arrays)

    def _quantised(self, x: Matrix) -> Matrix:
        return self._note(steps.QUANTISE, x, self._matrix(x.width // BLOCK * BLOCK_BYTES, x.width))

    def _multiply(self, packed: Packed, levels: Matrix, onto: Matrix | None) -> Matrix:
        y = onto or self._floats(packed.outputs)
        return self._note(steps.MULTIPLY, levels, y, weights=packed.address, flag=onto is not None)

    def _note(self, kind: int, x: Matrix, y: Matrix, **details: Any) -> Matrix:
        places = {"x": x.offset, "x_stride": x.stride, "y": y.offset, "y_stride": y.stride}
        self._steps.append({"kind": kind, "inputs": x.width, "outputs": y.width} | places | details)
        return y

    def _floats(self, width: int) -> Matrix:
        # The extra line keeps a column from falling into one set of the processor's cache.
        return self._matrix(4 * width + CACHE_LINE, width)

    def _matrix(self, stride: int, width: int) -> Matrix:
        """Its place is used again once the wiring has let go of it."""
        size = padded(stride * self.rows, CACHE_LINE)
        if not self._spare[size]:
            self._spare[size].append(self.workspace_bytes)
            self.workspace_bytes += size
        matrix = Matrix(self._spare[size].pop(), stride, width)
        weakref.finalize(matrix, self._spare[size].append, matrix.offset)
        return matrix
