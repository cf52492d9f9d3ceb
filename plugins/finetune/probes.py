"""Asks the model itself what a fine-tune would do: its loss, its gradients and the first steps of learning."""

import hashlib
import heapq
import logging
import math
import threading
import zlib
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any

import torch
from torch.nn import functional

from tunegate.core import Example, Features, Probe
from tunegate.core.errors import describe
from tunegate.engine.checkpoints import Checkpoint, fetch
from tunegate.engine.codec import Codec
from tunegate.engine.network import best_device, load_network
from tunegate.plugins.finetune.learner import Learner, Lesson
from tunegate.plugins.finetune.options import FinetuneOptions
from tunegate.plugins.finetune.training import trainable
from tunegate.plugins.translation.parts import Parts

_STEPS = 2
_MOST_LESSONS, _MOST_TOKENS = 16, 400  # in a batch
_SKETCH_SIZE = 2**14
_MOST_SKETCHES = 512

logger = logging.getLogger(__name__)
_probing = threading.Lock()
_on_tests: OrderedDict[Hashable, tuple[float, torch.Tensor]] = OrderedDict()
"""A version's loss and gradient on a test set, which stay the same from one decision to the next."""


@lru_cache(maxsize=1)
def _network(checkpoint: Checkpoint) -> Any:
    return load_network(checkpoint).to(best_device())


@lru_cache(maxsize=1)
def _codec(checkpoint: Checkpoint, languages: tuple[str, str]) -> Codec:
    return Codec(checkpoint, *languages)


def probe(asked: Probe, options: FinetuneOptions) -> dict[str, Features]:
    """Only new pairs are trained on, and what they change is thrown away."""
    spec, parent = asked.situation.spec, Parts(asked.parent)
    checkpoint = fetch(parent.model(spec).name, parent.model(spec).revision)
    weights = sorted(asked.parent.glob("adapter_model.*")) if asked.parent else []
    version = (
        checkpoint,
        spec.languages,
        options.rank,
        *(hashlib.sha256(it.read_bytes()).digest() for it in weights),
    )
    with _probing:
        codec = _codec(checkpoint, spec.languages)
        held_out, *taught = _batches(asked.situation.new, codec, 1 + _STEPS)
        if not all(taught):
            return {domain: {} for domain in asked.tests}
        torch.set_num_threads(asked.threads)
        torch.manual_seed(0)
        try:
            model = trainable(_network(checkpoint), parent.adapter, options)
            learner = Learner(model, asked.threads)
            tested = {domain: _on_test(learner, codec, version, found) for domain, found in asked.tests.items()}
            curve, gradients = [learner.loss(held_out)], []
            for batch in taught:
                learner.backward(batch)
                gradients.append(_sketch(learner.gradient()))
                learner.update(options.learning_rate)
                curve.append(learner.loss(held_out))
            model.unload()
        except Exception as error:  # divergence, or a full GPU: the other features still allow a decision
            _network.cache_clear()
            logger.warning("%s goes without probes: %s", spec.name, describe(error))
            return {domain: {} for domain in asked.tests}
    mean = torch.stack(gradients).mean(0)
    shared = {
        "probe.loss.new": curve[0],
        "probe.loss.over_own_test": curve[0] - tested[asked.situation.domain][0],
        "probe.gradient.size": float(mean.norm()),
        "probe.gradient.agreement": _cosine(*gradients),
        **{f"probe.curve.{step}": curve[0] - loss for step, loss in enumerate(curve[1:], 1)},
    }
    return {
        domain: {
            **shared,
            "probe.loss.test": loss,
            "probe.gradient.alignment": _cosine(mean, gradient),
            "probe.gradient.descent": _cosine(mean, gradient) * float(gradient.norm()),
        }
        for domain, (loss, gradient) in tested.items()
    }


def _on_test(
    learner: Learner, codec: Codec, version: Hashable, tests: Sequence[Example]
) -> tuple[float, torch.Tensor]:
    key = version, hash(tuple((each.input, each.label) for each in tests))
    if key not in _on_tests:
        [batch] = _batches(tests, codec, 1)
        loss = float(learner.backward(batch)) if batch else math.nan
        _on_tests[key] = loss, _sketch(learner.gradient()) if batch else torch.full([_SKETCH_SIZE], math.nan)
        if len(_on_tests) > _MOST_SKETCHES:
            _on_tests.popitem(last=False)
    return _on_tests[key]


def _batches(pairs: Sequence[Example], codec: Codec, count: int) -> list[list[Lesson]]:
    """Of a stable sample. They are filled in turn, each with whole pairs."""
    sample = heapq.nsmallest(2 * count * _MOST_LESSONS, pairs, key=lambda it: zlib.crc32(it.input.encode()))
    batches: list[list[Lesson]] = [[] for _ in range(count)]
    for pair in sample:
        batch = min(batches, key=lambda lessons: sum(len(target) for _, target in lessons))
        if len(batch) >= _MOST_LESSONS or sum(len(target) for _, target in batch) >= _MOST_TOKENS:
            break
        batch += codec.lessons(pair.input, pair.label)[: _MOST_LESSONS - len(batch)]
    return batches


def _sketch(gradient: torch.Tensor) -> torch.Tensor:
    """Folded with random signs, which keeps lengths and angles to about 1%."""
    signed = gradient.cpu() * _signs(len(gradient))
    return functional.pad(signed, (0, -len(signed) % _SKETCH_SIZE)).view(-1, _SKETCH_SIZE).sum(0)


@lru_cache(maxsize=1)
def _signs(count: int) -> torch.Tensor:
    return 2 * torch.randint(2, [count], generator=torch.Generator().manual_seed(0), dtype=torch.int8) - 1


def _cosine(first: torch.Tensor, second: torch.Tensor) -> float:
    return float(functional.cosine_similarity(first, second, dim=0))
