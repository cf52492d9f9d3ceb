"""Chooses, pins and loads a pair's models."""

from __future__ import annotations

import hashlib
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import Field

from tunegate.core import Model, Monitor, Section, Settings, Spec, TunegateError
from tunegate.core.settings import MOST_BEAMS
from tunegate.engine.languages import parse_pair, primary_language
from tunegate.plugins.translation.parts import Parts, Pinned

if TYPE_CHECKING:
    from tunegate.engine.checkpoints import Checkpoint

MOST_CHARACTERS = 10_000
_ENGLISH_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
_MULTILINGUAL_EMBEDDER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

logger = logging.getLogger(__name__)


class Options(Section):
    model: str | None = None
    fallback_model: str | None = None
    other_models: list[str] | None = Field(None, max_length=4)
    ranker: Path | None = None
    embedder: str | None = None
    beam_size: int | None = Field(None, ge=1, le=MOST_BEAMS)
    metrics: list[str] | None = Field(None, min_length=1)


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
            }
            | _rivals(chosen, before, (source, target)),
        )

    def load(self, spec: Spec, threads: int) -> Model:
        from tunegate.engine import Translator
        from tunegate.plugins.ranking.ranker import Ranker
        from tunegate.plugins.translation.model import TranslationModel

        assert spec.languages
        languages, folder = spec.languages, spec.options.get("ranker")

        def load(model: Pinned) -> Translator:
            return Translator.load(model.name, *languages, threads, revision=model.revision)

        ranker = Ranker.load(Path(folder)) if folder else Ranker.untrained()
        return TranslationModel(load(Parts(None).model(spec)), spec.options["beam_size"], ranker, load)

    def ready_made(self, spec: Spec) -> Mapping[str, Mapping[str, str]]:
        """A name is used once in a system, so it tells apart the base too."""
        others = [Pinned(name=name, revision=it) for name, it in spec.options.get("other_models", {}).items()]
        digests = (hashlib.sha256(f"{spec.base} {it}".encode()).hexdigest() for it in others)
        return {f"model-{digest[:6]}": it.files() for digest, it in zip(digests, others, strict=True)}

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


def _rivals(chosen: Options, before: Mapping[str, Any], languages: tuple[str, str]) -> dict[str, Any]:
    """The options about other models and the ranker, if there are any. Each model is pinned as the first is."""
    from tunegate.engine.prefixes import source_prefix

    others = {}
    for name in before.get("other_models", ()) if chosen.other_models is None else chosen.other_models:
        revision = before.get("other_models", {}).get(name)
        found = _pinned(name, {"other": name, "other_revision": revision}, "other")
        source_prefix(found, *languages)
        others[found.name] = found.revision
    ranker = str(chosen.ranker.resolve()) if chosen.ranker else None
    if ranker:
        from tunegate.plugins.ranking.ranker import Ranker

        Ranker.load(Path(ranker))
    return {name: value for name, value in {"other_models": others, "ranker": ranker}.items() if value}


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
