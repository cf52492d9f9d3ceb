"""The engine's public face."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Protocol
from weakref import WeakValueDictionary

from tunegate.core.settings import MOST_BEAMS, usable_cores
from tunegate.engine.checkpoints import Checkpoint, fetch, loading
from tunegate.engine.codec import Codec, Tokens
from tunegate.engine.fast.generator import FastGenerator
from tunegate.engine.network import best_device, give_back_memory, load_network
from tunegate.engine.reference import ReferenceGenerator
from tunegate.engine.segmentation import Segmented

_CHARACTERS_WORTH_A_THREAD = 1000
_TOKENIZER_BYTES = 40 * 2**20


class Generator(Protocol):
    @property
    def memory_bytes(self) -> int: ...

    def with_adapter(self, folder: Path) -> Generator: ...

    def use_threads(self, count: int) -> None: ...

    def submit(self, sources: Sequence[Tokens], beam_size: int) -> Future[list[Tokens]]:
        """Cancelling the result stops the work."""


_in_use: WeakValueDictionary[tuple[Checkpoint, int], Generator] = WeakValueDictionary()
"""Pairs of one multilingual model share its weights and its batches."""


def _build(checkpoint: Checkpoint, codec: Codec, threads: int) -> Generator:
    network = load_network(checkpoint)
    if fast := FastGenerator.build(network, codec, threads):
        return fast
    reference = ReferenceGenerator(network.to(best_device()), codec)
    reference.use_threads(threads)
    return reference


class _Job(NamedTuple):
    texts: list[Segmented]
    sentences: list[str]
    outputs: Future[list[Tokens]]


@dataclass(frozen=True)
class Translator:
    """One language pair of one model. Safe to call from several threads."""

    _generator: Generator
    _codec: Codec
    memory: Mapping[int, int] = field(default_factory=dict)
    """About how many bytes each of its parts holds at rest. A part that translators share has the same key."""

    @classmethod
    def load(
        cls, model: str | Path, source: str, target: str, threads: int | None = None, revision: str | None = None
    ) -> Translator:
        """`model` is a name on the Hugging Face hub or a folder. By default it uses every core."""
        checkpoint, threads = fetch(str(model), revision), threads or usable_cores()
        with loading:
            codec = Codec(checkpoint, source, target)
            if not (generator := _in_use.get((checkpoint, threads))):
                generator = _in_use[checkpoint, threads] = _build(checkpoint, codec, threads)
                give_back_memory()
        return cls(generator, codec, {id(generator): generator.memory_bytes, id(codec): _TOKENIZER_BYTES})

    def with_adapter(self, folder: str | Path) -> Translator:
        """A translator for a LoRA adapter in peft's format. It shares this one's weights."""
        size = sum(path.stat().st_size for path in Path(folder).glob("adapter_model.*"))
        generator = self._generator.with_adapter(Path(folder))
        return replace(self, _generator=generator, memory={**self.memory, id(generator): size})

    def use_threads(self, count: int) -> None:
        """From the next step on, for all that share these weights. No more than were asked for when loading."""
        self._generator.use_threads(count)

    def translate(self, texts: Sequence[str], beam_size: int = 1) -> list[str]:
        job = self._start(texts, beam_size)
        try:
            return self._finish(job)
        finally:
            job.outputs.cancel()  # after Ctrl-C, nobody wants the rest

    async def translate_async(self, texts: Sequence[str], beam_size: int = 1) -> list[str]:
        """Holds no thread while it waits. Cancelling it stops the work."""
        if sum(map(len, texts)) <= _CHARACTERS_WORTH_A_THREAD:
            job = self._start(texts, beam_size)
            await asyncio.wrap_future(job.outputs)
            return self._finish(job)
        starting = asyncio.create_task(asyncio.to_thread(self._start, texts, beam_size))
        try:
            job = await asyncio.shield(starting)
            await asyncio.wrap_future(job.outputs)
        except asyncio.CancelledError:
            starting.add_done_callback(lambda it: it.cancelled() or it.exception() or it.result().outputs.cancel())
            raise
        return await asyncio.to_thread(self._finish, job)

    def _start(self, texts: Sequence[str], beam_size: int) -> _Job:
        if isinstance(texts, str):
            raise TypeError("translate takes a list of texts, not one text")
        if not 1 <= beam_size <= MOST_BEAMS:
            raise ValueError(f"beam_size must be from 1 to {MOST_BEAMS}")
        segmented = [self._codec.segment(text) for text in texts]
        sentences = list(dict.fromkeys(sentence for text in segmented for sentence in text.sentences))
        return _Job(segmented, sentences, self._generator.submit([*map(self._codec.encode, sentences)], beam_size))

    def _finish(self, job: _Job) -> list[str]:
        translations = dict(zip(job.sentences, map(self._codec.decode, job.outputs.result()), strict=True))
        return [text.join(translations, self._codec.target) for text in job.texts]
