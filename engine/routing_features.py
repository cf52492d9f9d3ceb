"""What the router sees of a text: hashes of the words at its start."""

import re
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from tunegate.engine.text.passage import WIDE

MOST_CHARACTERS, MOST_TOKENS = 400, 48
_STEM = 4

_UNSPACED = rf"{WIDE}\u0f00-\u109f\u1780-\u17ff"
_WORD = rf"(?:[^\W{_UNSPACED}]++|[\u0300-\u036f\u0900-\u0dff])++"
# Where words have no spaces, each character is a token. A tag's attributes say little and would fill the prefix.
_TOKEN = re.compile(rf'({_WORD}|</?\w++|%\w|\S)(?: [\w:-]++="[^"]*+")*+')
_FIRST_OF_WORDS, _FIRST_OF_SHAPES, _A_STEM = np.uint32(0x9E3779B1), np.uint32(0x85EBCA6B), np.uint32(0xC2B2AE35)


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text[:MOST_CHARACTERS])[:MOST_TOKENS]


def features(words: list[str]) -> NDArray[np.uint32]:
    """Sorted and distinct: words, their stems, pairs of words, pairs of shapes, and the length."""
    count = len(words)
    if not count:
        return np.empty(0, np.uint32)
    # One string is far quicker to lower and encode than many. "^^" and "$$" cannot be tokens.
    stems, shapes = " ".join([word[:_STEM] for word in words]), " ".join(map(_shape, words))
    parts = f"^^ {' '.join(words).lower()} $$ ^^ {shapes} $$ {stems} ##{(count * count).bit_length()}"
    hashes = np.fromiter(map(crc32, parts.encode(errors="surrogatepass").split()), np.uint32, 3 * count + 5)
    plain, shaped, rest = hashes[: count + 2], hashes[count + 2 : 2 * count + 4], hashes[2 * count + 4 :]
    pairs = plain[:-1] * _FIRST_OF_WORDS + plain[1:], shaped[:-1] * _FIRST_OF_SHAPES + shaped[1:]
    found = np.concatenate([plain[1:-1], rest * _A_STEM, *pairs])
    found.sort()
    distinct: NDArray[np.uint32] = found[np.concatenate([[True], found[1:] != found[:-1]])]
    return distinct


def _shape(word: str) -> str:
    if word.isalpha():
        return "a" if word.islower() else "A" if word.isupper() else "Aa" if word.istitle() else "aA"
    return "0" if word.isdigit() else word if len(word) == 1 else "a0" if word[0].isalnum() else word[0] + "a"
