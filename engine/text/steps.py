"""Work that stops to ask a model, so that all of a request's sentences share each round of questions."""

from collections.abc import Generator, Iterable
from typing import NamedTuple, TypeVar

ResultT = TypeVar("ResultT")


class Question(NamedTuple):
    text: str
    beams: int
    rank: int = 0
    """0 for the best translation, 1 for the runner-up, and so on."""


Steps = Generator[list[Question], list[str], ResultT]


def together(works: Iterable[Steps[ResultT]]) -> Steps[list[ResultT]]:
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
