"""Text in which all that a model must not see is a mark."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

# In a passage's text a mark is one of these characters, which Unicode sets aside for a program's own use.
WORD = "\ufdd0"
"""Takes a word's place in its sentence: a placeholder, an address, a name that the model cannot spell."""
SIGN = "\ufdd1"
"""Like a word, but at a sentence's edge it is no part of it: an emoji, a symbol."""
OPEN, CLOSE = "\ufdd2", "\ufdd3"
"""Inline markup. In a whole text they are balanced."""
WRAP = "\ufdd4"
"""Whitespace that reads as one space."""
KEY = "\ufdd5"
"""Stands before the letter of a menu's access key."""
BREAK = "\ufdd6"
"""Structure, which no sentence crosses."""

ANY_MARK = re.compile(f"([{WORD}-{BREAK}])")
LETTER = re.compile(r"[^\W\d_]")
WIDE = "\u0e00-\u0eff\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
"""For a character class: scripts in which a word need not end at a space."""

Escape = Callable[[str], str]


class Mark(NamedTuple):
    kind: str
    raw: str
    """What the output holds."""
    reads: str
    """What the text says here, as a translation memory has it."""
    hint: str = ""
    """What the model might be shown in its place."""
    ordered: bool = False
    """Whether it gets its value by position, as `%s` does."""


Piece = str | Mark


def verbatim(kind: str, raw: str) -> Mark:
    return Mark(kind, raw, " " if kind == WRAP else raw)


def marking(pattern: re.Pattern[str], text: str, mark: Callable[[re.Match[str]], Piece]) -> Iterator[Piece]:
    done = 0
    for match in pattern.finditer(text):
        yield text[done : match.start()]
        yield mark(match)
        done = match.end()
    yield text[done:]


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    marks: tuple[Mark, ...] = ()

    @classmethod
    def of(cls, pieces: Iterable[Piece]) -> Passage:
        texts, marks = [], []
        for piece in pieces:
            if isinstance(piece, Mark):
                texts.append(piece.kind)
                marks.append(piece)
            else:  # a user's own text may hold those characters
                texts.append(ANY_MARK.sub(SIGN, piece))
                marks += [verbatim(SIGN, each) for each in ANY_MARK.findall(piece)]
        return cls("".join(texts), tuple(marks))

    @classmethod
    def join(cls, passages: Iterable[Passage]) -> Passage:
        parts = list(passages)
        return cls("".join(part.text for part in parts), tuple(mark for part in parts for mark in part.marks))

    @property
    def has_words(self) -> bool:
        return LETTER.search(self.text) is not None

    def pieces(self) -> list[Piece]:
        """Text and marks in turn, starting and ending with text."""
        pieces: list[Piece] = [*ANY_MARK.split(self.text)]
        pieces[1::2] = self.marks
        return pieces

    def cut(self, offsets: Iterable[int]) -> list[Passage]:
        parts, taken = [], 0
        for start, end in itertools.pairwise([0, *offsets, len(self.text)]):
            count = len(ANY_MARK.findall(self.text, start, end)) if self.marks else 0
            parts.append(Passage(self.text[start:end], self.marks[taken : taken + count]))
            taken += count
        return parts

    def rewritten(self, rewrite: Callable[[str], Iterable[Piece]]) -> Passage:
        """With each stretch of text between marks rewritten."""
        return Passage.of(
            new for piece in self.pieces() for new in ([piece] if isinstance(piece, Mark) else rewrite(piece))
        )

    def without(self, kinds: str) -> Passage:
        if not any(kind in self.text for kind in kinds):
            return self
        text = self.text.translate({ord(kind): " " if kind == WRAP else None for kind in kinds})
        return Passage(text, tuple(mark for mark in self.marks if mark.kind not in kinds))

    def reading(self) -> str:
        return "".join(piece.reads if isinstance(piece, Mark) else piece for piece in self.pieces())

    def written(self, escape: Escape) -> str:
        return "".join(piece.raw if isinstance(piece, Mark) else escape(piece) for piece in self.pieces())
