"""What the controller's parts share: the stores, the plugins and the managed systems."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, cast

from pydantic import BaseModel

from tunegate.controller.experience import Experience
from tunegate.controller.guard import Broken, Guarded, Interrupted
from tunegate.controller.knowledge import Knowledge
from tunegate.controller.offerings import store_ready_made
from tunegate.controller.records import Verdict
from tunegate.controller.registration import metrics_of, tenant_specs, utility_of
from tunegate.core import (
    Features,
    Metric,
    Monitor,
    Settings,
    Spec,
    StreamMonitor,
    SystemKind,
    TunegateError,
    Utility,
)
from tunegate.core.access import system_name, tenant_of
from tunegate.core.errors import describe
from tunegate.core.home import Home
from tunegate.core.patience import within
from tunegate.core.registry import Catalog, Registry
from tunegate.core.settings import Mode, SystemSettings, usable_cores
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
    tactics: Catalog[Guarded]
    utility: Utility
    stream: StreamMonitor | None
    """The monitor, if it is one of a stream."""
    predictor: Guarded | None
    sources: list[Guarded]
    """Of features."""
    passing: threading.Lock = field(default_factory=threading.Lock)
    """Held through a pass of the loop, so that the test sets stay as they are until the gate has spoken."""
    releasing: threading.RLock = field(default_factory=threading.RLock)
    activity: Activity | None = None
    arrivals: Arrivals | None = None
    drift: dict[str, Features] = field(default_factory=dict)
    experience: dict[str, tuple[object, Experience]] = field(default_factory=dict)
    """By tactic, with the state of the knowledge that it was drawn from."""
    features: dict[tuple[str, str], tuple[object, dict[str, Features]]] = field(default_factory=dict)
    """By tactic and domain, likewise."""
    rehearsals: dict[tuple[str, str], tuple[object, dict[str, Verdict]]] = field(default_factory=dict)
    never_tests: set[int] = field(default_factory=set)
    """Examples that the monitor refuses as tests only when it sees all that was tried."""
    error: str | None = None
    stuck: Future[None] | None = None
    """A pass that the loop has stopped waiting for."""

    _interruptions: list[None] = field(default_factory=list)

    @contextmanager
    def interrupted(self) -> Iterator[None]:
        """Stops the pass that is running, and holds off the next."""
        self._interruptions.append(None)
        while not self.passing.acquire(timeout=0.2):
            if self.hangs:
                self._interruptions.pop()
                raise TunegateError(f"{self.spec.name} is set aside: {self.error}. Restart the server.", 503)
        self._interruptions.pop()
        try:
            yield
        finally:
            self.activity = None
            self.passing.release()

    def await_turn(self) -> None:
        while self._interruptions:
            time.sleep(0.05)

    def go_on(self) -> None:
        """Long work calls this between its pieces."""
        if self._interruptions:
            raise Interrupted("it was stopped so that data could be forgotten", 409)

    @property
    def hangs(self) -> bool:
        return bool(self.stuck and not self.stuck.done())

    def set_aside(self) -> dict[str, str]:
        parts = (*self.tactics.values(), *self.sources, self.predictor)
        return {part.title: part.fault for part in parts if part and part.fault}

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
        self.glossaries = {each.id: each for each in self.knowledge.glossaries.all()}
        self.systems = {name: self._system(each.spec) for name, each in self.snapshot.systems.items()}

    def adopt_tenants(self) -> None:
        specs = [each.spec for each in self.systems.values()]
        for spec in tenant_specs(specs, self.knowledge.keys.tenants()):
            self.knowledge.inventory.register(spec)
            self.adopt(spec)

    def adopt(self, spec: Spec) -> System:
        system = self._system(spec)
        store_ready_made(spec, system.kind, self.knowledge.inventory, self.store)
        if before := self.systems.get(spec.name):
            system.passing, system.releasing = before.passing, before.releasing
        self.systems = {**self.systems, spec.name: system}
        return system

    def visible(self, tenant: str | None) -> dict[str, System]:
        return {name: system for name, system in self.systems.items() if tenant in (None, tenant_of(name))}

    def system(self, name: str | None, tenant: str | None = None, *, others: bool = True) -> System:
        """A tenant's own name may be left out, and so may the system's if it has only one.

        With `others`, a caller of no tenant may name any tenant's.
        """
        own = {known: system for known, system in self.systems.items() if tenant_of(known) == tenant}
        allowed = self.visible(tenant) if others else own
        served = ", ".join(allowed)
        if name is None:
            if len(own) != 1:
                raise TunegateError(f"Name a system with --system: {served}.")
            return next(iter(own.values()))
        for known, system in allowed.items():
            if known.lower() in (name.lower(), system_name(tenant, name.lower())):
                return system
        if name in self.snapshot.unavailable and (tenant_of(name) in (None, tenant) or (others and not tenant)):
            raise TunegateError(f"{name} is not available. {self.snapshot.unavailable[name]}", 503)
        raise TunegateError(f"There is no system {name!r}. Served: {served}.", 404)

    def _system(self, spec: Spec) -> System:
        registry, settings, kind = self.registry, self.settings, self.registry.kinds[spec.kind]
        tables = self.knowledge.inventory.added() | settings.systems
        table = tables.get(spec.name) or tables.get(spec.name.rpartition("/")[2]) or SystemSettings()

        def guarded(part: Any, sort: str) -> Guarded:
            return Guarded(part, sort, settings.plugin_seconds, settings.loop.time_cap_seconds)

        tactics: Catalog[Guarded] = Catalog(f"{spec.kind} tactic", registry.set_aside)
        tactics.update({name: guarded(it, "tactic") for name, it in registry.tactics_for(spec.kind).items()})
        chosen = registry.predictors.get(table.predictor or "")
        predictor = guarded(chosen, "predictor") if chosen else None
        sources = [guarded(it, "feature") for it in registry.features_for(spec.kind)]
        try:
            patience = settings.loop.time_cap_seconds + settings.plugin_seconds
            monitor = within(patience, lambda: kind.monitor(spec, Home(settings).cache / spec.name))
        except Exception as error:  # it is still served, and the other systems still learn
            monitor = cast(Monitor, Broken(f"its monitor cannot be made: {describe(error)}"))
        return System(
            spec=spec,
            mode="advise" if spec.served_elsewhere else table.mode or settings.mode,
            kind=kind,
            monitor=monitor,
            metrics=metrics_of(spec, registry),
            tactics=tactics,
            utility=utility_of(spec, table, registry),
            stream=monitor if isinstance(monitor, StreamMonitor) else None,
            predictor=predictor,
            sources=[*sources, predictor] if predictor and hasattr(predictor, "measure") else sources,
        )
