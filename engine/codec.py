"""Turns text into a model's tokens and back, the same way for serving and for training."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from transformers import AutoConfig, AutoTokenizer

from tunegate.engine.checkpoints import Checkpoint, loading
from tunegate.engine.prefixes import source_prefix
from tunegate.engine.text.preparation import prepared_pairs

Tokens = list[int]
Ranking = list[Tokens]
"""A sentence's translations, the best first."""

_MOST_SOURCE_TOKENS = 200  # models drop clauses long before their window is full
_MOST_CHARACTERS_A_TOKEN = 20
_LONGEST_WINDOW = 1024
_SPECIAL_TOKEN = re.compile(r"<(?=(?:/s|pad|unk|extra_id_\d+)>)|^>(?=>)")


def _as_text(sentence: str) -> str:
    """A user's `</s>` must not end the sentence, nor their `>>words<<` be taken for a language."""
    return _SPECIAL_TOKEN.sub(r"\g<0> ", sentence)


def _is_changed_symbol(letter: str) -> bool:
    is_symbol = unicodedata.category(letter) in ("No", "Sc", "Sk", "Sm", "So")
    return is_symbol and unicodedata.normalize("NFKC", letter) != letter


class Codec:
    def __init__(self, checkpoint: Checkpoint, source: str, target: str) -> None:
        self.source, self.target = source, target
        self._prefix = source_prefix(checkpoint, source, target)
        with loading:
            window = getattr(AutoConfig.from_pretrained(checkpoint.folder), "max_position_embeddings", 512)
            self._tokenizer: Any = AutoTokenizer.from_pretrained(checkpoint.folder)
        self._window: int = min(window, _LONGEST_WINDOW)
        self._most_source_tokens: int = min(_MOST_SOURCE_TOKENS, window // 2)
        self.unknown: int = self._tokenizer.unk_token_id
        self._known: set[str] = set()
        self._doubtful: set[str] = set()

    def encode(self, sentence: str) -> Tokens:
        return list(self._tokenizer(self._prefix + _as_text(sentence), verbose=False).input_ids)

    def decode(self, tokens: Sequence[int]) -> str:
        text = self._tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        return str(text).strip()

    def longest_output(self, source: Tokens) -> int:
        """Bounds a model that repeats itself."""
        return min(self._window - 1, 3 * len(source) + 8)

    def lessons(self, source_text: str, target_text: str) -> list[tuple[Tokens, Tokens]]:
        """What a pair teaches. A target that the vocabulary cannot spell would teach the unknown token.

        No other thread may use the codec meanwhile, since Marian's tokenizer switches to its other language.
        """
        lessons = []
        for source, target in prepared_pairs(source_text, target_text, self):
            wanted = list(self._tokenizer(text_target=_as_text(target), verbose=False).input_ids)
            if self.fits(source) and len(wanted) < self._window and self.unknown not in wanted:
                lessons.append((self.encode(source), wanted))
        return lessons

    def can_spell(self, text: str) -> bool:
        """Whether the model can read all of it. The tokenizer would turn a symbol such as ™ or ² into another."""
        if self._known.issuperset(text):
            return True
        for letter in set(text) - self._known - self._doubtful:
            is_sound = letter.isspace() or (self._reads(letter) and not _is_changed_symbol(letter))
            (self._known if is_sound else self._doubtful).add(letter)
        # A combining accent may be known only together with its letter.
        return self._known.issuperset(text) or (
            text != (composed := unicodedata.normalize("NFC", text)) and self.can_spell(composed)
        )

    def is_word(self, word: str) -> bool:
        return len(self._tokenizer.tokenize(word)) == 1

    def _reads(self, letter: str) -> bool:
        if unicodedata.category(letter) in ("Cc", "Cn", "Co", "Cs"):
            return False
        return self.unknown not in self._tokenizer(f"a{letter}", add_special_tokens=False).input_ids[-1:]

    def fits(self, sentence: str) -> bool:
        most = self._most_source_tokens
        if sentence.isascii() and len(self._prefix + _as_text(sentence)) + 2 <= most:
            return True  # even at a token a letter, with one each for the start and the end
        return len(sentence) <= most * _MOST_CHARACTERS_A_TOKEN and len(self.encode(sentence)) <= most
