"""The groups of features that a predictor may be given: FLEXICO's (section VI-C), and all."""

from collections.abc import Iterable

FeatureSet = tuple[str, ...]
"""The beginnings of the names in it."""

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
OURS: dict[str, FeatureSet] = {"all": ("",), "probes": ("own_domain", "lead.", "mistakes.", "probe."), **PUBLISHED}
AMOUNT: dict[str, FeatureSet] = {"amount": ("count.new.", "count.new_words")}
"""In each of the three, the first set is the widest."""


def among(names: Iterable[str], chosen: FeatureSet) -> tuple[str, ...]:
    return tuple(name for name in sorted(names) if f"{name}.".startswith(chosen))
