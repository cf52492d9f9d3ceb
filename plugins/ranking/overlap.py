"""N-gram overlap of every text with every other, at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tunegate.plugins.ranking.segments import Floats

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def overlaps(sequences: Sequence[NDArray[np.uint32]], orders: int) -> tuple[Floats, Floats]:
    """Precision and recall of each row against each column, averaged over the orders that both have."""
    count, lengths = len(sequences), np.array([len(each) for each in sequences])
    symbols = np.concatenate(sequences).astype(np.uint64)
    owners = np.repeat(np.arange(count), lengths)
    matches, grams = np.zeros((orders, count, count)), symbols
    for order in range(min(orders, lengths.max())):
        if order:
            grams = grams[:-1] * _MULTIPLIER + symbols[order:]
        whole = owners[: len(grams)] == owners[order:]
        distinct, ids = np.unique(grams[whole], return_inverse=True)
        cells = owners[order:][whole] * len(distinct) + ids
        counts = np.bincount(cells, minlength=count * len(distinct)).reshape(count, -1)
        for row in range(0, count, 16):  # in blocks, to bound the memory
            matches[order, row : row + 16] = np.minimum(counts[row : row + 16, None], counts).sum(-1)
    totals = (lengths - np.arange(orders)[:, None])[:, :, None]
    shared_orders = np.minimum.outer(lengths, lengths).clip(1, orders)
    precision = (matches / totals.clip(1)).sum(0) / shared_orders
    return precision, precision.T


def f_score(precision: Floats, recall: Floats, beta: float = 2) -> Floats:
    scores: Floats = (1 + beta**2) * precision * recall / (beta**2 * precision + recall).clip(1e-12)
    return scores


def character_overlaps(texts: Sequence[str]) -> tuple[Floats, Floats]:
    encoded = ("".join(text.split()).encode("utf-32-le", "replace") for text in texts)
    return overlaps([np.frombuffer(each, np.uint32) for each in encoded], 6)


def chrf(texts: Sequence[str]) -> Floats:
    """sacreBLEU's sentence chrF of each row, with each column as its reference."""
    return 100 * f_score(*character_overlaps(texts))


def mean_of_others(matrix: Floats) -> Floats:
    means: Floats = (matrix.sum(1) - matrix.diagonal()) / max(len(matrix) - 1, 1)
    return means
