"""Turns text into a model's tokens and back, the same way for serving and for training."""

import re
from collections.abc import Sequence
from typing import Any

from transformers import AutoConfig, AutoTokenizer

from tunegate.engine.checkpoints import Checkpoint, loading
from tunegate.engine.prefixes import source_prefix
from tunegate.engine.segmentation import Segmented, segment

Tokens = list[int]

_MOST_SOURCE_TOKENS = 200  # models drop clauses long before their window is full
_MOST_CHARACTERS_A_TOKEN = 20
_LONGEST_WINDOW = 1024
_SPECIAL_TOKEN = re.compile(r"<(?=(?:/s|pad|unk|extra_id_\d+)>)|^>(?=>)")


def _as_text(sentence: str) -> str:
    """A user's `</s>` must not end the sentence, nor their `>>words<<` be taken for a language."""
    return _SPECIAL_TOKEN.sub(r"\g<0> ", sentence)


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

    def segment(self, text: str) -> Segmented:
        return segment(text, self.source, self._fits)

    def encode(self, sentence: str) -> Tokens:
        return list(self._tokenizer(self._prefix + _as_text(sentence), verbose=False).input_ids)

    def decode(self, tokens: Sequence[int]) -> str:
        text = self._tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
        return str(text).strip()

    def longest_output(self, source: Tokens) -> int:
        """Bounds a model that repeats itself."""
        return min(self._window - 1, 3 * len(source) + 8)

    def lessons(self, source_text: str, target_text: str) -> list[tuple[Tokens, Tokens]]:
        """What a pair teaches, a sentence at a time where both sides agree on their number.

        A target that the vocabulary cannot spell is left out: it would teach the unknown token.
        No other thread may use the codec meanwhile, since Marian's tokenizer switches to its other language.
        """
        sources = self.segment(source_text).sentences
        targets = segment(target_text, self.target, lambda _: True).sentences
        if len(sources) != len(targets):
            sources, targets = [source_text.strip()], [target_text.strip()]
        lessons = []
        for source, target in zip(sources, targets, strict=True):
            wanted = list(self._tokenizer(text_target=_as_text(target), verbose=False).input_ids)
            if self._fits(source) and len(wanted) < self._window and self.unknown not in wanted:
                lessons.append((self.encode(source), wanted))
        return lessons

    def _fits(self, sentence: str) -> bool:
        most = self._most_source_tokens
        if sentence.isascii() and len(self._prefix + _as_text(sentence)) + 2 <= most:
            return True  # even at a token a letter, with one each for the start and the end
        return len(sentence) <= most * _MOST_CHARACTERS_A_TOKEN and len(self.encode(sentence)) <= most
