"""From a text to its translation, by way of questions to a model."""

from dataclasses import dataclass, replace
from typing import Any

from tunegate.engine.languages import primary_language
from tunegate.engine.segmentation import clause_break
from tunegate.engine.text.clues import first_clues, further_clues
from tunegate.engine.text.faults import is_broken, is_cut_short, lost_numbers
from tunegate.engine.text.options import TextOptions
from tunegate.engine.text.passage import ANY_MARK, CLOSE, KEY, OPEN, WRAP, Mark, Passage
from tunegate.engine.text.preparation import collapsed, escaper, read, spellable
from tunegate.engine.text.projection import Span, outline, project, with_layout
from tunegate.engine.text.recalling import recalled, recalled_as_written
from tunegate.engine.text.sentences import blocks, peeled, sentences
from tunegate.engine.text.speller import Speller
from tunegate.engine.text.standins import continuing_case, mask
from tunegate.engine.text.steps import Question, Steps, together

_WRITTEN_WITHOUT_SPACES = ("ja", "zh")
_BEAMS_FOR_A_RETRY = 2
_MOST_MARKS_A_SENTENCE = 64
_SHORTEST_TO_HALVE, _LONGEST_TO_RETRY_WHOLE = 40, 200
_MOST_SECOND_OPINIONS = 4


@dataclass(frozen=True)
class Pipeline:
    speller: Speller
    options: TextOptions
    beams: int
    rank: int = 0
    untranslated: list[Passage] | None = None
    """If given, it collects the words that the model failed on."""

    def translate(self, text: str) -> Steps[str]:
        if (core := text.strip()) and (found := recalled_as_written(core, self.options)):
            return text.replace(core, found, 1)
        if "\\'" in text and text.count("'") == text.count("\\'") and "\\\\'" not in text:  # as Android writes them
            return (yield from self.translate(text.replace("\\'", "'"))).replace("'", "\\'")
        passage = read(text, self.options, self.speller)
        if not passage.has_words:
            return text
        parts = yield from together(map(self._block, blocks(passage)))
        return Passage.join(parts).written(escaper(self.options))

    def _block(self, block: Passage) -> Steps[Passage]:
        if not block.has_words:
            return block
        parts = sentences(block, self.speller.source, self.speller.fits, self.options.split_sentences)
        if len(parts) > 1 and (found := self._recalled(block)):
            return found
        style = self.options.typography
        done = yield from together(map(self._sentence_to_style if style else self._sentence, parts))
        spaced = [primary_language(side) not in _WRITTEN_WITHOUT_SPACES for side in self._languages]
        if spaced == [False, True]:
            done[:-1] = [it if it.text[-1:].isspace() else Passage(f"{it.text} ", it.marks) for it in done[:-1]]
        return style.styled(Passage.join(done)) if style else Passage.join(done)

    @property
    def _languages(self) -> tuple[str, str]:
        return self.speller.source, self.speller.target

    def _recalled(self, passage: Passage) -> Passage | None:
        for signs in ((False, True) if passage.marks else (False,)) if self.options.recall else ():
            before, core, after = peeled(passage, signs)
            if found := recalled(core, self.options):
                return Passage.join([before, found, after])
        return None

    def _sentence(self, sentence: Passage) -> Steps[Passage]:
        return self._recalled(sentence) or (yield from self._translated(sentence))

    def _sentence_to_style(self, sentence: Passage) -> Steps[Passage]:
        """A quotation may span sentences, so the block is styled whole. What the model did not write is a mark."""
        failed: list[Passage] = []
        found = self._recalled(sentence)
        done = found or (yield from replace(self, untranslated=failed)._translated(sentence))
        if not (found or failed):
            return done
        before, core, after = peeled(done, signs=False)
        return Passage.join([before, Passage.of([Mark(WRAP, core.written(escaper(self.options)), "")]), after])

    def _translated(self, sentence: Passage) -> Steps[Passage]:
        escape, glossary = escaper(self.options), self.options.glossary
        lead, source, trail = peeled(sentence)
        words = source.without(WRAP + KEY)
        if glossary:
            words = glossary.marked(words, escape)
        before, core, after = peeled(spellable(words, self.speller, escape))
        if core.has_words:
            core = yield from self._tagged(collapsed(core, escape))
        return Passage.join([lead, with_layout(source, Passage.join([before, core, after])), trail])

    def _tagged(self, sentence: Passage) -> Steps[Passage]:
        if len(sentence.marks) <= _MOST_MARKS_A_SENTENCE:
            words = sentence.without(OPEN + CLOSE)
            if words is sentence:
                return (yield from self._words(words))
            if placed := (yield from self._projected(words, outline(sentence))):
                return placed
        return (yield from self._between_marks(sentence))

    def _projected(self, words: Passage, root: Span) -> Steps[Passage | None]:
        spans, asking = list(root.all()), (self.speller, self.beams)
        works: list[Steps[Any]] = [self._words(words), *(first_clues(span.words, *asking) for span in spans)]
        output, *found = yield from together(works)
        clues = dict(zip(spans, found, strict=True))
        doubtful = [span for span in spans if not clues[span].are_sure(output.text)][:_MOST_SECOND_OPINIONS]
        yield from together(further_clues(clues[span], span.parts, *asking) for span in doubtful)
        return project(root, output, clues)

    def _words(self, words: Passage) -> Steps[Passage]:
        """Tries again with other stand-ins and more beams, then in parts. At worst the source stays as it is."""
        attempts = [self.beams, max(self.beams, _BEAMS_FOR_A_RETRY)]
        doubtful, cut_short = None, False
        for style, beams in enumerate(attempts[: 2 if len(words.text) <= _LONGEST_TO_RETRY_WHOLE else 1]):
            masked = mask(words, style, self.speller)
            if cut_short or (words.marks and not self._can_ask(masked.text)):
                continue
            [output] = yield [Question(masked.text, beams, self.rank)]
            if not is_broken(masked.text, output) and (translation := masked.unmask(output)):
                cut_short = is_cut_short(masked.text, output)
                if not cut_short and not lost_numbers(masked.text, output):
                    return translation
                doubtful = doubtful or translation
        if (
            (cut_short or not doubtful)
            and len(words.text) >= _SHORTEST_TO_HALVE
            and (at := clause_break(words.text))
        ):
            return Passage.join((yield from together(map(self._part, words.cut([at])))))
        if not (doubtful or words.marks) and self.untranslated is not None:
            self.untranslated.append(words)
        return doubtful or ((yield from self._between_marks(words)) if words.marks else words)

    def _can_ask(self, text: str) -> bool:
        return self.speller.can_spell(text) and self.speller.fits(text)

    def _between_marks(self, sentence: Passage) -> Steps[Passage]:
        """Clumsy, but every mark stays where it is."""
        parts = sentence.cut(edge for match in ANY_MARK.finditer(sentence.text) for edge in match.span())
        return Passage.join((yield from together(map(self._part, parts))))

    def _part(self, part: Passage) -> Steps[Passage]:
        if not part.has_words:
            return part
        before, core, after = peeled(part)
        return Passage.join([before, _continuing(core, (yield from self._words(core)), self.speller), after])


def _continuing(source: Passage, output: Passage, speller: Speller) -> Passage:
    """A model makes a sentence of any part that it is given."""
    text = continuing_case(speller)(output.text) if source.text[0].islower() else output.text
    if source.text[-1] != "." and text.endswith("."):
        text = text[:-1] + (source.text[-1] if source.text[-1] in ",;:" else "")
    return Passage(text, output.marks)
