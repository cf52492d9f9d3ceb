"""The engine's public face."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

import torch

from tunegate.core.settings import MOST_BEAMS, usable_cores
from tunegate.engine.checkpoints import fetch
from tunegate.engine.codec import Codec, Tokens
from tunegate.engine.fast.generator import FastGenerator
from tunegate.engine.network import load_network
from tunegate.engine.reference import ReferenceGenerator


class Generator(Protocol):
    def with_adapter(self, folder: Path) -> Generator: ...

    def generate(self, sources: Sequence[Tokens], beam_size: int) -> list[Tokens]: ...


@dataclass(frozen=True)
class Translator:
    """One language pair of one model. Safe to call from several threads."""

    _generator: Generator
    _codec: Codec

    @classmethod
    def load(
        cls, model: str | Path, source: str, target: str, threads: int | None = None, revision: str | None = None
    ) -> Translator:
        """`model` is a name on the Hugging Face hub or a folder. By default it uses every core."""
        threads = threads or usable_cores()
        network, codec = load_network(fetch(str(model), revision), source, target)
        if network.device.type == "cpu" and (fast := FastGenerator.build(network, codec, threads)):
            return cls(fast, codec)
        torch.set_num_threads(threads)
        return cls(ReferenceGenerator(network, codec), codec)

    def with_adapter(self, folder: str | Path) -> Translator:
        """A translator for a LoRA adapter in peft's format. It shares this one's weights."""
        return replace(self, _generator=self._generator.with_adapter(Path(folder)))

    def translate(self, texts: Sequence[str], beam_size: int = 1) -> list[str]:
        if isinstance(texts, str):
            raise TypeError("translate takes a list of texts, not one text")
        if not 1 <= beam_size <= MOST_BEAMS:
            raise ValueError(f"beam_size must be from 1 to {MOST_BEAMS}")
        segmented = [self._codec.segment(text) for text in texts]
        sentences = list(dict.fromkeys(sentence for text in segmented for sentence in text.sentences))
        outputs = self._generator.generate([self._codec.encode(sentence) for sentence in sentences], beam_size)
        translations = dict(zip(sentences, map(self._codec.decode, outputs), strict=True))
        return [text.join(translations, self._codec.target) for text in segmented]
