"""Replays a table in blocks under the threshold policy. Every model is trained, to know what was right."""

import time
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple, Protocol

from tunegate.core import Features
from tunegate.fip.meta.features import describe
from tunegate.fip.meta.forest import train
from tunegate.fip.meta.generic import Generic
from tunegate.fip.meta.history import Trained
from tunegate.fip.meta.specific import WARM_UP, Specific
from tunegate.fip.meta.tables import Column, encode

SHARES = (0.05, 0.1)


class Block(NamedTuple):
    """All the rows up to the end of one block."""

    features: Features
    error: float
    seconds: float
    feature_seconds: float


class MetaModel(Protocol):
    def error(self, features: Features, history: Sequence[Trained]) -> float: ...

    def seconds(self, features: Features, history: Sequence[Trained]) -> float: ...


class SameAsLast:
    def error(self, features: Features, history: Sequence[Trained]) -> float:
        return history[-1].error

    def seconds(self, features: Features, history: Sequence[Trained]) -> float:
        return history[-1].seconds or 0.0


Case = tuple[Block, Sequence[Trained]]
"""A block to decide on, and the models that a policy had trained by then."""


def measure(numbers: Sequence[Column], texts: Sequence[Column], labels: Column, block: int) -> Iterator[Block]:
    for end in [*range(block, len(labels), block), len(labels)]:
        table = encode([each[:end] for each in numbers], [each[:end] for each in texts], labels[:end])
        started = time.thread_time()
        features = describe(table)
        spent = time.thread_time() - started
        yield Block(features, *train(table), spent)


class Rule(NamedTuple):
    share: float
    either_way: bool = False
    """Whether a rise counts too. The paper speaks of a change in some places, and of a fall in others."""

    def due(self, last: float, error: float) -> bool:
        fall = abs(last - error) if self.either_way else last - error
        return fall > 0 and fall >= self.share * last


def follow(blocks: Sequence[Block], model: MetaModel, rule: Rule | None, warm_up: int = 1) -> list[Case]:
    """A policy learns only from the models that it pays for. With no rule it pays for all."""
    history = [Trained(*block[:3]) for block in blocks[:warm_up]]
    cases: list[Case] = []
    for block in blocks[warm_up:]:
        cases.append((block, history))
        if rule is None or rule.due(history[-1].error, model.error(block.features, history)):
            history = [*history, Trained(*block[:3])]
    return cases


def judge(cases: Sequence[Case], model: MetaModel, rule: Rule | None) -> dict[str, Any]:
    errors = [model.error(block.features, known) for block, known in cases]
    result = {
        "share": rule.share if rule else None,
        "blocks": len(cases),
        "error": fmean((error - block.error) ** 2 for error, (block, _) in zip(errors, cases, strict=True)) ** 0.5,
        # A coarse clock can give a small table no time at all.
        "time_error": fmean(
            abs(model.seconds(block.features, known) - block.seconds) / max(block.seconds, 1e-3)
            for block, known in cases
        ),
    }
    if rule is None:
        return result
    choices = [
        (rule.due(known[-1].error, error), rule.due(known[-1].error, block.error))
        for error, (block, known) in zip(errors, cases, strict=True)
    ]
    return result | {
        "accuracy": fmean(chosen == due for chosen, due in choices),
        "avoided": fmean(not chosen for chosen, _ in choices),
        "needless": sum(chosen and not due for chosen, due in choices),
        "missed": sum(due and not chosen for chosen, due in choices),
    }


def compare(blocks: Sequence[Block], generic: Generic, either_way: bool = False) -> list[dict[str, Any]]:
    """`same_as_last` gets the same blocks and earlier models as its row. Left to itself it is `never`."""
    rows, baseline = [], SameAsLast()
    models: list[tuple[str, MetaModel, int]] = [("M1", Specific(), WARM_UP), ("M2", generic, 1)]
    for rule in (*(Rule(share, either_way) for share in SHARES), None):
        for name, model, warm_up in models:
            if cases := follow(blocks, model, rule, warm_up):
                beside = {"same_as_last": judge(cases, baseline, rule)}
                rows.append({"predictor": name} | judge(cases, model, rule) | beside)
        if rule:
            rows.append({"predictor": "never"} | judge(follow(blocks, baseline, rule), baseline, rule))
    return [*rows, {"predictor": "M2 cold"} | judge([(block, []) for block in blocks[1:]], generic, None)]
