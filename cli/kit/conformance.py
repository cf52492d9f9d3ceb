"""The conformance kit, for `tunegate plugins check` and for a plugin's own tests."""

from collections.abc import Callable, Iterator
from typing import Any, Self

from tunegate.cli.kit.bench import BUILT_IN, Bench
from tunegate.cli.kit.findings import Checks, Finding, outcome
from tunegate.cli.kit.formats import check_format
from tunegate.cli.kit.kinds import check_kind
from tunegate.cli.kit.metrics import check_metric
from tunegate.cli.kit.predictors import check_feature, check_predictor
from tunegate.cli.kit.samples import Sample
from tunegate.cli.kit.tactics import check_tactic
from tunegate.cli.kit.utilities import check_utility
from tunegate.core import Settings, TunegateError
from tunegate.core.errors import describe

_CHECKS: dict[str, Callable[[Any, Bench], Checks]] = {
    "system kind": check_kind,
    "tactic": check_tactic,
    "metric": check_metric,
    "feature": check_feature,
    "predictor": check_predictor,
    "utility": check_utility,
    "reader": check_format,
    "writer": check_format,
}


class Kit:
    """Its sample systems live in temporary homes, which are removed when the `with` block ends."""

    def __init__(self, settings: Settings | None = None) -> None:
        self._bench = Bench(settings or Settings())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._bench.closers.close()

    def sample(self, kind: str) -> Sample:
        return self._bench.sample(kind)

    def check(self, sort: str, part: Any) -> Iterator[Finding]:
        """Only a kind has to be installed."""
        try:
            for claim, check in _CHECKS[sort](part, self._bench):
                yield Finding(sort, part.name, claim, *outcome(check, self._bench.settings.plugin_seconds))
        except Exception as error:  # such as `kinds = None`
            yield Finding(sort, part.name, "it can be checked", "failed", describe(error))

    def require(self, sort: str, part: Any) -> None:
        """For pytest. Every check must run, and pass."""
        if faults := [str(each) for each in self.check(sort, part) if each.result != "passed"]:
            raise AssertionError("\n".join(faults))

    def check_installed(self, name: str | None = None, built_in: bool = False) -> Iterator[Finding]:
        """`name` is that of a part, a package or a plugin that is set aside."""
        registry = self._bench.registry
        every = [(it, part) for it, (_, part) in zip(registry.listing, registry.parts, strict=True)]
        if name:
            parts = [(it, part) for it, part in every if name in (it["name"], it["package"])]
        else:
            parts = [(it, part) for it, part in every if built_in or it["package"] != BUILT_IN]
        # The parts of a broken plugin have no names, so an unknown one may be among them.
        broken = {it: why for it, why in registry.set_aside.items() if name in (None, it) or not parts}
        if name and not (parts or broken):
            raise TunegateError(f"No installed plugin provides {name!r}. 'tunegate plugins' lists them.", 404)
        for plugin, why in broken.items():
            yield Finding("plugin", plugin, "it loads", "failed", why)
        for listed, part in parts:
            yield from self.check(listed["sort"], part)
