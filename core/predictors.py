"""What a plugin implements to add a feature or a predictor, and the rows that predictors learn from."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Protocol

from pydantic import BaseModel, Field, PositiveInt

from tunegate.core.records import Forecast, Spec
from tunegate.core.systems import Features
from tunegate.core.tactics import Situation

NOP = "nop"

Forecasts = Sequence[Mapping[str, Forecast]]
"""For each step from this one on, by metric. The last stands for all later steps."""

_Track = Annotated[list[dict[str, float]], Field(max_length=24, exclude_if=lambda steps: not steps)]


class Impact(BaseModel, allow_inf_nan=False):
    """What one adaptation did on one domain's test set. A stream also has one for each step that it waited."""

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
    waiting: _Track = []
    adapted: _Track = []
    """On a stream: the quality of the parent and of the new version in each step since, as far as labels go."""

    @property
    def began(self) -> int:
        return self.decision if self.first is None else self.first


@dataclass(frozen=True)
class Question:
    """One tactic on one tested domain."""

    spec: Spec
    tactic: str
    prior: Mapping[str, Forecast]
    """For each of the system's metrics, the gain that the tactic says it brings."""
    impacts: Sequence[Impact]
    """The system's rows of that tactic, oldest first. About `nop`, those of every tactic."""
    features: Features
    """`quality.METRIC.test` is the served version's score on the test set."""
    horizon: int
    waiting: Forecasts = ()
    """On a stream, its quality if nothing is done."""


class FeatureSource(Protocol):
    """Its features are stored with each decision, under `NAME.`, and offered to the predictors."""

    @property
    def name(self) -> str: ...

    @property
    def kinds(self) -> Collection[str]: ...

    def measure(self, situation: Situation) -> Features: ...


class Predictor(Protocol):
    """A system uses it if its settings name it. The built-in predictor answers for metrics that it leaves out.

    The controller also uses any of these that it has:

    - `measure(situation)`: as a `FeatureSource` does, but only for the systems that use it.
    - `course(question)`: `Forecasts` of a stream's quality if nothing is done.
    - `seconds(question)`: how long the tactic will take, or None.
    """

    @property
    def name(self) -> str: ...

    def gains(self, question: Question) -> Forecasts:
        """What the tactic's version gains over the served one, if the gate promotes it."""
