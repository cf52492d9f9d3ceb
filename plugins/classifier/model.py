"""A classifier: something that scores rows, and the score above which it flags them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from tunegate.core import Example
from tunegate.plugins.classifier.confusion import confusion, rates
from tunegate.plugins.classifier.encoding import numbers_of
from tunegate.plugins.classifier.scorers import Logistic, Rules, Trees

_FILE = "classifier.json"


class _Stored(BaseModel, allow_inf_nan=False):
    format: Literal[1] = 1
    threshold: float
    scorer: Trees | Logistic | Rules = Field(discriminator="type")


@dataclass(frozen=True)
class Classifier:
    scorer: Callable[[Sequence[Any], int], NDArray[np.float64]]
    threshold: float
    threads: int = 1
    quick = True

    def scores(self, rows: Sequence[Any]) -> NDArray[np.float64]:
        return self.scorer(rows, self.threads) if rows else np.zeros(0)

    def predict(self, inputs: Sequence[Any]) -> list[Any]:
        """For each row, whether it is flagged, and its score."""
        scores = self.scores(inputs)
        return list(zip((scores > self.threshold).tolist(), scores.tolist(), strict=True))

    def at(self, threshold: float) -> "Classifier":
        return replace(self, threshold=float(threshold))

    def save(self, folder: Path) -> None:
        stored = _Stored.model_validate({"threshold": self.threshold, "scorer": self.scorer})
        (folder / _FILE).write_text(stored.model_dump_json(), encoding="utf-8")

    def with_version(self, folder: Path) -> "Classifier":
        stored = _Stored.model_validate_json((folder / _FILE).read_bytes())
        loaded = Classifier(stored.scorer, stored.threshold, self.threads)
        loaded.scores([{}])  # so that no request waits for a library to load
        return loaded


@dataclass(frozen=True)
class Logged:
    """A model that is served elsewhere: each row holds the score that it got."""

    column: str
    threshold: float

    def predict(self, inputs: Sequence[Any]) -> list[Any]:
        scores = np.nan_to_num(numbers_of(inputs, self.column))
        return list(zip((scores >= self.threshold).tolist(), scores.tolist(), strict=True))

    def rates_on(self, examples: Sequence[Example]) -> dict[str, float]:
        outputs = self.predict([each.input for each in examples])
        return {name: float(it) for name, it in rates(confusion(outputs, examples).sum(0)).items()}

    def with_version(self, folder: Path) -> "Logged":
        return self
