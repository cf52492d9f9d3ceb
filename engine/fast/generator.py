"""The fast engine as a `Generator`."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tunegate.engine.codec import Codec, Tokens
from tunegate.engine.fast.adapters import Adapter
from tunegate.engine.fast.batch import Sentence
from tunegate.engine.fast.blueprint import read_blueprint
from tunegate.engine.fast.int8 import Int8Operations, largest_exact_weight
from tunegate.engine.fast.operations import Attention, Operations
from tunegate.engine.fast.plain import PlainOperations
from tunegate.engine.fast.scheduler import Scheduler
from tunegate.engine.fast.search import Search, Vocabulary
from tunegate.engine.fast.wiring import Rows, Transformer

_PROBE = "This is a short sentence."
_LEAST_AGREEMENT = 0.98

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class FastGenerator:
    model: Transformer
    _codec: Codec
    _vocabulary: Vocabulary
    _scheduler: Scheduler
    _adapter: Adapter | None = None

    @classmethod
    def build(cls, network: Any, codec: Codec, threads: int, *, int8: bool = True) -> FastGenerator | None:
        """On the first back end that agrees with the reference. None if there is no such."""
        if not (blueprint := read_blueprint(network)):
            return None
        config = network.generation_config
        single_words = [words[0] for words in config.bad_words_ids or () if len(words) == 1]
        unwanted = [codec.unknown, *single_words, *(config.suppress_tokens or ())]
        banned = [token for token in unwanted if token < len(blueprint.output_weight)]
        vocabulary = Vocabulary(config.decoder_start_token_id, network.config.eos_token_id, banned)
        largest = largest_exact_weight() if int8 else None
        back_ends: list[Operations] = [Int8Operations(largest)] if largest else []
        for operations in (*back_ends, PlainOperations()):
            model = Transformer(network, blueprint, operations)
            if _agreement(model, network, codec.encode(_PROBE), vocabulary.start) >= _LEAST_AGREEMENT:
                return cls(model, codec, vocabulary, Scheduler(model, vocabulary, threads))
            logger.warning(
                "%s disagrees with the reference on this model, and is not used.", type(operations).__name__
            )
        return None

    def with_adapter(self, folder: Path) -> FastGenerator:
        return replace(self, _adapter=Adapter(folder, self.model.shapes, self.model.operations))

    def generate(self, sources: Sequence[Tokens], beam_size: int) -> list[Tokens]:
        return self._scheduler.run(
            [
                Sentence(
                    source, self._adapter, Search(self._vocabulary, beam_size, self._codec.longest_output(source))
                )
                for source in sources
            ]
        )


@torch.no_grad()
def _agreement(model: Transformer, network: Any, source: Tokens, start: int) -> float:
    """The correlation of the first token's logits with those of `transformers`."""
    size = len(source)
    caches, places, zero = model.new_caches(size + 1), np.arange(size), np.zeros(1, np.int64)
    own = Attention(places[None], np.zeros(size, np.int64), np.full(size, size), places)
    model.encode(Rows(np.array(source), places, own, []), caches)
    first = Rows(zero + start, zero + size, Attention(zero[None] + size, zero, zero + 1, zero), [])
    logits = model.decode(first, Attention(places[None], zero, zero + size, zero), caches)
    expected = network(input_ids=torch.tensor([source]), decoder_input_ids=torch.tensor([[start]])).logits
    return float(np.corrcoef(logits[0].tolist(), expected[0, 0].tolist())[0, 1])
