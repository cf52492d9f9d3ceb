"""What the controller keeps of each pass of the loop."""

import time
from typing import Any, Literal

from pydantic import BaseModel, Field

from tunegate.core import NOP, Features, Forecast

State = Literal[
    "planned",
    "queued",
    "declined",
    "advised",
    "awaiting",
    "superseded",
    "interrupted",
    "running",
    "promoted",
    "rejected",
    "reported",
    "pending",
    "fulfilled",
    "lapsed",
    "failed",
]
Trigger = Literal["request", "feedback", "schedule", "forgetting"]
Matrix = dict[str, dict[str, float]]
"""Metric, then domain."""


class Prospect(BaseModel):
    """One tactic on one domain's new data, and what it is expected to bring."""

    tactic: str
    domain: str
    parent: str
    new: int
    old: int
    price: float
    seconds: float
    latency_steps: int
    exploring: str | None
    """Why the tactic's prior stands in for a prediction, if it does."""
    promotion: float | None = None
    """On a stream: the chance that the gate lets it through. The gains are those if it does."""
    features: dict[str, Features]
    basis: dict[str, str]
    """For each tested domain, which FIP answered."""
    forecasts: dict[str, dict[str, Forecast]]
    """Metric, then tested domain."""
    gain: dict[str, Forecast]
    """By metric, the aggregate on which the planner branches."""


class Verdict(BaseModel):
    """The gate's finding on one domain."""

    against: str
    examples: int
    before: dict[str, float]
    after: dict[str, float]
    low: float
    high: float
    """One-sided bounds on the gain in the gate's metric."""
    objection: str | None

    @property
    def better(self) -> bool:
        return self.low > 0 and not self.objection

    @property
    def worse(self) -> bool:
        return self.high < 0

    @property
    def margin(self) -> float:
        """The gain that would have been just enough."""
        return max(0.0, next(iter(self.gains().values())) - self.low)

    def gains(self) -> dict[str, float]:
        return {metric: self.after[metric] - self.before[metric] for metric in self.after}


class Outcome(BaseModel):
    version: str
    seconds: float
    recipe: dict[str, Any]
    verdicts: dict[str, Verdict]
    became_default: bool
    release: int


class Decision(BaseModel):
    id: int | None = None
    system: str
    time: float = Field(default_factory=time.time)
    trigger: Trigger
    state: State = "planned"
    tactic: str = NOP
    domain: str | None = None
    why: str = ""
    served_elsewhere: bool = False
    generation: int = 0
    weights: dict[str, float] = {}
    prices: dict[str, float] = {}
    horizon: int = 0
    step_seconds: float = 0
    budget: int = 0
    course: list[dict[str, Forecast]] = []
    """For each step, by metric: a stream's quality if nothing is done."""
    prospects: list[Prospect] = []
    weighed: dict[str, int] = {}
    """The new examples of each domain that the planner considered."""
    costs: dict[str, float] = {}
    """Each first move's expected cost over the horizon, from Storm."""
    chances: dict[str, float] = {}
    """For each tactic, the probability that it pays within the horizon if started now, from Storm."""
    model: str = ""
    started: float | None = None
    light: bool = False
    """It trains no model, so it takes nothing of the budget."""
    outcome: Outcome | None = None
    promoted: list[str] = []
    awaited: list[str] = []
    """Of a job that is done outside: the hashes of the inputs that are to be labelled."""
    error: str | None = None
