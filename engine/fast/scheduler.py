"""Hands waiting sentences to the threads' batches."""

import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, InvalidStateError, ThreadPoolExecutor
from contextlib import suppress

from tunegate.engine.codec import Ranking
from tunegate.engine.fast.batch import Batch, Sentence
from tunegate.engine.fast.operations import MOST_SLOTS_KEPT
from tunegate.engine.fast.wiring import Transformer

_ROWS_WORTH_ENCODING = 4
_ROWS_WORTH_A_BATCH = 12  # with fewer, reading the weights takes longer than the arithmetic
_MOST_CORES_A_BATCH = 8


class _Request:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.result: Future[list[Ranking]] = Future()
        self.sentences, self.unfinished = sentences, len(sentences)
        # The longest start first, so that the batch is not left to finish them nearly empty.
        self.waiting = sorted(sentences, key=lambda sentence: len(sentence.source))

    def end(self, error: Exception | None = None) -> None:
        with suppress(InvalidStateError):  # it was cancelled, or has failed in another batch
            if error:
                self.result.set_exception(error)
            else:
                self.result.set_result([[each.output, *each.search.runners_up()] for each in self.sentences])


class Scheduler:
    """Under load each thread has a batch of its own, so that no core waits for another. Idle cores help."""

    def __init__(self, model: Transformer, threads: int) -> None:
        self._limits, self._new_runner = model.back_end, model.back_end.runners(model)
        self._threads = self._most_threads = threads
        self._pool = ThreadPoolExecutor(threads, "tunegate-engine")
        self._lock = threading.Lock()
        self._requests: deque[_Request] = deque()
        self._waiting_rows = 0
        self._running_rows: dict[int, int] = {}
        """By the number of each batch at work."""
        self._resting: dict[int, Batch] = {}

    def use_threads(self, count: int) -> None:
        self._threads = max(1, min(count, self._most_threads))

    def submit(self, sentences: Sequence[Sentence]) -> Future[list[Ranking]]:
        """Cancelling the result frees its sentences' places at the next step."""
        request = _Request(sentences)
        if not sentences:
            request.end()
            return request.result
        with self._lock:
            self._requests.append(request)
            self._waiting_rows += sum(sentence.search.width for sentence in sentences)
            idle = [number for number in range(self._batches_wanted()) if number not in self._running_rows]
            for number in idle[: len(sentences)]:
                self._running_rows[number] = 0
                self._pool.submit(self._work, number)
        return request.result

    def _work(self, number: int) -> None:
        batch, requests = self._resting.pop(number, None), dict[Sentence, _Request]()
        while True:
            try:
                batch = batch or Batch(self._new_runner(), self._limits)
                for sentence in [each for each, request in requests.items() if request.result.done()]:
                    batch.remove(sentence)
                    del requests[sentence]
                if not self._fill(number, batch, requests):
                    return
                self._deliver([requests.pop(sentence) for sentence in batch.step()])
            except Exception as error:
                for request in requests.values() if batch else self._give_up(number):
                    request.end(error)
                if not batch:
                    return
                batch, requests = None, {}

    def _batches_wanted(self) -> int:
        worth = (self._waiting_rows + sum(self._running_rows.values())) // _ROWS_WORTH_A_BATCH
        return min(self._threads, max(worth, -(-self._threads // _MOST_CORES_A_BATCH)))

    def _fill(self, number: int, batch: Batch, requests: dict[Sentence, _Request]) -> bool:
        """Requests take turns, a sentence each, so a short one is never stuck behind a bulk job."""
        with self._lock:
            if number < self._batches_wanted() and self._limits.most_rows - batch.rows >= _ROWS_WORTH_ENCODING:
                share = batch.rows + -(-self._waiting_rows // len(self._running_rows))
                while self._requests and (batch.rows < share or not requests):
                    request = self._requests[0]
                    if request.result.done():
                        self._waiting_rows -= sum(sentence.search.width for sentence in request.waiting)
                        request.waiting.clear()
                    elif batch.try_to_add(request.waiting[-1]):
                        self._waiting_rows -= request.waiting[-1].search.width
                        requests[request.waiting.pop()] = request
                    else:
                        break
                    self._requests.rotate(-1) if request.waiting else self._requests.popleft()
            cores = min(self._threads // len(self._running_rows), _MOST_CORES_A_BATCH) if requests else 1
            batch.runner.use_helpers(max(0, cores - 1), self._pool)
            self._running_rows[number] = batch.rows
            if not requests:
                del self._running_rows[number]
                if not number and batch.slots_used <= MOST_SLOTS_KEPT:
                    self._resting[number] = batch
            return bool(requests)

    def _deliver(self, owners: Sequence[_Request]) -> None:
        """Takes the request of each sentence that has ended."""
        for request in owners:
            with self._lock:
                request.unfinished -= 1
                complete = not request.unfinished
            if complete:
                request.end()

    def _give_up(self, number: int) -> deque[_Request]:
        """With no memory for a batch, what waits is left to the first batch, or else fails."""
        with self._lock:
            del self._running_rows[number]
            if 0 in self._running_rows:
                return deque()
            requests, self._requests, self._waiting_rows = self._requests, deque(), 0
        return requests
