"""The sentences that one thread is decoding. They join and leave between any two steps."""

import bisect
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tunegate.engine.codec import Tokens
from tunegate.engine.fast.operations import BackEnd, Indices, Rows, Runner, Span, View
from tunegate.engine.fast.search import Search


@dataclass(eq=False, slots=True)
class Sentence:
    source: Tokens
    adapter: Any
    search: Search
    output: Tokens = field(default_factory=list)
    """Empty until it has ended."""
    source_slots: list[int] = field(default_factory=list)
    output_slots: list[int] = field(default_factory=list)

    @property
    def most_slots(self) -> int:
        return len(self.source) + self.search.width * self.search.limit


class Batch:
    def __init__(self, runner: Runner, limits: BackEnd) -> None:
        self.runner, self._limits = runner, limits
        self._free: list[int] = []
        self.slots_used = self._reserved = 0
        self._sentences: list[Sentence] = []
        """Those of one adapter lie together."""
        self.rows = 0

    def try_to_add(self, sentence: Sentence) -> bool:
        """A sentence reserves all that it could need, so none is ever evicted."""
        rows, reserved = self.rows + sentence.search.width, self._reserved + sentence.most_slots
        if rows > self._limits.most_rows or reserved > self._limits.slots:
            return False
        self.rows, self._reserved = rows, reserved
        bisect.insort(self._sentences, sentence, key=lambda each: id(each.adapter))
        return True

    def remove(self, sentence: Sentence) -> None:
        self._sentences.remove(sentence)
        self._free += sentence.output_slots + sentence.source_slots
        self.rows, self._reserved = self.rows - sentence.search.width, self._reserved - sentence.most_slots
        sentence.source_slots, sentence.output_slots, sentence.search.beams = [], [], []

    def step(self) -> list[Sentence]:
        """Encodes those that have joined, and gives every sentence one more token. Returns those that end."""
        group: list[Sentence] = []
        tokens_in_group = 0
        for sentence in (each for each in self._sentences if not each.source_slots):
            if group and tokens_in_group + len(sentence.source) > self._limits.most_tokens_encoded:
                self._encode(group)
                group, tokens_in_group = [], 0
            group.append(sentence)
            tokens_in_group += len(sentence.source)
        if group:
            self._encode(group)
        return self._decode()

    def _encode(self, group: Sequence[Sentence]) -> None:
        sizes = [len(sentence.source) for sentence in group]
        for sentence in group:
            sentence.source_slots = self._take_slots(len(sentence.source))
        slots = [sentence.source_slots for sentence in group]
        tokens, positions = _joined([each.source for each in group]), _joined([range(size) for size in sizes])
        self.runner.encode(Rows(tokens, positions, _joined(slots), [_view(slots, sizes)], _spans(group, sizes)))

    def _decode(self) -> list[Sentence]:
        sentences = list(self._sentences)
        sizes = [len(each.search.beams) for each in sentences]
        beams = [beam for sentence in sentences for beam in sentence.search.beams]
        slots = self._take_slots(len(beams))
        for beam, slot in zip(beams, slots, strict=True):
            beam.slots.append(slot)
        own = _view([beam.slots for beam in beams], [1] * len(beams))
        source = _view([each.source_slots for each in sentences], sizes)
        last_tokens = np.array([beam.tokens[-1] for beam in beams])
        rows = Rows(last_tokens, own.lengths - 1, np.array(slots), [own, source], _spans(sentences, sizes))
        tokens, scores = self.runner.decode(rows, np.repeat([each.search.choices for each in sentences], sizes))
        for sentence, last, size in zip(sentences, itertools.accumulate(sizes), sizes, strict=True):
            sentence.output_slots += slots[last - size : last]
            sentence.output = sentence.search.advance(tokens[last - size : last], scores[last - size : last]) or []
        ended = [sentence for sentence in sentences if sentence.output]
        for sentence in ended:
            self.remove(sentence)
        return ended

    def _take_slots(self, count: int) -> list[int]:
        """Those that were used before come first, so that no more memory is touched than is needed at once."""
        if (lacking := count - len(self._free)) > 0:
            self._free += range(self.slots_used, self.slots_used + lacking)
            self.slots_used += lacking
        taken = self._free[-count:]
        del self._free[-count:]
        return taken


def _joined(rows: Sequence[Sequence[int]]) -> Indices:
    return np.fromiter(itertools.chain.from_iterable(rows), np.int64)


def _view(slots: Sequence[list[int]], sizes: Sequence[int]) -> View:
    """`sizes[n]` rows in turn attend to `slots[n]`."""
    lengths = np.array([len(each) for each in slots])
    table = np.zeros((len(slots), lengths.max()), np.int64)
    table[np.arange(table.shape[1]) < lengths[:, None]] = _joined(slots)
    return View(table, np.arange(len(slots)).repeat(sizes), lengths)


def _spans(sentences: Sequence[Sentence], sizes: Sequence[int]) -> list[Span]:
    spans: list[Span] = []
    for sentence, last, size in zip(sentences, itertools.accumulate(sizes), sizes, strict=True):
        if sentence.adapter is not None:
            same = spans and spans[-1].changes is sentence.adapter
            spans.append(Span(spans.pop().first if same else last - size, last, sentence.adapter))
    return spans
