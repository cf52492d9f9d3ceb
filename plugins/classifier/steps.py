"""Cuts a stream of rows into steps: spans of its time column, or so many rows."""

import itertools
import statistics
from collections.abc import Sequence
from typing import Any

from tunegate.core import Example, Timeline
from tunegate.plugins.classifier.options import Setup

_UNITS = {"m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_NEARLY_ALL = 0.95
_LONGEST_DELAY = 24
_LATEST_INPUTS = 9  # their median, so that one wrong clock does not move the present


def seconds_of(duration: str) -> int:
    return int(duration[:-1]) * _UNITS[duration[-1]]


def _time(setup: Setup, row: Any) -> float:
    time = row.get(setup.columns.time)
    return time if isinstance(time, float) else setup.origin - 1


def in_order(setup: Setup, examples: Sequence[Example]) -> Sequence[Example]:
    """Old history may have come after newer rows were tried."""
    return sorted(examples, key=lambda each: _time(setup, each.input)) if setup.columns.time else examples


def without_strays(setup: Setup, examples: Sequence[Example]) -> Sequence[Example]:
    """Leaves out a few rows whose times lie far beyond all others, which would stay the newest for good."""
    if isinstance(setup.step, str):
        for place in range(max(1, len(examples) - setup.rows_a_step // 10), len(examples)):
            gap = _time(setup, examples[place].input) - _time(setup, examples[place - 1].input)
            if gap > _LONGEST_DELAY * seconds_of(setup.step):
                return examples[:place]
    return examples


def timeline(setup: Setup, examples: Sequence[Example], earlier: int, traffic: Sequence[Any]) -> Timeline:
    if not isinstance(setup.step, str):
        size = setup.rows_a_step
        numbers = range(-(-earlier // size), (earlier + len(examples)) // size)
        steps = {number: examples[number * size - earlier :][:size] for number in numbers}
        return Timeline(steps, numbers.stop + setup.delay, traffic[-size:] if setup.delay else [])

    examples, length = without_strays(setup, examples), seconds_of(setup.step)

    def place(row: Any) -> float:
        return (_time(setup, row) - setup.origin) / length

    found = [(number, [*rows]) for number, rows in itertools.groupby(examples, lambda it: place(it.input) // 1)]
    reached = (
        statistics.median_low(place(each.input) for each in examples[-_LATEST_INPUTS:] or ()) if examples else 0
    )
    next_step = int(reached + 1 - _NEARLY_ALL)
    # The oldest step in view may have been cut, and a thin one says little.
    steps = {
        int(number): rows
        for number, rows in found[bool(earlier) :]
        if number < next_step and len(rows) >= setup.rows_a_step / 10
    }
    unlabelled = [row for row in traffic if place(row) >= max(reached, next_step)][-setup.rows_a_step :]
    latest = statistics.median_low(map(place, unlabelled[-_LATEST_INPUTS:])) if unlabelled else 0
    now = max(next_step + setup.delay, int(latest + 1 - _NEARLY_ALL))
    return Timeline(steps, min(now, next_step + _LONGEST_DELAY), unlabelled)
