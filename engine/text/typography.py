"""A house style: which apostrophes, quotation marks and spaces a domain writes."""

from typing import Literal, Self

from pydantic import BaseModel, model_validator

from tunegate.engine.text.passage import Passage
from tunegate.engine.text.sentences import blocks
from tunegate.engine.text.typography_spots import BEFORE, read_prose, spots, with_punctuation

Space = Literal["", " ", "\xa0", "\u202f"]
_SPACES = {"": "no space", " ": "a space", "\xa0": "a no-break space", "\u202f": "a narrow no-break space"}


class Typography(BaseModel, frozen=True):
    """Where a field is None, the text stays as it is."""

    apostrophe: Literal["'", "’"] | None = None
    opening_quote: Literal['"', "“", "”", "„", "«", "»", "「"] | None = None
    closing_quote: Literal['"', "“", "”", "«", "»", "」"] | None = None
    inside_quotes: Space | None = None
    before_colon: Space | None = None
    before_semicolon: Space | None = None
    before_exclamation: Space | None = None
    before_question: Space | None = None
    before_percent: Space | None = None
    ellipsis: Literal["...", "…"] | None = None

    @model_validator(mode="after")
    def _quotes_come_in_pairs(self) -> Self:
        if (self.opening_quote is None) != (self.closing_quote is None):
            raise ValueError("give both quotation marks or neither")
        return self

    def __bool__(self) -> bool:
        return any(value is not None for value in vars(self).values())

    def describe(self) -> list[str]:
        lines = []
        if self.apostrophe:
            lines.append(f"{'straight' if self.apostrophe != '’' else 'curly'} apostrophes ({self.apostrophe})")
        if self.opening_quote:
            lines.append(f"quotation marks {self.opening_quote} and {self.closing_quote}")
        if self.inside_quotes is not None:
            lines.append(f"{_SPACES[self.inside_quotes]} inside quotation marks")
        for space, name in _SPACES.items():
            if signs := [sign for sign, convention in BEFORE.items() if getattr(self, convention) == space]:
                lines.append(f"{name} before {' '.join(signs)}")
        if self.ellipsis:
            lines.append(f"an ellipsis as {'one character' if self.ellipsis == '…' else 'three dots'}")
        return lines

    def apply(self, text: str) -> str:
        """For plain text. What a translation would keep letter for letter stays as it is."""
        once = self._applied(text) if self else text
        # A new mark that touches an address may read as part of it, and shift all that follows.
        return once if once == text or self._applied(once) == once else text

    def _applied(self, text: str) -> str:
        return "".join(self.styled(block).written(str) for block in blocks(read_prose(text)))

    def styled(self, block: Passage) -> Passage:
        """Changes only the text between the marks."""
        if not block.has_words:
            return block
        once = self._edited(block := with_punctuation(block))
        # Quotation marks among stray punctuation may read differently once changed. Then the reading was a guess.
        return once if once.text == block.text or self._edited(once).text == once.text else block

    def _edited(self, block: Passage) -> Passage:
        parts, done = [], 0
        for start, end, convention in spots(block):
            if (wanted := getattr(self, convention)) is not None:
                parts += [block.text[done:start], wanted]
                done = end
        return Passage("".join([*parts, block.text[done:]]), block.marks)
