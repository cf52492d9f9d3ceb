"""Which systems take a request from one language to another."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tunegate.core import TunegateError
from tunegate.core.access import tenant_of
from tunegate.core.snapshot import Snapshot
from tunegate.engine.languages import Language, language, parse_pair

PIVOT = language("en")


class Leg(NamedTuple):
    system: str
    source: Language
    target: Language


class Pairs:
    """Those of one tenant, or of none."""

    def __init__(self, snapshot: Snapshot, tenant: str | None) -> None:
        self._unavailable = snapshot.unavailable
        self.codes = {
            name: each.spec.languages
            for name, each in snapshot.systems.items()
            if each.spec.languages and tenant_of(name) == tenant
        }
        self._legs = [
            Leg(name, language(source), language(target)) for name, (source, target) in self.codes.items()
        ]
        self._reachable = with_pivots(self.codes.values())
        self._tenant = tenant

    def direct(self, source: Language, target: Language) -> Leg | None:
        """A system for `fr` serves `fr-CA` if there is none for that, and one for `pt-BR` serves `pt`."""
        legs = [leg for leg in self._legs if leg.source.suits(source) and leg.target.suits(target)]
        return max(legs, key=lambda leg: (leg.target.nearness(target), leg.source.nearness(source)), default=None)

    def needs_no_model(self, source: Language, target: Language) -> bool:
        """For text that is already in the target language, if that is one that is served."""
        if not source.suits(target) or self.direct(source, target):
            return False
        return any(target.suits(side) for leg in self._legs for side in (leg.source, leg.target))

    def route(self, source: Language, target: Language, *, pivot: bool = True) -> Sequence[Leg]:
        if leg := self.direct(source, target):
            return [leg]
        if pivot and (first := self.direct(source, PIVOT)) and (second := self.direct(PIVOT, target)):
            return [first, second]
        for name, reason in self._unavailable.items():
            if tenant_of(name) in (None, self._tenant) and _is_pair(name.rpartition("/")[2], source, target):
                raise TunegateError(f"{name} is not available. {reason}", 503)
        served = ", ".join(sorted("-".join(pair) for pair in self.codes.values()))
        raise TunegateError(f"{source}-{target} is not served here. Served: {served}.")

    def sources_for(self, target: Language) -> list[str]:
        return [source for source, other in self._reachable if language(other).suits(target)]


def _is_pair(name: str, source: Language, target: Language) -> bool:
    try:
        return all(
            language(code).suits(side) for code, side in zip(parse_pair(name), (source, target), strict=True)
        )
    except TunegateError:
        return False


def with_pivots(served: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    pairs = set(served)
    into = [source for source, target in pairs if language(target).suits(PIVOT)]
    out_of = [target for source, target in pairs if language(source).suits(PIVOT)]
    return sorted(pairs | {(source, target) for source in into for target in out_of if source != target})
