"""Cuts a passage into what is translated at one go, and what stays between."""

import itertools
import re
from collections.abc import Callable

from tunegate.engine.segmentation import sentence_spans
from tunegate.engine.text.passage import BREAK, CLOSE, KEY, OPEN, SIGN, WORD, WRAP, Passage

_AS_READ = str.maketrans({WORD: "X", SIGN: "*", WRAP: " ", OPEN: None, CLOSE: None, KEY: None})
_LAST_WORD = re.compile(rf"{WORD}(?={CLOSE}*+\.)")  # as "X." it would pass for an initial
_UNSEEN = re.compile(f"[{OPEN}{CLOSE}{KEY}]")
_TAG = re.compile(f"[{OPEN}{CLOSE}]")
_BREAKS = re.compile(f"{BREAK}+|(?<=[a-z]{CLOSE})(?={OPEN}+[A-Z][a-z])")
"""Elements that touch, as in `<b>Price</b><b>Size</b>`, are apart too."""
_AFTER_A_SIGN = re.compile(rf"{SIGN}[\s{WRAP}]++(?=[{OPEN}]*+([^\W\d_]))")


def blocks(passage: Passage) -> list[Passage]:
    return passage.cut(edge for match in _BREAKS.finditer(passage.text) for edge in match.span())


def sentences(block: Passage, language: str, fits: Callable[[str], bool], split: bool = True) -> list[Passage]:
    """They add up to the block. People often end a sentence with an emoji alone."""
    signed = [match.end() for match in _AFTER_A_SIGN.finditer(block.text) if split and match[1].isupper()]
    return [sentence for part in block.cut(signed) for sentence in _sentences(part, language, fits, split)]


def _sentences(block: Passage, language: str, fits: Callable[[str], bool], split: bool) -> list[Passage]:
    as_read = _LAST_WORD.sub(")", block.text).translate(_AS_READ)
    starts = [start for start, _ in sentence_spans(as_read, language, fits, split)[1:]]
    if starts and _UNSEEN.search(block.text):
        seen = [place for place, letter in enumerate(block.text) if letter not in (OPEN, CLOSE, KEY)]
        starts = [_before_openers(block.text, seen[start]) for start in starts]
    return block.cut(starts)


def _before_openers(text: str, place: int) -> int:
    while place and text[place - 1] in (OPEN, KEY):
        place -= 1
    return place


def partners(text: str) -> dict[int, int]:
    """For each tag that is opened and closed within the text, where the other end is."""
    found: dict[int, int] = {}
    opened = []
    for match in _TAG.finditer(text):
        if match[0] == OPEN:
            opened.append(match.start())
        elif opened:
            found[start := opened.pop()] = match.start()
            found[match.start()] = start
    return found


def peeled(passage: Passage, signs: bool = True) -> list[Passage]:
    """What leads, the core, and what trails. Only whitespace is taken off unless `signs`."""
    text, start, end = passage.text, 0, len(passage.text)
    other = partners(text) if passage.marks else {}

    def is_edge(place: int) -> bool:
        letter = text[place]
        lone = letter == SIGN or (letter in (OPEN, CLOSE) and place not in other)
        return letter.isspace() or letter == WRAP or (signs and lone)

    while True:
        start = next(itertools.dropwhile(is_edge, range(start, end)), end)
        end = next(itertools.dropwhile(is_edge, reversed(range(start, end))), start - 1) + 1
        if not (signs and start < end and other.get(start) == end - 1):
            return passage.cut([start, end])
        start, end = start + 1, end - 1
