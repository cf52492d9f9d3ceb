"""A word trigram model with Witten-Bell smoothing, over hashed n-grams."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import log

import numpy as np
from numpy.typing import NDArray

ORDER = 3
_START, _END = (1, 2), 3
_UNSEEN = 1e-6


def _events(words: Sequence[int]) -> Iterator[tuple[tuple[int, int], ...]]:
    """For each word and the end, its context and n-gram at each order."""
    unigram, bigram = _START
    for word in (*words, _END):
        longer = (unigram * 0x9E3779B1 + word) % 4294967291
        yield (0, word), (unigram, longer), (bigram, (bigram * 0x85EBCA6B + word) % 4294967291)
        unigram, bigram = word, longer


class LanguageModel:
    def __init__(self, grams: NDArray[np.uint32], contexts: NDArray[np.uint32]) -> None:
        """Rows of hash and count, and of hash, count and the number of distinct next words."""
        self.grams, self.contexts = grams, contexts
        self._counts: dict[int, int] = dict(grams.tolist())
        self._contexts = {key: (total, kinds) for key, total, kinds in contexts.tolist()}
        self._rare, self._common = map(float, np.percentile(grams[:, 1] if len(grams) else [0], [25, 75]))

    @classmethod
    def fit(cls, sentences: Iterable[Sequence[int]]) -> "LanguageModel":
        events = Counter(event for words in sentences for orders in _events(words) for event in orders)
        totals: Counter[int] = Counter()
        for (context, _), count in events.items():
            totals[context] += count
        kinds = Counter(context for context, _ in events)
        # Sorted, so that the order of the rows does not spell out the sentences.
        grams = sorted((gram, count) for (_, gram), count in events.items())
        contexts = sorted((context, total, kinds[context]) for context, total in totals.items())
        return cls(np.array(grams, np.uint32).reshape(-1, 2), np.array(contexts, np.uint32).reshape(-1, 3))

    def describe(self, words: Sequence[int]) -> dict[str, float]:
        total, rare, common, unseen = 0.0, 0, 0, [0] * ORDER
        for orders in _events(words):
            chance = _UNSEEN
            for order, (context, gram) in enumerate(orders):
                count = self._counts.get(gram, 0)
                if seen := self._contexts.get(context):
                    chance = (count + seen[1] * chance) / (seen[0] + seen[1])
                unseen[order] += not count
                rare += 0 < count <= self._rare
                common += count > self._common
            total += log(chance)
        length = len(words) + 1
        return {
            "log probability": total / length,
            "unknown words": unseen[0] / length,
            "unknown bigrams": unseen[1] / length,
            "unknown trigrams": unseen[2] / length,
            "rare n-grams": rare / length / ORDER,
            "common n-grams": common / length / ORDER,
        }
