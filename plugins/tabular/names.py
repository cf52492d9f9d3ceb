"""Matches column names regardless of case and surrounding spaces."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from itertools import islice

_MOST_LISTED = 30


def folded(name: str) -> str:
    return name.strip().casefold()


def quoted(name: str) -> str:
    return repr(name if len(name) <= 60 else name[:59] + "…")


def listed(names: Collection[str], most: int = _MOST_LISTED) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(quoted, islice(names, most))) + more


def by_folded(names: Iterable[str]) -> dict[str, str]:
    return {folded(name): name for name in names}


def near_miss(name: str, names: Iterable[str]) -> str:
    """A hint to end a message with, or nothing."""
    spellings = by_folded(islice(names, 2000))
    close = get_close_matches(folded(name), spellings, n=1, cutoff=0.7)
    return f" (is it {quoted(spellings[close[0]])}?)" if close else ""
