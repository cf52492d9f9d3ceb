"""Asks a model where a tagged stretch has gone in its sentence's translation."""

import re
from dataclasses import dataclass

from rapidfuzz import fuzz

from tunegate.engine.text.passage import WORD, Mark, Passage
from tunegate.engine.text.sentences import peeled
from tunegate.engine.text.speller import Speller
from tunegate.engine.text.standins import mask
from tunegate.engine.text.steps import Question, Steps

_QUOTES = ' "«»„“”'
_BRACKETED = re.compile(r"\[([^\[\]]+)\]")
_SURE = 90
_NEIGHBOURHOOD = 16
_GAP = Mark(WORD, "", "")


@dataclass
class Clues:
    likes: list[str]
    """What the stretch may look like, in lower case."""
    neighbours: tuple[str, str] | None = None
    """What may stand before and after it."""

    def are_sure(self, output: str) -> bool:
        return any(fuzz.partial_ratio(each, output.lower()) >= _SURE for each in self.likes)

    def fit(self, text: str, start: int, end: int) -> float:
        """From 0 to 100, and as much again by the neighbours."""
        likeness = max(fuzz.ratio(text[start:end].lower(), each) for each in self.likes)
        if not self.neighbours:
            return likeness
        before, after = self.neighbours
        left = fuzz.ratio(text[:start][-_NEIGHBOURHOOD:], before[-_NEIGHBOURHOOD:])
        return likeness + (left + fuzz.ratio(text[end:][:_NEIGHBOURHOOD], after[:_NEIGHBOURHOOD])) / 2


def first_clues(stretch: Passage, speller: Speller, beams: int) -> Steps[Clues]:
    """The stretch itself, and its translation. A word or two is often misread alone, and otherwise so in quotes."""
    _, words, _ = peeled(stretch, signs=False)
    forms = [words, Passage(f'"{words.text}"', words.marks)] if words.text.count(" ") < 2 else [words]
    outputs = yield from _translations(forms if words.has_words else [], speller, beams)
    likes = (each.text.strip(_QUOTES).lower() for each in (words, *filter(None, outputs)))
    return Clues([*dict.fromkeys(filter(None, likes))] or [" "])


def further_clues(clues: Clues, parts: list[Passage], speller: Speller, beams: int) -> Steps[None]:
    """From the whole sentence again: once with the stretch in brackets, and once with a stand-in for it."""
    before, stretch, after = parts
    forms = [Passage(f"[{stretch.text}]", stretch.marks), Passage(WORD, (_GAP,))]
    bracketed, gapped = yield from _translations(
        [Passage.join([before, it, after]) for it in forms], speller, beams
    )
    clues.likes += [each.strip().lower() for each in _BRACKETED.findall(bracketed.text if bracketed else "")]
    if gapped:
        pieces = gapped.pieces()
        place = pieces.index(_GAP)
        clues.neighbours = Passage.of(pieces[:place]).text, Passage.of(pieces[place + 1 :]).text


def _translations(forms: list[Passage], speller: Speller, beams: int) -> Steps[list[Passage | None]]:
    masks = [mask(form, 0, speller) for form in forms]
    texts = [each.text for each in masks if speller.can_spell(each.text) and speller.fits(each.text)]
    outputs = dict(zip(texts, (yield [Question(text, beams) for text in texts]) if texts else [], strict=True))
    return [each.unmask(outputs[each.text]) if each.text in outputs else None for each in masks]
