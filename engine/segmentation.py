"""Cuts text into the sentences that a model translates, and puts it back together."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import sentencex

from tunegate.engine.languages import primary_language

_WRITTEN_WITHOUT_SPACES = {"ja", "zh"}


@dataclass(frozen=True)
class Segmented:
    """`gaps[i]` stands before `sentences[i]`, and one more gap ends the text."""

    sentences: list[str]
    gaps: list[str]

    def join(self, translations: Mapping[str, str], target: str) -> str:
        space = "" if primary_language(target) in _WRITTEN_WITHOUT_SPACES else " "
        pieces = [self.gaps[0]]
        for number, sentence in enumerate(self.sentences, start=1):
            gap = self.gaps[number]
            pieces += [translations[sentence], gap or (space if number < len(self.sentences) else "")]
        return "".join(pieces)


def segment(text: str, language: str, fits: Callable[[str], bool]) -> Segmented:
    """Whitespace and stretches without a letter stay out of the model. What does not fit is split, not cut."""
    sentences, gaps = [], [[""]]
    for line in text.splitlines(keepends=True):
        for sentence in sentencex.segment(primary_language(language), line) if line.strip() else [line]:
            for piece in _fitting(sentence, fits):
                if any(letter.isalpha() for letter in piece):
                    gaps[-1].append(piece[: len(piece) - len(piece.lstrip())])
                    sentences.append(piece.strip())
                    gaps.append([piece[len(piece.rstrip()) :]])
                else:
                    gaps[-1].append(piece)
    return Segmented(sentences, ["".join(gap) for gap in gaps])


def _fitting(text: str, fits: Callable[[str], bool]) -> Iterator[str]:
    if len(text) < 2 or fits(text.strip()):
        yield text
        return
    quarter = len(text) // 4
    breaks = (text.rfind(mark, quarter, 3 * quarter) for mark in ("; ", ", ", " "))
    cut = next((found + 1 for found in breaks if found > 0), len(text) // 2)
    yield from _fitting(text[:cut], fits)
    yield from _fitting(text[cut:], fits)
