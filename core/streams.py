"""What a plugin implements for a system whose data comes in time order, and changes as it goes."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

from tunegate.core.records import Example
from tunegate.core.systems import Answers, Features, Monitor


class Timeline(NamedTuple):
    steps: Mapping[int, Sequence[Example]]
    """The steps whose labels have come, by number, oldest first."""
    now: int
    """The step in progress."""
    unlabelled: Sequence[Any]
    """About a step's worth of the latest inputs that are newer than every label."""


@runtime_checkable
class StreamMonitor(Monitor, Protocol):
    """A system with such a monitor has one domain, and its test set is its newest labelled examples.

    Its steps are its own, not the loop's interval, and the planner forecasts its quality in each of them.
    """

    @property
    def window(self) -> int:
        """How many of the newest examples it and the tactics get."""

    def timeline(self, examples: Sequence[Example], earlier: int, traffic: Sequence[Any]) -> Timeline:
        """`earlier` examples came before these, which are oldest first."""

    def climate(self, step: Sequence[Example]) -> Features:
        """What a step is like whichever model serves, such as its volume. The controller forecasts each."""

    def present(self, unseen: Answers, seen: Sequence[Any], unlabelled: Sequence[Any]) -> Features:
        """From the served version's outputs: on its newest labelled step, on its own data, and on traffic.

        `now.METRIC` is its quality in the latest traffic. If that is left out, the labelled step's stands.
        """
