"""The fast engine as a `Generator`."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from tunegate.core.errors import describe
from tunegate.engine.codec import Codec, Ranking, Tokens
from tunegate.engine.fast.adapters import read_adapter
from tunegate.engine.fast.batch import Sentence
from tunegate.engine.fast.blueprint import Blueprint, read_blueprint
from tunegate.engine.fast.devices import PlainBackEnd
from tunegate.engine.fast.operations import BackEnd
from tunegate.engine.fast.probe import disagreement
from tunegate.engine.fast.scheduler import Scheduler
from tunegate.engine.fast.search import Search, Vocabulary
from tunegate.engine.fast.wiring import Transformer
from tunegate.engine.network import has_fast_bfloat16, has_int8_products

_PROBE = "This is a short sentence."
_MOST_DISAGREEMENT = 0.5
_MISMATCH = "the tokenizer has words that the model lacks"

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
        probe = codec.encode(_PROBE)
        if max(probe) >= len(blueprint.encoder.embedding) or not 0 <= vocabulary.start < len(
            blueprint.decoder.embedding
        ):
            raise ValueError(_MISMATCH)
        back_ends: Iterable[Callable[[], BackEnd]] = [lambda: only] if only else _back_ends(blueprint)
        for new_back_end in back_ends:
            try:
                model = Transformer(network, blueprint, new_back_end(), banned)
                scheduler = Scheduler(model, 1 if model.back_end.device == "cuda" else threads)
                gap = disagreement(scheduler, network, probe, vocabulary)
                if gap <= _MOST_DISAGREEMENT:
                    return cls(model, codec, vocabulary, scheduler)
                cause = f"{model.back_end.name} is {gap:.1f} nats from the reference"
            except Exception as error:  # whatever a compiler or a driver raises
                cause = describe(error)
            logger.warning("Going over to a slower way to run this model: %s", cause)
        return None

    @property
    def memory_bytes(self) -> int:
        return self.model.back_end.memory_bytes(self.model)

    def with_adapter(self, folder: Path) -> FastGenerator:
        return replace(self, _adapter=read_adapter(folder, self.model))

    def use_threads(self, count: int) -> None:
        self._scheduler.use_threads(count)

    def submit(self, sources: Sequence[Tokens], beam_size: int) -> Future[list[Ranking]]:
        if any(max(source) >= self.model.source_words for source in sources):  # kernels check no bounds
            raise ValueError(_MISMATCH)
        searches = (Search(self._vocabulary, beam_size, self._codec.longest_output(each)) for each in sources)
        return self._scheduler.submit(
            [Sentence(source, self._adapter, search) for source, search in zip(sources, searches, strict=True)]
        )


def _back_ends(blueprint: Blueprint) -> Iterator[Callable[[], BackEnd]]:
    """The fastest first."""
    if torch.cuda.is_available():
        if not blueprint.overflows_half:
            yield partial(PlainBackEnd.on_gpu, torch.float16)
        elif has_fast_bfloat16():
            yield partial(PlainBackEnd.on_gpu, torch.bfloat16)
        yield partial(PlainBackEnd.on_gpu, torch.float32)
        return
    if has_int8_products():
        yield partial(_int8, blueprint)
    yield PlainBackEnd


def _int8(blueprint: Blueprint) -> BackEnd:
    from tunegate.engine.int8.back_end import Int8BackEnd

    return Int8BackEnd(blueprint)
