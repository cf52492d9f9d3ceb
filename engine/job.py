"""Puts one request's questions to the model, a round at a time."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Future

from tunegate.engine.codec import Codec, Ranking, Tokens
from tunegate.engine.text.steps import Question, Steps

_CHARACTERS_WORTH_A_THREAD = 1000

Submit = Callable[[Sequence[Tokens], int], Future[list[Ranking]]]


class Job:
    def __init__(self, steps: Steps[list[str]], codec: Codec, submit: Submit, characters: int) -> None:
        self._steps, self._codec, self._submit = steps, codec, submit
        self._is_small = characters <= _CHARACTERS_WORTH_A_THREAD
        self._questions: list[Question] | None = None
        self._waiting: dict[Future[list[Ranking]], list[tuple[str, int]]] = {}
        self._cancelled = False

    def run(self) -> list[str]:
        try:
            while (result := self._advance()) is None:
                pass
            return result
        finally:
            self._cancel()  # after Ctrl-C, nobody wants the rest

    async def run_async(self) -> list[str]:
        try:
            while (result := self._advance() if self._is_small else await asyncio.to_thread(self._advance)) is None:
                for outputs in self._waiting:
                    await asyncio.wrap_future(outputs)
            return result
        finally:
            self._cancel()

    def _advance(self) -> list[str] | None:
        """Hands the last round its answers, and starts the next if there is one."""
        try:
            self._questions = next(self._steps) if self._questions is None else self._steps.send(self._answers())
        except StopIteration as end:
            return list(end.value)
        by_beams = defaultdict(list)
        for text, beams in dict.fromkeys(question[:2] for question in self._questions):
            by_beams[beams].append((text, beams))
        self._waiting = {
            self._submit([self._codec.encode(text) for text, _ in asked], beams): asked
            for beams, asked in by_beams.items()
        }
        if self._cancelled:  # while this thread was preparing
            self._cancel()
        return None

    def _answers(self) -> list[str]:
        rankings = {
            key: ranking
            for outputs, asked in self._waiting.items()
            for key, ranking in zip(asked, outputs.result(), strict=True)
        }
        return [
            self._codec.decode(rankings[text, beams][: rank + 1][-1]) for text, beams, rank in self._questions or ()
        ]

    def _cancel(self) -> None:
        self._cancelled = True
        for outputs in self._waiting:
            outputs.cancel()
