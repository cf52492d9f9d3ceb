"""Generation with `transformers`: the reference, and the path for other architectures."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Sequence
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import torch

from tunegate.engine.checkpoints import loading
from tunegate.engine.codec import Codec, Ranking, Tokens
from tunegate.engine.network import batches, encoder_inputs

_BATCH_ROWS = 32
_BATCH_TOKENS = 2048


@dataclass(frozen=True)
class ReferenceGenerator:
    _network: Any
    _codec: Codec
    _worker: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1, "tunegate-engine"))

    @property
    def memory_bytes(self) -> int:
        return int(self._network.get_memory_footprint())

    def with_adapter(self, folder: Path) -> ReferenceGenerator:
        """On a second network that shares this one's weights and leaves it as it is."""
        tensors = itertools.chain(self._network.parameters(), self._network.buffers())
        twin = copy.deepcopy(self._network, {id(tensor): tensor for tensor in tensors})
        with loading:
            from peft import PeftModel

            return replace(self, _network=PeftModel.from_pretrained(twin, folder).eval())

    def use_threads(self, count: int) -> None:
        self._worker.submit(torch.set_num_threads, count)

    def submit(self, sources: Sequence[Tokens], beam_size: int) -> Future[list[Ranking]]:
        result: Future[list[Ranking]] = Future()
        outputs: dict[int, Ranking] = {}
        waiting = batches([len(source) for source in sources], _BATCH_ROWS, _BATCH_TOKENS // beam_size)

        def advance() -> None:
            """Queues a batch at a time, so a short request waits for one batch of a long one."""
            with suppress(InvalidStateError):  # it was cancelled
                try:
                    if not result.done() and (batch := next(waiting, None)):
                        done = self._generate([sources[index] for index in batch], beam_size)
                        outputs.update(zip(batch, done, strict=True))
                    if len(outputs) == len(sources):
                        result.set_result([outputs[index] for index in range(len(sources))])
                    elif not result.done():
                        self._worker.submit(advance)
                except Exception as error:
                    result.set_exception(error)

        self._worker.submit(advance)
        return result

    @torch.inference_mode()
    def _generate(self, sources: Sequence[Tokens], beam_size: int) -> list[Ranking]:
        limits = [self._codec.longest_output(source) for source in sources for _ in range(beam_size)]
        outputs = self._network.generate(
            **encoder_inputs(self._network, sources),
            num_beams=beam_size,
            num_return_sequences=beam_size,
            do_sample=False,
            renormalize_logits=True,  # Marian gives its suppressed pad token real probability
            max_new_tokens=max(limits),
            suppress_tokens=[self._codec.unknown, *(self._network.generation_config.suppress_tokens or [])],
        )
        end = self._network.config.eos_token_id
        rows = (output[1 : limit + 1] for output, limit in zip(outputs.tolist(), limits, strict=True))
        ended = [row[: row.index(end) + 1] if end in row else row for row in rows]
        return [ended[start : start + beam_size] for start in range(0, len(ended), beam_size)]
