"""What the controller's parts share: the stores, the plugins and the managed systems."""

import threading
import time
from dataclasses import dataclass, field

from pydantic import BaseModel

from tunegate.controller.knowledge import Knowledge
from tunegate.core import Features, Metric, Monitor, Settings, Spec, SystemKind, Tactic, TunegateError
from tunegate.core.home import Home
from tunegate.core.registry import Catalog, Registry
from tunegate.core.settings import Mode, usable_cores
from tunegate.core.snapshot import read_snapshot


class Activity(BaseModel):
    doing: str
    done: float | None = None


@dataclass
class Arrivals:
    """Data that the loop has not looked at yet."""

    count: int
    urgent: bool
    last: float


@dataclass
class System:
    spec: Spec
    mode: Mode
    kind: SystemKind
    monitor: Monitor
    metrics: list[Metric]
    tactics: Catalog[Tactic]
    passing: threading.Lock = field(default_factory=threading.Lock)
    """Held through a pass of the loop, so that the test sets stay as they are until the gate has spoken."""
    releasing: threading.RLock = field(default_factory=threading.RLock)
    activity: Activity | None = None
    arrivals: Arrivals | None = None
    drift: dict[str, Features] = field(default_factory=dict)
    error: str | None = None

    def note_arrival(self, count: int, *, urgent: bool = False) -> None:
        now = time.monotonic()
        before = self.arrivals or Arrivals(0, False, now)
        self.arrivals = Arrivals(before.count + count, before.urgent or urgent, now)


class Workspace:
    def __init__(self, settings: Settings) -> None:
        home = Home(settings)
        self.settings = settings
        self.threads = settings.loop.threads or usable_cores()
        self.registry = Registry(settings)
        self.knowledge = Knowledge(home.knowledge)
        self.store = home.artifacts()
        self.snapshot = read_snapshot(self.store)
        self.log = home.event_log(self.snapshot.installation)
        self.systems = {name: self._system(each.spec, home) for name, each in self.snapshot.systems.items()}

    def system(self, name: str | None) -> System:
        """With one system, its name may be left out."""
        served = ", ".join(self.systems)
        if name is None:
            if len(self.systems) > 1:
                raise TunegateError(f"Name a system with --system: {served}.")
            return next(iter(self.systems.values()))
        if name in self.snapshot.unavailable:
            raise TunegateError(f"{name} is not available. {self.snapshot.unavailable[name]}", 503)
        for known, system in self.systems.items():
            if known.lower() == name.lower():
                return system
        raise TunegateError(f"There is no system {name!r}. Served: {served}.", 404)

    def _system(self, spec: Spec, home: Home) -> System:
        kind = self.registry.kinds[spec.kind]
        table = self.settings.systems.get(spec.name)
        tactics: Catalog[Tactic] = Catalog(f"{spec.kind} tactic")
        tactics.update({name: each for name, each in self.registry.tactics.items() if spec.kind in each.kinds})
        return System(
            spec=spec,
            mode=(table and table.mode) or self.settings.mode,
            kind=kind,
            monitor=kind.monitor(spec, home.cache / spec.name),
            metrics=[self.registry.metrics[name] for name in kind.metrics(spec)],
            tactics=tactics,
        )
