"""Work that stops to ask a model, so that all of a request's sentences share each round of questions."""

import itertools
from collections.abc import Generator, Iterable
from typing import NamedTuple, TypeVar

_MOST_AT_ONCE = 4096

ResultT = TypeVar("ResultT")


class Question(NamedTuple):
    text: str
    beams: int
    rank: int = 0
    """0 for the best translation, 1 for the runner-up, and so on."""


Steps = Generator[list[Question], list[str], ResultT]


def together(works: Iterable[Steps[ResultT]]) -> Steps[list[ResultT]]:
    """Some thousands at a time, since work that waits takes far more memory than its text."""
    results, rest = list[ResultT](), iter(works)
    while some := list(itertools.islice(rest, _MOST_AT_ONCE)):
        results += [(yield from some[0])] if len(some) == 1 else (yield from _in_step(some))
    return results


def in_turn(works: Iterable[Steps[list[ResultT]]]) -> Steps[list[ResultT]]:
    results: list[ResultT] = []
    for work in works:
        results += yield from work
    return results


def _in_step(works: Iterable[Steps[ResultT]]) -> Steps[list[ResultT]]:
    running = dict(enumerate(works))
    results: dict[int, ResultT] = {}
    replies: dict[int, list[str]] = {}
    while running:
        asked = {}
        for number, work in running.items():
            try:
                asked[number] = work.send(replies[number]) if replies else next(work)
            except StopIteration as end:
                results[number] = end.value
        if running := {number: running[number] for number in asked}:
            answers = iter((yield [question for questions in asked.values() for question in questions]))
            replies = {number: [next(answers) for _ in questions] for number, questions in asked.items()}
    return [results[number] for number in range(len(results))]
