"""Finds the places in prose where a house style has a say. Learning and applying share them."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from tunegate.engine.text.passage import CLOSE, KEY, OPEN, SIGN, WIDE, WORD, WRAP, Mark, Passage
from tunegate.engine.text.plain import read_plain

BEFORE = {
    ":": "before_colon",
    ";": "before_semicolon",
    "!": "before_exclamation",
    "?": "before_question",
    "%": "before_percent",
}

_SPACES = " \xa0\u202f"
_TAGS = OPEN + CLOSE + KEY
_QUOTES = '"“”„«»「」'
_CODE = re.compile(
    r"""(?<!\w)(?:\w++ ?==? ?(?:"[^"]{0,200}+"|'[^']{0,200}+')|[bfr]'[^']{0,200}+'(?!\w)"""
    r"""|\w++\((?=[^()]{0,200}?["'])[^()]{0,200}+\))|\["[^\[\]]{0,200}+\]"""
)
"""String literals, which the readers leave to the model."""
_SINGLE = re.compile(rf"(?P<after_a_word>(?<=[\w\u0300-\u036f{WORD}{CLOSE}]))?['‘‚’]")
_GOES_ON = re.compile(rf"[{_TAGS}]*+[^\W\d_]")
_ELLIPSIS = re.compile(rf"(?<![.…])(?:\.\.\.|…)(?![.…/\\\w{WORD}])")
_PUNCTUATION = re.compile(
    rf"(?<=[\w\u0300-\u036f\u0900-\u0dff.…)\]%°€$£'’{_QUOTES}{WORD}{SIGN}{CLOSE}])(?<![{WIDE}])([{_SPACES}]?)"
    rf"(?:[:;](?=[{CLOSE}]*+(?:[\s{WRAP}{_QUOTES}]|\Z))|[!?]++(?=[{CLOSE}]*+(?:[\s{WRAP}{_QUOTES}{SIGN}.,…)\]]|\Z)))"
)
_PERCENT = re.compile(rf"(?<=\d)([{_SPACES}]?)%(?=[\s{WRAP}{CLOSE}{_QUOTES}.,:;!?…)\]]|\Z)(?! \d)")
_TRAILS_IN = re.compile(r"(?:\.\.\.|…)\w")
_QUOTE = re.compile(f"[{_QUOTES}]")


class Spot(NamedTuple):
    start: int
    end: int
    convention: str
    """The field of `Typography` that says what stands here."""


def read_prose(text: str) -> Passage:
    return Passage.of(read_plain(text, True, lambda _: False))


def with_punctuation(block: Passage) -> Passage:
    """An ellipsis, or a sign that the model cannot spell, is a mark only to get past the model."""

    def is_punctuation(mark: Mark) -> bool:
        return mark.kind == SIGN and mark.raw == mark.reads and not mark.raw.strip(f"…:;!?%'’{_QUOTES}")

    return Passage.of(it.raw if isinstance(it, Mark) and is_punctuation(it) else it for it in block.pieces())


def spots(block: Passage) -> list[Spot]:
    """In order, and none overlaps another or a mark."""
    text = _as_seen(block)
    quoting = list(_quotes(text))
    inside = {spot.start for spot in quoting if spot.convention == "inside_quotes"}
    openers = {spot.end for spot in quoting if spot.convention == "opening_quote"}
    taken = inside | openers
    gaps = [
        Spot(*match.span(1), BEFORE[text[match.end(1)]])
        for pattern in (_PUNCTUATION, _PERCENT)
        for match in pattern.finditer(text)
        if match.start() not in taken and not _is_blank(_beside(text, match.start(), -1))
    ]
    ellipses = (Spot(*match.span(), "ellipsis") for match in _ELLIPSIS.finditer(text))
    return sorted([*quoting, *gaps, *ellipses, *_apostrophes(text)])


def _as_seen(block: Passage) -> str:
    """As long as the block's text, with code as words and `&nbsp;` as a space that must stay."""
    text = block.text
    if SIGN in text:
        text = "".join(
            it if isinstance(it, str) else WRAP if html.unescape(it.raw).isspace() else it.kind
            for it in block.pieces()
        )
    return _CODE.sub(lambda match: WORD * len(match[0]), text) if "'" in text or '"' in text else text


def _beside(text: str, place: int, step: int) -> str:
    """What a reader sees before (-1) or after (1) a place between characters. Nothing at the text's edge."""
    place -= step < 0
    while 0 <= place < len(text) and text[place] in _TAGS:
        place += step
    return text[place] if 0 <= place < len(text) else ""


def _is_blank(letter: str) -> bool:
    return not letter.strip() or letter == WRAP


def _apostrophes(text: str) -> Iterator[Spot]:
    """At a word's end it is one only if no single quotation mark waits to be closed."""
    quoting = False
    for match in _SINGLE.finditer(text):
        if match["after_a_word"] is None:
            quoting = not _is_blank(_beside(text, match.end(), 1))
        elif not (inside := _GOES_ON.match(text, match.end())) and quoting:
            quoting = False
        elif match[0] in "'’" and (inside or _beside(text, match.start(), -1).isalpha()):
            yield Spot(*match.span(), "apostrophe")


def _quotes(text: str) -> Iterator[Spot]:
    """The outermost only. A quotation may begin or end in another text, so a mark needs no partner."""
    pending: list[str] = []
    for match in _QUOTE.finditer(text):
        start, end = match.span()
        before, after = _beside(text, start, -1), _beside(text, end, 1)
        if match[0] == '"' and ('"' in (before, after) or (before.isdigit() and not pending)):  # empty, or inches
            continue
        if _TRAILS_IN.match(text, end):
            after = WORD
        if (opens := _opens(match[0], before, after, pending)) is None:
            continue
        pending = [*pending, match[0]] if opens else pending[:-1]
        if len(pending) > opens:
            continue
        yield Spot(start, end, "opening_quote" if opens else "closing_quote")
        edge, step = (end, 1) if opens else (start, -1)
        far = edge + step * (_beside(text, edge, step) != "" and text[edge - (step < 0)] in _SPACES)
        # A space against the inner side of Markdown's emphasis would undo it.
        lone = text[far - (step < 0) :][:1] == (CLOSE if opens else OPEN)
        if not lone and not _is_blank(inner := _beside(text, far, step)) and inner not in _QUOTES:
            yield Spot(min(edge, far), max(edge, far), "inside_quotes")


def _opens(mark: str, before: str, after: str, pending: list[str]) -> bool | None:
    """Each mark opens in some language and closes in another, so its neighbours decide. None if they cannot."""
    starts, ends = _is_blank(before) or before in "([:'’—–/", _is_blank(after) or after in ".,;:!?…)]"
    if mark in "„「」":
        return mark != "」"
    if mark == "«":
        return pending[-1:] != ["»"] and (starts or not ends)
    if mark in "»”":
        return starts and not ends and not pending
    if starts != ends:
        return starts
    return False if pending else True if mark == "“" or (after and before != "'" and not starts) else None
