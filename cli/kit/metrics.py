"""Checks of a metric."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from tunegate.cli.kit.bench import BUILT_IN, Bench, raising
from tunegate.cli.kit.findings import CannotRun, Checks, expect, outcome
from tunegate.cli.kit.samples import Sample
from tunegate.core import Example, Spec

_FETCH_A_MODEL = "comet", "comet-qe"
_TEXTS = [
    ("The door is open.", "La porte est ouverte.", "La porte est ouverte."),
    ("Please restart the printer.", "Veuillez redémarrer l’imprimante.", "Merci de relancer l’imprimante."),
    ("Your order left our shop today.", "Votre commande est partie aujourd’hui.", "Votre ordre a quitté."),
    ("Thank you very much for your help.", "Merci beaucoup pour votre aide.", "Merci beaucoup de votre aide."),
    ("Save", "Enregistrer", ""),
]
"""Source, reference and output. A metric needs no translation model."""


def check_metric(metric: Any, bench: Bench) -> Checks:
    yield (
        "it has a signature",
        lambda: expect(isinstance(metric.signature, str) and metric.signature, "it is no text"),
    )
    if metric.name in _FETCH_A_MODEL and bench.package("metric", metric.name) == BUILT_IN:
        yield "it scores texts", partial(raising, CannotRun("it would download a model"))
        return
    kinds = bench.kinds_for("metric", metric)
    examples = [Example(id, "general", source, reference) for id, (source, reference, _) in enumerate(_TEXTS)]
    outputs = [output for *_, output in _TEXTS]
    if not kinds:  # it does not say what it is for, so it is for texts if it can read them
        reads = outcome(lambda: metric.statistics(outputs, examples), bench.settings.plugin_seconds)[0] == "passed"
        kinds = ["translation"] if reads else []
    if "translation" in kinds:
        spec = Spec(name="en-fr", kind="translation", base="", languages=("en", "fr"))
        yield from ((f"{claim} (texts)", check) for claim, check in _on(metric, spec, outputs, examples))
    if kinds != ["translation"]:
        yield from bench.on_samples("metric", metric, _on_sample)


def _on_sample(metric: Any, sample: Sample) -> Checks:
    return _on(metric, sample.system.spec, sample.scored.outputs, sample.tests)


def _on(general: Any, spec: Spec, outputs: Sequence[Any], examples: Sequence[Example]) -> Checks:
    def metric() -> Any:
        return general.for_system(spec) if hasattr(general, "for_system") else general

    def rows(part: slice = slice(None)) -> np.ndarray:
        found, count = metric().statistics(outputs[part], examples[part]), len(examples[part])
        expect(isinstance(found, np.ndarray), f"its statistics are a {type(found).__name__}, not a NumPy array")
        expect(found.ndim == 2 and len(found) == count, f"{count} examples gave the shape {found.shape}")
        expect(np.isfinite(found).all(), "its statistics are not all finite")
        return np.asarray(found)

    def add_up() -> None:
        half = len(examples) // 2
        parts = rows(slice(half)).sum(0) + rows(slice(half, None)).sum(0)
        expect(np.allclose(parts, rows().sum(0)), "the totals of two halves are not those of the whole")

    def totals() -> np.ndarray:
        """As the gate resamples them, after the whole."""
        draws = np.random.default_rng(0).multinomial(len(examples), np.full(len(examples), 1 / len(examples)), 20)
        return np.asarray(np.vstack([np.ones(len(examples)), draws]) @ rows())

    def in_range() -> None:
        for score in map(metric().score, totals()):
            expect(-1e-9 <= score <= 100 + 1e-9, f"it gave {score}")

    def agrees() -> None:
        one_by_one = [*map(metric().score, totals())]
        expect(np.allclose(metric().score_many(totals()), one_by_one), "they gave different scores")

    yield "its statistics are a finite row an example", rows
    yield "its statistics add up", add_up
    yield "it scores from 0 to 100", in_range
    if hasattr(general, "score_many"):
        yield "score_many agrees with score", agrees
