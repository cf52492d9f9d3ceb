"""Predicts a system's next error and training time from the meta-features of its data."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tunegate.core import Features, Forecast, Forecasts, Question, Situation
from tunegate.plugins.meta.fit import FIT, error_of, fit_of

if TYPE_CHECKING:
    from tunegate.fip.meta.history import Trained

_SERVED = f"quality.{FIT}.test"


class MetaPredictor:
    name = "meta"

    def measure(self, situation: Situation) -> Features:
        from tunegate.fip.meta.features import describe
        from tunegate.fip.meta.tables import FEWEST_ROWS, encode

        schema, examples = situation.spec.options.get("schema"), [*situation.old, *situation.new]
        if not schema or len(examples) < FEWEST_ROWS:
            return {}
        numbers, texts = (
            [[example.input.get(name) for example in examples] for name in schema.get(sort, ())]
            for sort in ("numbers", "texts")
        )
        return describe(encode(numbers, texts, [example.label for example in examples]))

    def gains(self, question: Question) -> Forecasts:
        features = _described(question.features)
        if not features or FIT not in question.prior or _SERVED not in question.features:
            return [{}]
        from tunegate.fip.meta.live import error_ahead

        errors = error_ahead(features, _history(question))
        return [{FIT: Forecast(*(fit_of(error) - question.features[_SERVED] for error in reversed(errors)))}]

    def seconds(self, question: Question) -> float | None:
        if not (features := _described(question.features)):
            return None
        from tunegate.fip.meta.live import seconds_ahead

        return seconds_ahead(features, _history(question))


def _described(features: Features) -> Features:
    prefix = f"{MetaPredictor.name}."
    return {name.removeprefix(prefix): value for name, value in features.items() if name.startswith(prefix)}


def _history(question: Question) -> list[Trained]:
    """One for each run, leaving out those from before the system had this predictor and its metric."""
    from tunegate.fip.meta.history import Trained

    runs = {
        row.decision: Trained(features, error_of(row.features[_SERVED] + row.gains[FIT]), row.seconds)
        for row in question.impacts
        if (features := _described(row.features)) and _SERVED in row.features and FIT in row.gains
    }
    return list(runs.values())
