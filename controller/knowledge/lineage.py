"""Which versions hold examples that have been deleted, and which a rollback has taken back."""

import itertools
from collections.abc import Collection, Iterable, Sequence

from tunegate.core import BASE, Version
from tunegate.core.records import Release

Trace = tuple[str | None, int, float]
"""The domain of an example, if that is known, and the first and the last decision that may have had it."""


def holding(versions: Sequence[Version], traces: Iterable[Trace]) -> set[str]:
    """Any run on its domain in that time may have replayed it."""
    spans = set(traces)

    def had_one(version: Version) -> bool:
        return any(it in (version.domain, None) and first <= version.decision <= last for it, first, last in spans)

    return with_descendants(versions, {it.name for it in versions if had_one(it) and not it.ready_made})


def with_descendants(versions: Sequence[Version], names: Iterable[str]) -> set[str]:
    found = set(names)
    for version in versions:
        if found.intersection([version.parent, *version.draws_on]):
            found.add(version.name)
    return found


def rolled_back(versions: Sequence[Version], releases: Sequence[Release]) -> set[str]:
    pairs, serving = itertools.pairwise(releases), {BASE, *releases[-1].versions()}
    left = (before.versions() - after.versions() for before, after in pairs if after.is_rollback)
    return with_descendants(versions, set().union(*left) - serving) - serving


def without(releases: Sequence[Release], withdrawn: Collection[str]) -> list[Release]:
    """Where a withdrawn version served, the one that it had taken over from does."""
    clean: dict[int | None, Release] = {None: Release(number=-1)}
    for release in releases:
        before = clean.get(release.previous, clean[None])
        default = before.default if release.default in withdrawn else release.default
        domains = {
            it: before.version_for(it) if name in withdrawn else name for it, name in release.domains.items()
        }
        clean[release.number] = release.model_copy(update={"default": default, "domains": domains})
    return [clean[release.number] for release in releases]
