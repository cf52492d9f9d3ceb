"""The thesis's predictors for streams, for a system whose AID was seeded from a study."""

from dataclasses import dataclass
from typing import Any

from tunegate.core import Forecasts, Predictor, Question, hookimpl


@dataclass(frozen=True)
class ThesisPredictor:
    name: Any

    def course(self, question: Question) -> Forecasts:
        return self._fitted(question).course(question)  # type: ignore[no-any-return]

    def gains(self, question: Question) -> Forecasts:
        return self._fitted(question).gains(question)  # type: ignore[no-any-return]

    def _fitted(self, question: Question) -> Any:
        from tunegate.fip.streams.published import Aip, LookAhead

        metrics = [*question.prior]
        rows = [row for row in question.impacts if row.waiting and row.waiting[0].keys() >= {*metrics}]
        return Aip(rows, metrics) if self.name == "aip" else LookAhead(rows, metrics, self.name)


@hookimpl
def predictors() -> list[Predictor]:
    return [ThesisPredictor(name) for name in ("aip", "root", "chained", "prediction-based")]
