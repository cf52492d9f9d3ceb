"""What the controller's parts share: the stores, the plugins and the managed systems."""

import threading
import time
from dataclasses import dataclass, field

from pydantic import BaseModel

from tunegate.controller.experience import Experience
from tunegate.controller.knowledge import Knowledge
from tunegate.controller.registration import tenant_specs
from tunegate.core import Features, Metric, Monitor, Settings, Spec, SystemKind, Tactic, TunegateError
from tunegate.core.access import system_name, tenant_of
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
    experience: dict[str, tuple[object, Experience]] = field(default_factory=dict)
    """By tactic, with the state of the knowledge that it was drawn from."""
    features: dict[tuple[str, str], tuple[object, dict[str, Features]]] = field(default_factory=dict)
    """By tactic and domain, likewise."""
    never_tests: set[int] = field(default_factory=set)
    """Examples that the monitor refuses as tests only when it sees all that was tried."""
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
        self.glossaries = {each.id: each for each in self.knowledge.glossaries.all()}
        self.systems = {name: self._system(each.spec) for name, each in self.snapshot.systems.items()}

    def adopt_tenants(self) -> None:
        specs = [each.spec for each in self.systems.values()]
        for spec in tenant_specs(specs, self.knowledge.keys.tenants()):
            self.knowledge.inventory.register(spec)
            self.systems = {**self.systems, spec.name: self._system(spec)}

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
        kind = self.registry.kinds[spec.kind]
        table = self.settings.systems.get(spec.name) or self.settings.systems.get(spec.name.rpartition("/")[2])
        tactics: Catalog[Tactic] = Catalog(f"{spec.kind} tactic")
        tactics.update({name: each for name, each in self.registry.tactics.items() if spec.kind in each.kinds})
        return System(
            spec=spec,
            mode=(table and table.mode) or self.settings.mode,
            kind=kind,
            monitor=kind.monitor(spec, Home(self.settings).cache / spec.name),
            metrics=[self.registry.metrics[name] for name in kind.metrics(spec)],
            tactics=tactics,
        )
