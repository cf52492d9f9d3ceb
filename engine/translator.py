"""The engine's public face."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from tunegate.engine.checkpoints import fetch
from tunegate.engine.codec import Codec
from tunegate.engine.network import batches, generate, load_network, with_adapter

_BATCH_ROWS = 32
_BATCH_TOKENS = 2048


@dataclass(frozen=True)
class Translator:
    """One language pair of one model. Safe to call from several threads."""

    _network: Any
    _codec: Codec
    _worker: ThreadPoolExecutor

    @classmethod
    def load(
        cls,
        model: str | Path,
        source: str,
        target: str,
        threads: int | None = None,
        revision: str | None = None,
    ) -> Translator:
        """`model` is a name on the Hugging Face hub or a folder. `threads` applies to the whole process."""
        if threads:
            torch.set_num_threads(threads)
        network, codec = load_network(fetch(str(model), revision), source, target)
        return cls(network, codec, ThreadPoolExecutor(1, "tunegate-engine"))

    def with_adapter(self, folder: str | Path) -> Translator:
        """A translator for a LoRA adapter in peft's format. It shares this one's weights."""
        return replace(self, _network=with_adapter(self._network, Path(folder)))

    def translate(self, texts: Sequence[str], beam_size: int = 1) -> list[str]:
        if isinstance(texts, str):
            raise TypeError("translate takes a list of texts, not one text")
        segmented = [self._codec.segment(text) for text in texts]
        sentences = list(dict.fromkeys(sentence for text in segmented for sentence in text.sentences))
        sources = [self._codec.encode(sentence) for sentence in sentences]
        translations = {}
        for batch in batches([len(source) for source in sources], _BATCH_ROWS, _BATCH_TOKENS // beam_size):
            # Callers queue a batch at a time, so a short request waits for one batch of a long one.
            rows = [sources[index] for index in batch]
            outputs = self._worker.submit(generate, self._network, self._codec, rows, beam_size).result()
            for index, output in zip(batch, outputs, strict=True):
                translations[sentences[index]] = self._codec.decode(output)
        return [text.join(translations, self._codec.target) for text in segmented]
