"""Splits text into tokens and hashes them."""

import re
from itertools import pairwise
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

# Scripts written without spaces count a character as a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+|\S")
_PLAIN = str.maketrans("’‘„“”«»–—", '\'\'"""""--')
_STEM = 6
BUCKETS = 2**18
MOST_CHARACTERS = 5000
"""Longer texts are judged by their beginning, which bounds the time of the quadratic features."""


class Text:
    def __init__(self, text: str) -> None:
        self.raw = text.strip()[:MOST_CHARACTERS].encode(errors="replace").decode()
        self.tokens: list[str] = _TOKEN.findall(self.raw.translate(_PLAIN).lower())
        self.words = [token for token in self.tokens if token[0].isalnum()]
        self.marks = [token for token in self.tokens if not token[0].isalnum()]
        self.hashes = [crc32(token.encode()) for token in self.tokens]
        self.stems = [crc32(word[:_STEM].encode()) for word in self.words]

    @property
    def bag(self) -> NDArray[np.int64]:
        """The buckets of its words and word pairs, as they are spelled: case and quotation marks matter here."""
        words = [crc32(token.encode()) for token in _TOKEN.findall(self.raw)]
        grams = [*words, *(first * 0x9E3779B1 + second for first, second in pairwise([1, *words, 2]))]
        return np.array(sorted({gram % 4294967291 % BUCKETS for gram in grams}), np.int64)

    @property
    def repetition(self) -> float:
        """The share of word pairs that occurred before."""
        return 1 - len(set(pairwise(self.words))) / (len(self.words) - 1) if len(self.words) > 1 else 0.0
