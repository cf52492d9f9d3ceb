"""Fits a router's table, and finds on held-out texts how unlike its domain a text may be."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tunegate.engine.routing_features import MOST_CHARACTERS, features, tokens
from tunegate.engine.routing_table import Counts, Table

_MOST_TEXTS, _MOST_HELD_OUT = 24_000, 8_000
_FOLDS = 5
_LEAST_TEXTS_TO_TELL, _AS_OFTEN = 100, 0.75
_NEVER = 1e9
_UNKNOWN = 0.06
"""The share of the known domains' texts that is given up in order to notice other topics."""
_MOST_UNKNOWN_IN_A_DOMAIN = 0.15


def usable(texts: Sequence[str]) -> list[str]:
    """A repeated text would be on both sides of a fold, and make every new one look strange."""
    return list(dict.fromkeys(filter(str.strip, (text[:MOST_CHARACTERS] for text in texts))))


def fit(domains: Sequence[Sequence[str]]) -> tuple[Table, list[float], float]:
    """The table, the least likeness that each domain accepts, and the share of held-out texts below it."""
    samples = _thinned(domains)
    texts = [features(tokens(text)) for sample in samples for text in sample]
    labels = np.repeat(np.arange(len(samples)), [len(sample) for sample in samples])
    # Neighbours are often of one document, so a fold is a stretch of them.
    folds = np.concatenate([np.arange(len(sample)) * _FOLDS // len(sample) for sample in samples])
    counts, asked = Counts(texts, labels), _spread(len(texts), _MOST_HELD_OUT)
    chosen, likeness = np.zeros(len(asked), np.int64), np.full(len(asked), np.nan)
    for fold in range(_FOLDS):
        if len((table := counts.table(folds != fold)).keys):
            for place in np.flatnonzero(folds[asked] == fold):
                chosen[place], likeness[place], _ = table.match(texts[asked[place]])
    likeness = np.nan_to_num(likeness, nan=1.0)  # a lone text has nothing to be held out from

    overall = float(np.quantile(likeness, _UNKNOWN, method="lower"))
    # A small or varied domain has seen less of its own texts, and could lose them all to the common floor.
    own = (likeness[(labels[asked] == domain) & (chosen == domain)] for domain in range(len(samples)))
    floors = [
        min(overall, float(np.quantile(each, _MOST_UNKNOWN_IN_A_DOMAIN))) if len(each) else overall for each in own
    ]
    for domain in _mistakable(labels[asked], chosen, [*map(len, samples)]):
        floors[domain] = _NEVER
    # The floor was put at one of these texts, so a new one has that much more chance to be under it.
    unknown = (np.count_nonzero(likeness < np.array(floors)[chosen]) + 1) / (len(asked) + 1)
    return counts.table(folds >= 0), floors, float(unknown)


def _mistakable(labels: NDArray[np.int64], chosen: NDArray[np.int64], sizes: Sequence[int]) -> list[int]:
    """Two clients may send the same sort of text and want other terms. A guess between them is worse than none."""
    rates = np.zeros((len(sizes), len(sizes)))
    np.add.at(rates, (labels, chosen), 1 / np.bincount(labels)[labels])
    others = rates * (1 - np.eye(len(sizes))) * (np.array(sizes) >= _LEAST_TEXTS_TO_TELL)[:, None]
    return np.flatnonzero(others.max(0) > _AS_OFTEN * rates.diagonal()).tolist()


def _thinned(domains: Sequence[Sequence[str]]) -> list[list[str]]:
    """Bounds the time. The largest domains give way first."""
    left, most = _MOST_TEXTS, 0
    for number, size in enumerate(sorted(map(len, domains))):
        most = min(size, max(1, left // (len(domains) - number)))
        left -= most
    return [[texts[place] for place in _spread(len(texts), most)] for texts in domains]


def _spread(count: int, most: int) -> NDArray[np.int64]:
    return np.arange(min(count, most)) * count // min(count, most)
