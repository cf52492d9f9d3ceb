"""The ways in which a model's output is plainly not a translation."""

import re

from tunegate.engine.text.passage import LETTER, WIDE

_WIDE = re.compile(f"[{WIDE}]")
_WORD = re.compile(rf"[{WIDE}]|\w+")
_STUTTER = re.compile(r"(\S.{0,11}?)\1{4}")
_DIGITS = re.compile(r"\d+")
_TELLING_LOSS = 3
_SHORTEST_JUDGED = 40
_LEAST_SHARE = 0.55


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text) + 2 * len(_WIDE.findall(text))


def _repeats(text: str) -> int:
    """How often three words in a row come again, or a word follows itself."""
    words = _WORD.findall(text.lower())
    triples = list(zip(words, words[1:], words[2:], strict=False))
    return len(triples) - len(set(triples)) + sum(a == b for a, b, _ in triples)


def is_broken(source: str, output: str) -> bool:
    """Empty, or running on."""
    if not LETTER.search(output):
        return True
    if _size(output) <= 1.5 * _size(source):
        return False
    if _size(output) > 2.8 * _size(source) + 16:
        return True
    return _repeats(output) > 2 * _repeats(source) + 2 or bool(
        _STUTTER.search(output) and not _STUTTER.search(source)
    )


def lost_numbers(source: str, output: str) -> int:
    """One may rightly be written otherwise, such as 5 pm as 17 h."""
    digits = "".join(_DIGITS.findall(output))
    return sum(number not in digits for number in set(_DIGITS.findall(source)))


def is_cut_short(source: str, output: str) -> bool:
    if len(source) < _SHORTEST_JUDGED:
        return False
    return lost_numbers(source, output) >= _TELLING_LOSS or _size(output) < _LEAST_SHARE * _size(source)
