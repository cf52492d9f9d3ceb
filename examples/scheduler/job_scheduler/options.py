"""The settings of one scheduler."""

from pydantic import Field, NonNegativeFloat

from tunegate.core import Section


class Options(Section):
    step: int = Field(200, ge=100, le=10_000)
    """The jobs that a perfect scheduler completes in a step."""
    reward: NonNegativeFloat = 1
    """For each completed job."""
    cost: NonNegativeFloat = 20
    latency: float = Field(0, ge=0, le=24)
    """Of retraining, in steps."""
