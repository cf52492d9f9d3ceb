"""The FID: what past adaptations did."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, PositiveInt

from tunegate.core.systems import Features

_GROWS_WITH_NEW_DATA = "count.new"


class Impact(BaseModel, allow_inf_nan=False):
    """What one adaptation did on one domain's test set."""

    decision: int
    """Later runs have higher numbers."""
    first: int | None = None
    runs: PositiveInt = 1
    """A span of a study is so many runs, from number `first` on, and stands for one on all their data."""
    tactic: str
    parent: str
    recipe: dict[str, Any]
    trained_domain: str
    domain: str
    features: Features
    gains: dict[str, float]
    """By metric, against the parent."""
    margin: float
    """The gain that the gate needed there, in its own metric."""
    promoted: bool
    seconds: float | None = None

    @property
    def began(self) -> int:
        return self.decision if self.first is None else self.first


def with_more_data(features: Features, factor: float) -> Features:
    """The features of new data that is `factor` times as large and otherwise alike."""
    return {
        name: value * factor if name.startswith(_GROWS_WITH_NEW_DATA) else value for name, value in features.items()
    }


def count_runs(impacts: Iterable[Impact]) -> int:
    return len({impact.decision for impact in impacts})
