"""Hands waiting sentences to the threads' batches."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import torch

from tunegate.engine.codec import Tokens
from tunegate.engine.fast.batch import MOST_ROWS, Batch, Sentence
from tunegate.engine.fast.search import Vocabulary
from tunegate.engine.fast.wiring import Transformer

_ROWS_WORTH_ENCODING = 4


class Scheduler:
    """Each thread has a batch of its own, so that under load no core waits for another within a step."""

    def __init__(self, model: Transformer, vocabulary: Vocabulary, threads: int) -> None:
        self._model, self._vocabulary, self._threads = model, vocabulary, threads
        self._pool = ThreadPoolExecutor(threads, "tunegate-engine")
        self._lock = threading.Lock()
        self._requests: list[list[Sentence]] = []
        self._working = 0
        self._turn = 0

    def run(self, sentences: Sequence[Sentence]) -> list[Tokens]:
        if not sentences:
            return []
        # The longest start first, so that the batch is not left to finish them nearly empty.
        request = sorted(sentences, key=lambda sentence: len(sentence.source))
        try:
            with self._lock:
                self._requests.append(request)
                for _ in range(min(len(request), self._threads - self._working)):
                    self._working += 1
                    self._pool.submit(self._work)
            return [sentence.result.result() for sentence in sentences]
        finally:
            with self._lock:  # after an error or Ctrl-C, nobody wants the rest
                self._requests = [other for other in self._requests if other is not request]

    def _work(self) -> None:
        batch = None
        while True:
            try:
                batch = batch or Batch(self._model, self._vocabulary)
                if not self._fill(batch):
                    return
                self._take_idle_cores()
                batch.step()
            except Exception as error:
                for sentence in batch.sentences if batch else self._take_all():
                    sentence.result.set_exception(error)
                if not batch:
                    return
                batch = None

    def _fill(self, batch: Batch) -> bool:
        """Requests take turns, a sentence each, so a short one is never stuck behind a bulk job."""
        with self._lock:
            waiting = sum(map(len, self._requests))
            fair_share = -(-waiting // self._working) if MOST_ROWS - batch.rows >= _ROWS_WORTH_ENCODING else 0
            for _ in range(fair_share):
                self._turn %= len(self._requests)
                request = self._requests[self._turn]
                if not batch.try_to_add(request[-1]):
                    break
                request.pop()
                if request:
                    self._turn += 1
                else:
                    del self._requests[self._turn]
            self._working -= not batch.sentences
            return bool(batch.sentences)

    def _take_idle_cores(self) -> None:
        if torch.get_num_threads() != (cores := self._threads // self._working):
            torch.set_num_threads(cores)

    def _take_all(self) -> list[Sentence]:
        with self._lock:
            requests, self._requests = self._requests, []
            self._working -= 1
        return [sentence for request in requests for sentence in request]
