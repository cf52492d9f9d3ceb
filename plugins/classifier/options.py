"""A classifier system's settings, and what is fixed from its first table."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeFloat, StringConstraints

from tunegate.core import Section, Spec
from tunegate.plugins.tabular.schema import Roles, Schema

Duration = Annotated[str, StringConstraints(pattern=r"^[1-9]\d{0,5}[mhdw]$")]
Estimate = Literal["delayed", "atc", "cb-atc"]
FRESH_STEPS = 3


class Sla(Section):
    tpr: float = Field(70, gt=0, lt=100)
    fpr: float = Field(1, gt=0, lt=100)
    tpr_penalty: NonNegativeFloat = 10
    fpr_penalty: NonNegativeFloat = 10
    cost: NonNegativeFloat = 8
    latency: float = Field(0, ge=0, le=24)

    @classmethod
    def of(cls, spec: Spec) -> "Sla":
        given = {name: spec.options[name] for name in cls.model_fields if name in spec.options}
        return cls.read(given, f"systems.{spec.name}")

    def terms(self) -> dict[str, tuple[float, float]]:
        """By metric, the least that it may be and the penalty."""
        return {"tpr": (self.tpr, self.tpr_penalty), "tnr": (100 - self.fpr, self.fpr_penalty)}


class Bounds(Section):
    min: float | None = None
    max: float | None = None


Rule = Annotated[dict[str, Bounds | list[str]], Field(min_length=1)]
"""By column, a range of numbers or a list of texts. A row that meets them all is flagged."""


class Options(Roles, Sla):
    table: Path | None = Field(None, exclude=True)
    step: Annotated[int, Field(ge=100)] | Duration | None = None
    window: int = Field(60_000, ge=1000, le=2_000_000)
    delay: int = Field(0, ge=0, le=24)
    estimate: Estimate = "cb-atc"
    model: Literal["lightgbm", "logistic"] = "lightgbm"
    parameters: dict[str, bool | int | float | str] = Field(default_factory=dict)
    rules: list[Rule] = Field(default_factory=list, max_length=1000)
    metrics: list[str] = Field(default_factory=list)
    threshold: float = 0.5
    train: str | None = None


class Setup(Options):
    """What a spec holds."""

    columns: Schema = Field(alias="schema")
    rows_a_step: int
    origin: float
    """The time at which step 0 begins."""
    fresh: dict[str, float] = Field(default_factory=dict)
    """Of a model that is served elsewhere: its quality in the first steps of its log, until `threshold` changes."""

    @classmethod
    def of(cls, spec: Spec) -> "Setup":
        return cls.model_validate(spec.options)

    def stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True)
