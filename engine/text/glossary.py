"""Terms whose translation is fixed."""

import itertools
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache

from tunegate.engine.text.passage import CLOSE, OPEN, WIDE, WORD, Escape, Mark, Passage

_TAG = re.compile(f"[{OPEN}{CLOSE}]")
_TOKEN = re.compile(rf"[{WIDE}]|(?:[^\W{WIDE}]|[\u0300-\u036f])++|\S")


def _folded(token: str) -> str:
    return unicodedata.normalize("NFC", token).casefold().replace("’", "'")


def _as_read(mark: Mark) -> str:
    return " " if mark.kind in (OPEN, CLOSE) else mark.reads or " "


class Glossary:
    """The longest term wins. Case is ignored, but for acronyms such as IT and kept names such as Apple."""

    def __init__(self, terms: Mapping[str, str]) -> None:
        self._terms = terms
        self._spellings: dict[tuple[str, ...], dict[str, str]] = {}
        self._lengths: dict[str, set[int]] = {}
        for term, translation in terms.items():
            if key := tuple(map(_folded, _TOKEN.findall(term))):
                self._spellings.setdefault(key, {})[term] = translation
                self._lengths.setdefault(key[0], set()).add(len(key))

    @staticmethod
    def together(glossaries: Sequence["Glossary"]) -> "Glossary":
        """The first that has a term decides."""
        return glossaries[0] if len(glossaries) == 1 else _together(*glossaries)

    @cached_property
    def of_translations(self) -> "Glossary":
        """For the second half of a pivot, where the forced terms must stay as they are."""
        return Glossary({translation: translation for translation in self._terms.values()})

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Each term's span and translation."""
        tokens = list(_TOKEN.finditer(text))
        folded, place = [_folded(token[0]) for token in tokens], 0
        while place < len(tokens):
            step = 1
            for length in sorted(self._lengths.get(folded[place], ()), reverse=True):
                key = tuple(folded[place : place + length])
                start, end = tokens[place].start(), tokens[place + len(key) - 1].end()
                if translation := _translation(text[start:end], self._spellings.get(key, {}), opens=not place):
                    yield start, end, translation
                    step = len(key)
                    break
            place += step

    def marked(self, words: Passage, escape: Escape) -> Passage:
        """A term may take in whole marks, as `Node.js server` does, but no part of one."""
        # A tag reads as a space, so that the words of its attributes are no terms.
        readings = [[_as_read(each)] if isinstance(each, Mark) else each for each in words.pieces()]
        edges = itertools.accumulate((len(each) for reading in readings for each in reading), initial=0)
        places = {edge: place for place, edge in enumerate(edges)}
        found = [
            (places[start], places[end], translation)
            for start, end, translation in self.find("".join(map("".join, readings)))
            if start in places and end in places and not _TAG.search(words.text, places[start], places[end])
        ]
        parts = words.cut(edge for start, end, _ in found for edge in (start, end))
        parts[1::2] = [Passage(WORD, (Mark(WORD, escape(it), it, it),)) for *_, it in found]
        return Passage.join(parts)

    def allows(self, text: str, translation: str) -> bool:
        return all(_folded(wanted) in _folded(translation) for _, _, wanted in self.find(text))


@lru_cache(maxsize=16)
def _together(*glossaries: Glossary) -> Glossary:
    return Glossary({term: each for glossary in reversed(glossaries) for term, each in glossary._terms.items()})


def _translation(written: str, spellings: Mapping[str, str], opens: bool) -> str | None:
    if written in spellings:
        return spellings[written]
    for term, translation in spellings.items():
        if term.isupper() or (term == translation and term[0].isupper() and written[0].islower()):
            continue
        if written.isupper() and len(written) > 1:
            return translation.upper()
        capitalise = opens and written[0].isupper() and term[0].islower()
        return translation[0].upper() + translation[1:] if capitalise else translation
    return None
