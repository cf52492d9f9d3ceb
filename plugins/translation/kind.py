"""Chooses, pins and loads a pair's models."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field

from tunegate.core import Model, Monitor, Section, Settings, Spec, TunegateError
from tunegate.core.settings import MOST_BEAMS
from tunegate.engine.languages import parse_pair, primary_language

if TYPE_CHECKING:
    from tunegate.engine import TextOptions, Translator
    from tunegate.engine.checkpoints import Checkpoint

MOST_CHARACTERS = 10_000
_ENGLISH_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
_MULTILINGUAL_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

logger = logging.getLogger(__name__)


class Options(Section):
    model: str | None = None
    fallback_model: str | None = None
    embedder: str | None = None
    beam_size: int | None = Field(None, ge=1, le=MOST_BEAMS)
    metrics: list[str] | None = Field(None, min_length=1)


@dataclass(frozen=True)
class TranslationModel:
    translator: Translator
    beam_size: int

    def predict(self, inputs: Sequence[Any]) -> list[Any]:
        return self.translator.translate(inputs, beam_size=self.beam_size)

    async def translate_async(self, texts: Sequence[str], options: TextOptions) -> list[str]:
        return await self.translator.translate_async(texts, self.beam_size, options)

    async def alternatives_async(self, texts: Sequence[str], count: int, options: TextOptions) -> list[list[str]]:
        return await self.translator.alternatives_async(texts, count, options)

    @property
    def memory(self) -> Mapping[int, int]:
        return self.translator.memory

    def use_threads(self, count: int) -> None:
        self.translator.use_threads(count)

    def with_version(self, folder: Path) -> Model:
        return replace(self, translator=self.translator.with_adapter(folder))


class Translation:
    name = "translation"

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def prepare(self, name: str, options: Mapping[str, Any], recorded: Spec | None) -> Spec:
        from tunegate.engine.prefixes import source_prefix

        pair = name.rpartition("/")[2]
        source, target = parse_pair(pair)
        chosen = Options.read(options, f"systems.{name}")
        before = recorded.options if recorded else {}
        model, is_fallback = _model(pair, chosen.model or self._settings.model, chosen.fallback_model, before)
        source_prefix(model, source, target)
        usual_embedder = _ENGLISH_EMBEDDER if primary_language(source) == "en" else _MULTILINGUAL_EMBEDDER
        embedder = chosen.embedder or before.get("embedder") or usual_embedder
        try:
            found = _pinned(embedder, before, "embedder")
            embedder, embedder_revision, cannot_learn = found.name, found.revision, None
        except TunegateError as error:
            embedder_revision, cannot_learn = None, str(error)
        unspaced = primary_language(target) in ("ja", "th", "zh")
        return Spec(
            name=name,
            kind=self.name,
            base=model.revision,
            languages=(source, target),
            cannot_learn=cannot_learn,
            options={
                "model": model.name,
                "model_revision": model.revision,
                "model_is_fallback": is_fallback,
                "embedder": embedder,
                "embedder_revision": embedder_revision,
                "beam_size": chosen.beam_size or self._settings.beam_size,
                "metrics": chosen.metrics or ["chrf", "bleu-char" if unspaced else "bleu"],
            },
        )

    def load(self, spec: Spec, threads: int) -> Model:
        from tunegate.engine import Translator

        assert spec.languages
        translator = Translator.load(spec.options["model"], *spec.languages, threads, revision=spec.base)
        return TranslationModel(translator, spec.options["beam_size"])

    def metrics(self, spec: Spec) -> Sequence[str]:
        return list(spec.options["metrics"])

    def monitor(self, spec: Spec, cache: Path) -> Monitor:
        from tunegate.plugins.translation.monitor import TranslationMonitor
        from tunegate.plugins.translation.sketches import Sketcher

        assert spec.languages
        sketcher = Sketcher(spec.options["embedder"], spec.options["embedder_revision"], cache)
        return TranslationMonitor(sketcher, spec.languages[0])

    def fault(self, input: Any, label: Any) -> str | None:
        if not all(isinstance(text, str) and text.strip() for text in (input, label)):
            return "no source or no target"
        if max(len(input), len(label)) > MOST_CHARACTERS:
            return f"over {MOST_CHARACTERS:,} characters"
        return None


def _model(
    pair: str, named: str | None, fallback: str | None, before: Mapping[str, Any]
) -> tuple[Checkpoint, bool]:
    """The named model, else that of the last start, else OpusMT's. Also says whether it is the fallback."""
    from tunegate.engine.checkpoints import opus_model

    if named or (before and not before["model_is_fallback"]):
        return _pinned(named or before["model"], before, "model"), False
    if fallback and before:
        # Going over to OpusMT unasked would drop what was learned.
        logger.warning("%s stays on its fallback, %s. 'serve --pair %s' asks for OpusMT.", pair, fallback, pair)
    else:
        try:
            return _pinned(opus_model(*parse_pair(pair)), before, "model"), False
        except TunegateError as error:
            if not fallback:
                raise
            logger.warning("%s Falling back to %s for %s.", error, fallback, pair)
    return _pinned(fallback, before, "model"), True


def _pinned(name: str, before: Mapping[str, Any], role: str) -> Checkpoint:
    """A hub model stays at the revision of its first start. A folder is taken as it is now."""
    from tunegate.engine.checkpoints import fetch

    same = name == before.get(role) and not Path(name).is_dir()
    return fetch(name, before[f"{role}_revision"] if same else None)
