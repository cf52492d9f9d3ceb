"""The systems that a replica holds in memory."""

import itertools
from collections import ChainMap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import psutil

from tunegate.core import Model, Settings, Spec
from tunegate.core.records import Release

_LARGEST_DEFAULT_BUDGET = 4 * 2**30


def memory_budget(settings: Settings) -> int:
    if settings.memory_budget_mb:
        return settings.memory_budget_mb * 2**20
    return min(_LARGEST_DEFAULT_BUDGET, psutil.virtual_memory().total // (4 * settings.replicas))


@dataclass(frozen=True)
class Served:
    """A release with all its versions loaded. A request holds one of these from start to end."""

    spec: Spec
    release: Release
    models: Mapping[str, Model]


def _bytes(systems: Iterable[Served]) -> int:
    parts = (getattr(model, "memory", {}) for system in systems for model in system.models.values())
    return sum(ChainMap(*parts).values())


class Residents:
    """One thread at a time may put. Any may read."""

    def __init__(self, budget_bytes: int) -> None:
        self._budget_bytes = budget_bytes
        self._clock = itertools.count()
        self._last_used: dict[str, int] = {}
        self.served: Mapping[str, Served] = {}

    def use(self, name: str) -> Served | None:
        self._last_used[name] = next(self._clock)
        return self.served.get(name)

    def drop(self, name: str) -> None:
        self.served = {other: served for other, served in self.served.items() if other != name}

    def put(self, served: Served) -> None:
        """Evicts the others, the least recently used first, until all fit the budget or this one is alone."""
        name = served.spec.name
        kept = {**self.served, name: served}
        for other in sorted(set(kept) - {name}, key=lambda other: self._last_used.get(other, -1)):
            if _bytes([kept[other]]) and _bytes(kept.values()) > self._budget_bytes:
                del kept[other]
        self.served = kept
