"""The 8-bit matrix product, on inputs chosen to overflow it."""

import os
import subprocess
import sys

import numba
import numpy as np
import pytest
import torch

from tunegate.engine.int8 import layout, products

pytestmark = pytest.mark.skipif(not layout.INSTRUCTIONS, reason="needs AVX2")


@numba.njit
def _project(y, x, levels, packed):
    rows, inputs = x.shape
    products.quantise(levels.ctypes.data, x.ctypes.data, rows * inputs // layout.BLOCK)
    panels = y.shape[1] // layout.PANEL
    products.multiply(y.ctypes.data, y.shape[1], levels.ctypes.data, rows, inputs, packed, 0, panels, False)


def project(x, weight, bias):
    packed = layout.Packed(layout.Arena(), torch.from_numpy(weight), torch.from_numpy(bias))
    y = np.full((len(x), packed.outputs), np.nan, np.float32)
    _project(y, x, np.empty(2 * x.size, np.uint8), packed.address)
    return y[:, : len(weight)]


def check_products(seeds):
    for seed in seeds:
        chance = np.random.default_rng(seed)
        rows, inputs, outputs = chance.integers(1, 15), 64 * chance.integers(1, 5), chance.integers(1, 70)
        weight = chance.normal(size=(outputs, inputs)).astype(np.float32)
        x = chance.normal(size=(rows, inputs)).astype(np.float32) * 10.0 ** (seed % 7 - 3)
        if seed % 2:
            weight[0] = np.sign(weight[0]) if seed % 4 == 1 else 1
            x[0] = weight[0] * chance.choice([-3, 3])  # every product is as large as can be, and of one sign
        x[1:2] = 0
        bias = chance.normal(size=outputs).astype(np.float32)
        found = project(x, weight, bias)
        norms = np.outer(np.linalg.norm(x, axis=1), np.linalg.norm(weight, axis=1))
        assert (abs(found - (x @ weight.T + bias)) <= 0.03 * norms + 1e-6).all(), seed
        assert (project(x[-1:], weight, bias) == found[-1:]).all(), seed


def test_products_are_close_and_no_row_depends_on_another():
    check_products(range(200))


EMULATED = """
from llvmlite import ir
from tunegate.engine.int8 import layout
layout.VNNI, layout.LANES, layout.PANEL = True, 16, 32
from tunegate.engine.int8 import tiles

def add_products(builder, sums, weights, levels):
    wide = ir.VectorType(tiles.INT, 64)
    terms = builder.mul(builder.zext(weights, wide), builder.sext(levels, wide))
    for first in range(4):
        sums = builder.add(sums, builder.shuffle_vector(terms, terms, sums.type(list(range(first, 64, 4)))))
    return sums

tiles.add_products = add_products
from tests.engine.test_products import check_products
check_products(range(40))
"""

COMPILED = """
import numba
from tunegate.engine.int8 import tiles
tile = tiles.tile(6)
run = numba.njit("void(int64)")(lambda n: tile(n, n, n, n, n, True, n, n))
print(run.inspect_asm(run.signatures[0]))
"""


def test_the_layout_for_vnni_is_right_with_its_instruction_spelt_out():
    subprocess.run([sys.executable, "-c", EMULATED], check=True)


@pytest.mark.parametrize(("features", "register"), [("+avxvnni", "%ymm"), ("+avx512f,+avx512vnni", "%zmm")])
def test_the_vnni_instruction_compiles(features, register):
    target = {"NUMBA_CPU_NAME": "x86-64-v3", "NUMBA_CPU_FEATURES": f"+avx2,+fma,{features}"}
    code = subprocess.check_output([sys.executable, "-c", COMPILED], env=os.environ | target, text=True)
    assert any("vpdpbusd" in line and register in line for line in code.splitlines())
