"""The FID: what past adaptations did."""

from typing import Any

from pydantic import BaseModel

from tunegate.core.systems import Features

_GROWS_WITH_NEW_DATA = "count.new"


class Impact(BaseModel):
    """What one adaptation did on one domain's test set."""

    decision: int
    tactic: str
    parent: str
    recipe: dict[str, Any]
    trained_domain: str
    domain: str
    features: Features
    gains: dict[str, float]
    """By metric, against the version that served `domain`."""
    margin: float
    """The gain that the gate needed there, in its own metric."""
    promoted: bool
    seconds: float | None = None


def with_more_data(features: Features, factor: float) -> Features:
    """The features of new data that is `factor` times as large and otherwise alike."""
    return {
        name: value * factor if name.startswith(_GROWS_WITH_NEW_DATA) else value for name, value in features.items()
    }
