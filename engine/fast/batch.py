"""The sentences that one thread is decoding. They join and leave between any two steps."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

import numpy as np

from tunegate.engine.codec import Tokens
from tunegate.engine.fast.adapters import Adapter
from tunegate.engine.fast.operations import Attention, Indices
from tunegate.engine.fast.search import Search, Vocabulary
from tunegate.engine.fast.wiring import Rows, Transformer

MOST_ROWS = 64
_SLOTS = 24_576  # fits the widest beam over the longest output; memory is committed only as slots are first used
_TOKENS_ENCODED_TOGETHER = 256


@dataclass(eq=False)
class Sentence:
    source: Tokens
    adapter: Adapter | None
    search: Search
    result: Future[Tokens] = field(default_factory=Future)
    slots: list[int] = field(default_factory=list)
    """All that it holds: its source's first."""

    @property
    def most_slots(self) -> int:
        return len(self.source) + self.search.width * self.search.limit


class Batch:
    def __init__(self, model: Transformer, vocabulary: Vocabulary) -> None:
        self._model, self._vocabulary = model, vocabulary
        self._caches = model.new_caches(_SLOTS)
        self._free = list(reversed(range(_SLOTS)))
        self._reserved = 0
        self._joining: list[Sentence] = []
        self.sentences: list[Sentence] = []
        self.rows = 0

    def try_to_add(self, sentence: Sentence) -> bool:
        """A sentence reserves all that it could need, so none is ever evicted."""
        if self.rows + sentence.search.width > MOST_ROWS or self._reserved + sentence.most_slots > _SLOTS:
            return False
        self.rows, self._reserved = self.rows + sentence.search.width, self._reserved + sentence.most_slots
        self.sentences.append(sentence)
        self._joining.append(sentence)
        return True

    def step(self) -> None:
        """Encodes those that have joined, and gives every sentence one more token."""
        while self._joining:
            group = [self._joining.pop()]
            while self._joining and sum(len(each.source) for each in group) < _TOKENS_ENCODED_TOGETHER:
                group.append(self._joining.pop())
            self._encode(group)
        widest = max(sentence.search.width for sentence in self.sentences)
        count = 1 if widest == 1 else 2 * widest
        tokens, scores = self._model.operations.best(self._decode(), count, self._vocabulary.banned, widest > 1)
        token_rows, score_rows, first = tokens.tolist(), scores.tolist(), 0
        for sentence in list(self.sentences):
            last = first + len(sentence.search.beams)
            if (output := sentence.search.advance(token_rows[first:last], score_rows[first:last])) is not None:
                self._remove(sentence)
                sentence.result.set_result(output)
            first = last

    def _encode(self, group: Sequence[Sentence]) -> None:
        for sentence in group:
            sentence.slots = [self._free.pop() for _ in sentence.source]
        sizes = [len(sentence.source) for sentence in group]
        own = _attention(
            [sentence.slots for sentence in group], sizes, np.concatenate([np.arange(size) for size in sizes])
        )
        tokens = np.concatenate([sentence.source for sentence in group])
        slots = np.concatenate([sentence.slots for sentence in group])
        self._model.encode(Rows(tokens, slots, own, _by_adapter(group, sizes)), self._caches)

    def _decode(self) -> object:
        beams, sizes = [], []
        for sentence in self.sentences:
            for beam in sentence.search.beams:
                beam.slots.append(self._free.pop())
                sentence.slots.append(beam.slots[-1])
            beams += sentence.search.beams
            sizes.append(len(sentence.search.beams))
        tokens, slots, positions = np.array(
            [(each.tokens[-1], each.slots[-1], len(each.slots) - 1) for each in beams]
        ).T.copy()
        own = _attention([beam.slots for beam in beams], [1] * len(beams), positions)
        source = _attention([each.slots[: len(each.source)] for each in self.sentences], sizes, positions)
        return self._model.decode(
            Rows(tokens, slots, own, _by_adapter(self.sentences, sizes)), source, self._caches
        )

    def _remove(self, sentence: Sentence) -> None:
        self.sentences.remove(sentence)
        self._free += reversed(sentence.slots)
        self.rows, self._reserved = self.rows - sentence.search.width, self._reserved - sentence.most_slots


def _attention(slots: Sequence[list[int]], sizes: Sequence[int], positions: Indices) -> Attention:
    """`sizes[n]` rows in turn attend to `slots[n]`."""
    lengths = np.array([len(each) for each in slots])
    table = np.zeros((len(slots), lengths.max()), np.int64)
    for row, each in zip(table, slots, strict=True):
        row[: len(each)] = each
    owners = np.repeat(np.arange(len(slots)), sizes)
    return Attention(table, owners, lengths[owners], positions)


def _by_adapter(sentences: Sequence[Sentence], sizes: Sequence[int]) -> list[tuple[Adapter, Indices]]:
    rows: dict[Adapter, list[int]] = defaultdict(list)
    first = 0
    for sentence, size in zip(sentences, sizes, strict=True):
        if sentence.adapter:
            rows[sentence.adapter] += range(first, first + size)
        first += size
    return [(adapter, np.array(found)) for adapter, found in rows.items()]
