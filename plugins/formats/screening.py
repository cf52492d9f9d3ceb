"""Turns what a reader finds into a `Reading`, leaving out what should not be learned."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from enum import Enum
from pathlib import Path

from tunegate.core import Reading, Unit
from tunegate.plugins.formats.files import faults_of

_SHORTEST_JUDGED = 60  # below this, an acronym may be spelled out
_MOST_LENGTH_RATIO = 4
_LETTERS_PER_WIDE_CHARACTER = 2.5
_WIDE_CHARACTER = re.compile("[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uff60\U00020000-\U0003ffff]")


class Skip(Enum):
    FUZZY = "fuzzy"
    EMPTY = "no source or no target"
    MISALIGNED = "plainly misaligned"
    OBSOLETE = "obsolete"
    NOT_TO_TRANSLATE = "marked as not to translate"
    OTHER_LANGUAGES = "other languages"
    ABOVE_HEADER = "above the header"
    SHEET_WITHOUT_PAIRS = "on a sheet without pairs"
    DEPRECATED = "deprecated term"


Found = Unit | Skip


def screened(found: Iterable[Found], path: Path | None, *, terms: bool = False) -> Reading:
    """Faults are put down to `path`, if there is one. Lengths say nothing about `terms`."""
    skipped: Counter[str] = Counter()

    def units() -> Iterator[Unit]:
        with faults_of(path) if path else nullcontext():
            for each in found:
                verdict = _judged(each, terms) if isinstance(each, Unit) else each
                if isinstance(verdict, Unit):
                    yield verdict
                else:
                    skipped[verdict.value] += 1

    return Reading(units(), skipped)


def unless_fuzzy(unit: Unit, fuzzy: bool) -> Found:
    """An untranslated unit counts as that, whatever its state."""
    return Skip.FUZZY if fuzzy and unit.label.strip() else unit


def _judged(unit: Unit, terms: bool) -> Found:
    source, target = unit.input.strip(), unit.label.strip()
    if not source or not target:
        return Skip.EMPTY
    if not terms:
        shorter, longer = sorted((_length(source), _length(target)))
        if longer >= _SHORTEST_JUDGED and longer > _MOST_LENGTH_RATIO * shorter:
            return Skip.MISALIGNED
    return Unit(source, target, *unit[2:])


def _length(text: str) -> float:
    wide = 0 if text.isascii() else len(_WIDE_CHARACTER.findall(text))
    return len(text) + wide * (_LETTERS_PER_WIDE_CHARACTER - 1)
