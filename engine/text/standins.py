"""Shows a model something that it will copy in place of each mark, and finds it again in the output."""

import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tunegate.engine.languages import primary_language
from tunegate.engine.text.passage import ANY_MARK, WIDE, Mark, Passage, Piece, marking
from tunegate.engine.text.protection import NUMERAL
from tunegate.engine.text.speller import Speller

STYLES = ("X{}", "[{}]")
"""The first comes with the marks' own hints; the second is for a retry."""
_LONGEST_HINT = 40
_CAPITALISING_NOUNS = ("de", "lb")
_GLUE = re.compile(rf"[^\W{WIDE}]|[\ufdd0\ufdd1]")
_NO_VOWEL = re.compile("[b-df-hj-np-tv-xz]+")
_LONGEST_ACRONYM = 4
_SHOUTED = re.compile(r"[^\W\d_]{4}|[^\W\d_]{2} [^\W\d_]{2}")


@dataclass(frozen=True)
class Masked:
    text: str
    standins: dict[str, Mark]
    glued: dict[str, tuple[bool, bool]]
    """Whether a stand-in was given a space before and after it that its mark did not have."""
    case: Callable[[str], str]
    """Gives the output the source's letter case."""

    def unmask(self, output: str) -> Passage | None:
        """None if the model dropped or repeated a stand-in, or swapped two that get their value by position."""
        pieces: list[Piece] = [output]
        if self.standins:
            names = sorted(self.standins, key=len, reverse=True)
            pattern = re.compile("|".join(map(self._pattern, names)), re.IGNORECASE)
            found = [names[(match.lastindex or 0) - 1] for match in pattern.finditer(output)]
            order = [name for name, mark in self.standins.items() if mark.ordered]
            if sorted(found) != sorted(names) or [name for name in found if name in order] != order:
                return None
            marks = (self.standins[name] for name in found)
            pieces = list(marking(pattern, output, lambda _: next(marks)))
        passage = Passage.of(pieces)
        return Passage(self.case(passage.text), passage.marks)

    def _pattern(self, standin: str) -> str:
        before, after = self.glued[standin]
        starts, ends = (bool(_GLUE.match(letter)) for letter in (standin[0], standin[-1]))
        alone = r"(?<![\dA-Za-zÀ-ԯ])" * starts + f"({re.escape(standin)})" + r"(?![\dA-Za-zÀ-ԯ])" * ends
        return " ?" * before + alone + " ?" * after


def as_a_sentence(text: str, is_word: Callable[[str], bool]) -> tuple[str, Callable[[str], str]]:
    """With the way back. A model goes astray on capitals, and on a phrase that starts with none."""
    if text.isupper() and _SHOUTED.search(text) and not _is_acronyms(text, is_word):
        return text.capitalize(), str.upper
    if text[0].islower() and text[1:2].islower() and len(text[0].upper()) == 1:
        return text[0].upper() + text[1:], str if text.endswith((".", "?", "!")) else _uncapitalised
    return text, str


def _is_acronyms(text: str, is_word: Callable[[str], bool]) -> bool:
    words = re.findall(r"[^\W\d_]{2,}", text.lower())
    real = [
        each for each in words if not _NO_VOWEL.fullmatch(each) and (len(each) > _LONGEST_ACRONYM or is_word(each))
    ]
    return 2 * len(real) <= len(words)


def continuing_case(speller: Speller) -> Callable[[str], str]:
    """For what does not start a sentence."""
    return str if primary_language(speller.target) in _CAPITALISING_NOUNS else _uncapitalised


def _uncapitalised(text: str) -> str:
    return text if text[1:2].isupper() else text[:1].lower() + text[1:]


def mask(words: Passage, style: int, speller: Speller) -> Masked:
    """`words` holds no marks but words and signs."""
    text, case = as_a_sentence(words.text, speller.is_word)
    if not speller.can_spell(ANY_MARK.sub("", text)):
        text, case = words.text, str
    if case is _uncapitalised:
        case = continuing_case(speller)
    if not words.marks:
        return Masked(text, {}, {}, case)
    pieces = Passage(text, words.marks).pieces()
    taken = " ".join([words.text, *(mark.hint for mark in words.marks)]).lower()
    names, numbers = _unused(STYLES[style], 1, taken), _unused("{}", 12, taken)
    texts, standins, glued, place = [], {}, {}, 0
    for piece in pieces:
        if isinstance(piece, str):
            texts.append(piece)
            place += len(piece)
            continue
        hint = "" if style else piece.hint
        if hint == NUMERAL and piece.reads != NUMERAL:
            standin = next(numbers)
        elif 0 < len(hint) <= _LONGEST_HINT and taken.count(hint.lower()) == 1 and speller.can_spell(hint):
            standin = hint
        else:
            standin = next(names)
        before, after = (
            bool(_GLUE.match(edge) and _GLUE.match(beside))
            for edge, beside in ((standin[0], words.text[:place][-1:]), (standin[-1], words.text[place + 1 :][:1]))
        )
        standins[standin], glued[standin] = piece, (before, after)
        texts.append(" " * before + standin + " " * after)
        place += 1
    return Masked("".join(texts), standins, glued, case)


def _unused(form: str, first: int, taken: str) -> Iterator[str]:
    return (name for number in itertools.count(first) if (name := form.format(number)).lower() not in taken)
