"""Finds the sentences that a model translates."""

from collections.abc import Callable, Iterator

import sentencex

from tunegate.engine.languages import primary_language

_WINDOW = 8000


def sentence_spans(
    text: str, language: str, fits: Callable[[str], bool], split: bool = True
) -> list[tuple[int, int]]:
    """Of the sentences that have a letter, less their whitespace. What does not fit is split, not cut."""
    spans, start = [], 0
    for line in text.splitlines(keepends=True):
        for sentence in _sentences(line, primary_language(language)) if split and line.strip() else [line]:
            for piece in _fitting(sentence, fits):
                if any(letter.isalpha() for letter in piece):
                    spans.append((start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())))
                start += len(piece)
    return spans


def split_sentences(text: str, language: str, fits: Callable[[str], bool] = lambda _: True) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text, language, fits)]


def clause_break(text: str) -> int | None:
    """The place near the middle where a sentence suffers least from being split."""
    quarter = len(text) // 4
    breaks = (text.rfind(mark, quarter, 3 * quarter) for mark in ("; ", ": ", ", ", " "))
    return next((found + 1 for found in breaks if found > 0), None)


def _sentences(line: str, language: str) -> Iterator[str]:
    """A window at a time, since sentencex takes quadratic time on some text."""
    start = 0
    while start < len(line):
        window = line[start : start + _WINDOW]
        *whole, last = sentencex.segment(language, window) or [window]
        if start + len(window) == len(line):
            whole.append(last)
        elif sum(map(len, whole)) < _WINDOW // 4:
            whole.append(last[: clause_break(last)])
        yield from whole
        start += sum(map(len, whole))


def _fitting(text: str, fits: Callable[[str], bool]) -> Iterator[str]:
    if len(text) < 2 or fits(text.strip()):
        yield text
        return
    cut = clause_break(text) or len(text) // 2
    yield from _fitting(text[:cut], fits)
    yield from _fitting(text[cut:], fits)
