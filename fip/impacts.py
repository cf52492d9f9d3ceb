"""Helpers for the rows of the FID."""

from collections.abc import Iterable

from tunegate.core import Features, Impact

_GROWS_WITH_NEW_DATA = "count.new"


def with_more_data(features: Features, factor: float) -> Features:
    """The features of new data that is `factor` times as large and otherwise alike."""
    return {
        name: value * factor if name.startswith(_GROWS_WITH_NEW_DATA) else value for name, value in features.items()
    }


def count_runs(impacts: Iterable[Impact]) -> int:
    return len({impact.decision for impact in impacts})
