"""Gives a domain to the texts of a request that names none."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from anyio import to_thread

from tunegate.core.records import GENERAL, Release
from tunegate.engine.routing import Router

_TEXTS_WORTH_A_THREAD = 8


class Route(NamedTuple):
    domain: str
    version: str
    found: bool | None = None
    """Whether the router knew the text's domain. None if it was not asked."""


async def routes_of(
    texts: Sequence[str], named: str | None, release: Release, router: Router | None
) -> list[Route]:
    if named or not router:
        return [Route(named or GENERAL, release.version_for(named or GENERAL))] * len(texts)
    few = len(texts) < _TEXTS_WORTH_A_THREAD
    domains = router.route_all(texts) if few else await to_thread.run_sync(router.route_all, texts)
    return [
        Route(it, release.version_for(it), True) if it else Route(GENERAL, release.default, False) for it in domains
    ]


def commonest(routes: Sequence[Route]) -> Route | None:
    return Counter(routes).most_common(1)[0][0] if routes else None
