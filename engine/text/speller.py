"""What the preparation of text needs to know of a model's tokenizer."""

from typing import Protocol


class Speller(Protocol):
    source: str
    target: str

    def fits(self, sentence: str) -> bool: ...

    def can_spell(self, text: str) -> bool: ...

    def is_word(self, word: str) -> bool: ...
