"""The fast engine as a `Generator`."""

from __future__ import annotations

import logging
import platform
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from tunegate.core.errors import describe
from tunegate.engine.codec import Codec, Tokens
from tunegate.engine.fast.adapters import read_adapter
from tunegate.engine.fast.batch import Sentence
from tunegate.engine.fast.blueprint import Blueprint, read_blueprint
from tunegate.engine.fast.devices import PlainBackEnd
from tunegate.engine.fast.operations import BackEnd
from tunegate.engine.fast.probe import disagreement
from tunegate.engine.fast.scheduler import Scheduler
from tunegate.engine.fast.search import Search, Vocabulary
from tunegate.engine.fast.wiring import Transformer

_PROBE = "This is a short sentence."
_MOST_DISAGREEMENT = 0.5

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class FastGenerator:
    model: Transformer
    _codec: Codec
    _vocabulary: Vocabulary
    _scheduler: Scheduler
    _adapter: Any = None

    @classmethod
    def build(cls, network: Any, codec: Codec, threads: int, only: BackEnd | None = None) -> FastGenerator | None:
        """On the fastest back end that agrees with the reference. None if there is no such."""
        if not (blueprint := read_blueprint(network)):
            return None
        config = network.generation_config
        single_words = [words[0] for words in config.bad_words_ids or () if len(words) == 1]
        unwanted = [codec.unknown, *single_words, *(config.suppress_tokens or ())]
        banned = [token for token in unwanted if token < len(blueprint.output_weight)]
        vocabulary = Vocabulary(config.decoder_start_token_id, network.config.eos_token_id, banned)
        for back_end in [only] if only else _back_ends(blueprint):
            try:
                model = Transformer(network, blueprint, back_end, banned)
                scheduler = Scheduler(model, 1 if back_end.device == "cuda" else threads)
                gap = disagreement(scheduler, network, codec.encode(_PROBE), vocabulary)
            except RuntimeError as error:
                logger.warning("The %s back end is not used: %s", back_end.name, describe(error))
                continue
            if gap <= _MOST_DISAGREEMENT:
                return cls(model, codec, vocabulary, scheduler)
            logger.warning("The %s back end is not used: it disagrees with the reference.", back_end.name)
        return None

    @property
    def memory_bytes(self) -> int:
        return self.model.back_end.memory_bytes(self.model)

    def with_adapter(self, folder: Path) -> FastGenerator:
        return replace(self, _adapter=read_adapter(folder, self.model))

    def use_threads(self, count: int) -> None:
        self._scheduler.use_threads(count)

    def submit(self, sources: Sequence[Tokens], beam_size: int) -> Future[list[Tokens]]:
        if any(max(source) >= self.model.source_words for source in sources):  # kernels check no bounds
            raise IndexError("the tokenizer has words that the model lacks")
        searches = (Search(self._vocabulary, beam_size, self._codec.longest_output(each)) for each in sources)
        return self._scheduler.submit(
            [Sentence(source, self._adapter, search) for source, search in zip(sources, searches, strict=True)]
        )


def _back_ends(blueprint: Blueprint) -> Iterator[BackEnd]:
    """The fastest first."""
    if torch.cuda.is_available():
        if not blueprint.overflows_half:
            yield PlainBackEnd.on_gpu(torch.float16)
        elif torch.cuda.is_bf16_supported(including_emulation=False):
            yield PlainBackEnd.on_gpu(torch.bfloat16)
        yield PlainBackEnd.on_gpu(torch.float32)
        return
    if platform.machine() == "x86_64":
        from tunegate.engine.int8.back_end import Int8BackEnd

        if Int8BackEnd.suits(blueprint):
            yield Int8BackEnd()
    yield PlainBackEnd()
