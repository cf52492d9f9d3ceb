"""What a ranker learns from."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Columns = dict[str, Floats]
"""Features by name, with a value for each of a segment's candidates."""


@dataclass(frozen=True)
class Segment:
    source: str
    outputs: Sequence[str]
    scores: Sequence[float | None] = ()
    """One an output, higher is better. If no segment has any, chrF against `reference` stands in."""
    reference: str | None = None
    systems: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not self.outputs:
            raise ValueError("a segment has no outputs")
        for name, values in ("scores", self.scores), ("systems", self.systems):
            if len(values) not in (0, len(self.outputs)):
                raise ValueError(f"a segment has {len(self.outputs)} outputs, but {len(values)} {name}")


def identity(source: str) -> int:
    """The same for sources that differ only in case, spacing or punctuation."""
    return zlib.crc32(re.sub(r"[\W_]+", "", source.casefold()).encode(errors="replace"))


def folds_of(sources: Sequence[str], count: int, seed: int = 0) -> list[int]:
    """Folds of even size, with all copies of a source in one."""
    keys = [identity(source) for source in sources]
    order = np.random.default_rng(seed).permutation(sorted(set(keys))).tolist()
    fold = {key: place % count for place, key in enumerate(order)}
    return [fold[key] for key in keys]
