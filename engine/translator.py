"""The engine's public face."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol
from weakref import WeakValueDictionary

from tunegate.core.settings import MOST_BEAMS, usable_cores
from tunegate.engine.checkpoints import Checkpoint, fetch, loading
from tunegate.engine.codec import Codec, Ranking, Tokens
from tunegate.engine.fast.generator import FastGenerator
from tunegate.engine.job import Job
from tunegate.engine.network import best_device, give_back_memory, load_network
from tunegate.engine.reference import ReferenceGenerator
from tunegate.engine.text.options import TextOptions
from tunegate.engine.text.pipeline import Pipeline
from tunegate.engine.text.steps import in_turn, together

_PLAIN = TextOptions()
_CHARACTERS_AT_ONCE = 150_000
_TOKENIZER_BYTES = 40 * 2**20


class Generator(Protocol):
    @property
    def memory_bytes(self) -> int: ...

    def with_adapter(self, folder: Path) -> Generator: ...

    def use_threads(self, count: int) -> None: ...

    def submit(self, sources: Sequence[Tokens], beam_size: int) -> Future[list[Ranking]]:
        """Cancelling the result stops the work."""


_in_use: WeakValueDictionary[tuple[Checkpoint, int], Generator] = WeakValueDictionary()
"""Pairs of one multilingual model share its weights and its batches."""
_codecs: WeakValueDictionary[tuple[Checkpoint, str, str], Codec] = WeakValueDictionary()


def _build(checkpoint: Checkpoint, codec: Codec, threads: int) -> Generator:
    network = load_network(checkpoint)
    if fast := FastGenerator.build(network, codec, threads):
        return fast
    reference = ReferenceGenerator(network.to(best_device()), codec)
    reference.use_threads(threads)
    return reference


def _groups(texts: Sequence[str], characters: int) -> Iterator[list[str]]:
    placed = zip(itertools.accumulate(map(len, texts)), texts, strict=True)
    for _, group in itertools.groupby(placed, key=lambda each: each[0] // characters):
        yield [text for _, text in group]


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
            if not (codec := _codecs.get((checkpoint, source, target))):
                codec = _codecs[checkpoint, source, target] = Codec(checkpoint, source, target)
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

    def translate(self, texts: Sequence[str], beam_size: int = 1, options: TextOptions = _PLAIN) -> list[str]:
        return self._job(texts, beam_size, options, 0).run()

    async def translate_async(
        self, texts: Sequence[str], beam_size: int = 1, options: TextOptions = _PLAIN
    ) -> list[str]:
        """Holds no thread while it waits. Cancelling it stops the work."""
        return await self._job(texts, beam_size, options, 0).run_async()

    async def alternatives_async(
        self, texts: Sequence[str], count: int, options: TextOptions = _PLAIN
    ) -> list[list[str]]:
        """For each text, the different results among a beam search's best `count + 1`, the best first."""
        results = await self._job(texts, count + 1, replace(options, recall=None), count).run_async()
        return [
            list(dict.fromkeys(results[start : start + count + 1])) for start in range(0, len(results), count + 1)
        ]

    def _job(self, texts: Sequence[str], beam_size: int, options: TextOptions, runners_up: int) -> Job:
        if isinstance(texts, str):
            raise TypeError("translate takes a list of texts, not one text")
        if not 1 <= beam_size <= MOST_BEAMS:
            raise ValueError(f"beam_size must be from 1 to {MOST_BEAMS}")
        pipelines = [Pipeline(self._codec, options, beam_size, rank) for rank in range(runners_up + 1)]
        steps = in_turn(
            together(pipeline.translate(text) for text in group for pipeline in pipelines)
            for group in _groups(texts, _CHARACTERS_AT_ONCE // len(pipelines))
        )
        return Job(steps, self._codec, self._generator.submit, len(pipelines) * sum(map(len, texts)))
