"""A translator's version, ready to answer."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from anyio import to_thread

from tunegate.engine import TextOptions, Translator
from tunegate.engine.text.typography import Typography
from tunegate.plugins.ranking.ranker import Ranker
from tunegate.plugins.translation.parts import SELECTION, STYLE, Parts, Pinned

_PLAIN = TextOptions()


@dataclass(frozen=True)
class TranslationModel:
    translator: Translator
    beam_size: int
    ranker: Ranker
    load: Callable[[Pinned], Translator]
    typography: Typography | None = None
    rivals: Sequence[TranslationModel] = ()
    """Each text gets the translation that the ranker prefers, of theirs and its own."""

    def predict(self, inputs: Sequence[Any]) -> list[Any]:
        own = self.translator.translate(inputs, self.beam_size, self._styled(_PLAIN))
        return self.best(inputs, [own, *(each.predict(inputs) for each in self.rivals)]) if self.rivals else own

    async def translate_async(self, texts: Sequence[str], options: TextOptions) -> list[str]:
        own = self.translator.translate_async(texts, self.beam_size, self._styled(options))
        if not self.rivals:
            return await own
        found = await asyncio.gather(own, *(each.translate_async(texts, options) for each in self.rivals))
        return await to_thread.run_sync(self.best, texts, found)

    async def alternatives_async(self, texts: Sequence[str], count: int, options: TextOptions) -> list[list[str]]:
        return await self.translator.alternatives_async(texts, count, self._styled(options))

    def best(self, sources: Sequence[str], by_model: Sequence[Sequence[str]]) -> list[str]:
        candidates = [*zip(*by_model, strict=True)]
        return [each[place] for each, place in zip(candidates, self.ranker.best(sources, candidates), strict=True)]

    def estimate(self, sources: Sequence[str], outputs: Sequence[str]) -> list[float]:
        return self.ranker.estimate(sources, outputs)

    @property
    def memory(self) -> Mapping[int, int]:
        return {part: size for each in (self, *self.rivals) for part, size in each.translator.memory.items()}

    def use_threads(self, count: int) -> None:
        self.translator.use_threads(count)

    def with_version(self, folder: Path) -> TranslationModel:
        parts = Parts(folder)
        translator = self.load(other) if (other := parts.other_model) else self.translator
        model = replace(self, translator=translator.with_adapter(folder) if parts.adapter else translator)
        if style := parts.find(STYLE):
            model = replace(model, typography=Typography.model_validate_json(style.read_bytes()))
        if selection := parts.find(SELECTION):
            rivals = [*map(self.with_version, sorted(selection.glob("rival-*")))]
            model = replace(model, ranker=Ranker.load(selection / "ranker"), rivals=rivals)
        return model

    def _styled(self, options: TextOptions) -> TextOptions:
        return replace(options, typography=self.typography) if self.typography else options
