"""COMET, with and without a reference, from unbabel-comet."""

from tunegate.core import Metric, hookimpl


@hookimpl
def metrics() -> list[Metric]:
    return []
