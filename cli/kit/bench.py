"""Finds the sample systems that suit a part, and makes each of them once."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import ExitStack
from functools import partial
from typing import Any

from tunegate.cli.kit.findings import CannotRun, Checks
from tunegate.cli.kit.samples import Sample, found_sample
from tunegate.core import Settings, TunegateError
from tunegate.core.errors import describe
from tunegate.core.patience import Hung, started
from tunegate.core.registry import Registry

BUILT_IN = "tunegate"
_LEAST_SECONDS = 60  # for a built-in sample, whose libraries load slowly however low the plugins' limit is


class Bench:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.registry = settings, Registry(settings)
        self.closers = ExitStack()
        self._made: dict[str, Future[Sample]] = {}

    def package(self, sort: str, name: str) -> str | None:
        found = (it["package"] for it in self.registry.listing if (it["sort"], it["name"]) == (sort, name))
        return next(found, None)

    def sample(self, kind: str) -> Sample:
        seconds = self.settings.plugin_seconds
        if self.package("system kind", kind) == BUILT_IN:
            seconds = max(seconds, _LEAST_SECONDS)
        if kind not in self._made:
            self._made[kind] = started(partial(found_sample, kind, self.registry, self.settings, self.closers))
            wait([self._made[kind]], seconds)
        if not self._made[kind].done():
            raise Hung(seconds, self._made[kind].done)
        return self._made[kind].result()

    def kinds_for(self, sort: str, part: Any) -> list[str]:
        """Those that it names, or else those that come in its package. Empty if it may be for any."""
        if hasattr(part, "kinds"):
            return [kind for kind in part.kinds if kind in self.registry.kinds]
        package = self.package(sort, part.name)
        return [it for it in self.registry.kinds if BUILT_IN != package == self.package("system kind", it)]

    def on_samples(self, sort: str, part: Any, checks: Callable[[Any, Sample], Checks]) -> Checks:
        kinds = self.kinds_for(sort, part)
        for kind in kinds if kinds or hasattr(part, "kinds") else ["classifier"]:
            try:
                sample = self.sample(kind)
            except CannotRun as reason:
                yield f"works on a sample {kind}", partial(raising, reason)
            except Exception as error:
                fault = TunegateError(f"the sample cannot be made: {describe(error)}")
                yield f"works on a sample {kind}", partial(raising, fault)
            else:
                yield from ((f"{claim} ({kind})", check) for claim, check in checks(part, sample))


def raising(error: Exception) -> None:
    raise error
