"""The groups of features that a predictor may be given: FLEXICO's (section VI-C), and ours."""

from collections.abc import Iterable

FeatureSet = tuple[str, ...]
"""The beginnings of the names in it, and after a minus those of the names that are not."""

_COMPARISONS = ("new_vs_old", "test_vs_new", "test_vs_old")
_BASIC = ("count.", "length.")
_CONTENT = tuple(f"{each}." for each in _COMPARISONS)
_NO_NGRAMS = tuple(f"{each}.{part}" for each in _COMPARISONS for part in ("sentence_", "word_", "embedding_"))
_QUALITY = ("quality.",)
_ESTIMATED = ("estimated.",)  # by a metric that needs no reference

PUBLISHED: dict[str, FeatureSet] = {
    "published": _BASIC + _CONTENT + _QUALITY + _ESTIMATED,
    "basic": _BASIC,
    "content": _CONTENT,
    "content without n-grams": _NO_NGRAMS,
    "quality": _QUALITY,
    "basic + content": _BASIC + _CONTENT,
    "basic + quality": _BASIC + _QUALITY,
    "content + quality": _CONTENT + _QUALITY,
    "basic + estimated": _BASIC + _ESTIMATED,
    "content + estimated": _CONTENT + _ESTIMATED,
    "reference-free": _BASIC + _CONTENT + _ESTIMATED,
}
# These tell domains apart better than they tell gains, so they mislead about a domain that was never seen.
_TELLTALE = (*_CONTENT, *_QUALITY, *_ESTIMATED, "length.", "gate.", "count.old", "count.new_for_each_old")
ALL: FeatureSet = ("",)
OURS: dict[str, FeatureSet] = {"portable": ("", *(f"-{each}" for each in _TELLTALE)), "all": ALL, **PUBLISHED}
REFERENCE_FREE: FeatureSet = (
    "own_domain",
    "count.new.",
    "count.new_words",
    "length.",
    "test_vs_new.",
    "test_vs_old.",
)
AMOUNT: dict[str, FeatureSet] = {"amount": ("count.new.", "count.new_words")}
"""In each dictionary, the first set is the prior's, and the choice until there is enough to validate on."""


def among(names: Iterable[str], chosen: FeatureSet) -> tuple[str, ...]:
    unwanted = tuple(each[1:] for each in chosen if each.startswith("-"))
    return tuple(name for name in sorted(names) if f"{name}.".startswith(chosen) and not name.startswith(unwanted))
