"""Runs what a study still lacks, side by side where the pieces are independent."""

import random
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import NamedTuple

from tunegate.controller.study.folder import Study, span_name
from tunegate.controller.study.records import Check
from tunegate.core import BASE

_LONGEST_CHECK = 5  # in links; a check takes as long as they all did


class Task(NamedTuple):
    sort: str
    name: str
    needs: str | None
    """The trial that must be there first."""
    call: tuple[object, ...]
    """A method of `Bench`, and its arguments."""


def checks(study: Study, count: int) -> list[Check]:
    """So many long spans and so many single links, drawn so that a larger count only adds to them."""
    design = study.design
    spans = [(after, link) for link in design.links for after in design.starts(link)]
    random.Random(0).shuffle(spans)
    sized = [(len(design.between(after, link)), Check(after=after, step=link.step)) for after, link in spans]
    long = [check for size, check in sized if 1 < size <= _LONGEST_CHECK]
    return [*long[:count], *[check for size, check in sized if size == 1][:count]]


def remaining(study: Study, checked: int) -> list[Task]:
    """The chains first, since everything else waits for them."""
    done = study.finished("trials")
    return [task for task in _tasks(study, checked) if task.name not in done]


def _tasks(study: Study, checked: int) -> Iterator[Task]:
    def trial_at(step: int) -> str:
        return study.links[step].name if step else BASE

    yield Task("versions", BASE, None, ("score_base",))
    for link in study.design.links:
        after = study.design.starts(link)[-1]
        yield Task("versions", link.name, trial_at(after), ("adapt", link.name, after, link.step, link.step))
    for check in checks(study, checked):
        other_seed = len(study.design.arrivals) + check.step
        yield Task(
            "checks", check.name, trial_at(check.after), ("adapt", check.name, check.after, check.step, other_seed)
        )
    measured = study.finished("spans")
    for after in (0, *study.links):  # spans from one version share most of their work
        ends = [link.step for link in study.design.links if after in study.design.starts(link)]
        if steps := [step for step in ends if span_name(after, step) not in measured]:
            yield Task("sets of spans", f"from-{after}", trial_at(after), ("measure", after, steps))


def run(
    tasks: Sequence[Task], start: Callable[[Task], Future[None]], workers: int, report: Callable[[Task], None]
) -> None:
    """`report` gets each task that has ended."""
    waiting, running, unfinished = list(tasks), dict[Future[None], Task](), {task.name for task in tasks}
    while unfinished:
        for task in [each for each in waiting if each.needs not in unfinished][: workers - len(running)]:
            waiting.remove(task)
            running[start(task)] = task
        for ended in wait(running, return_when=FIRST_COMPLETED).done:
            ended.result()
            unfinished.remove(running[ended].name)
            report(running.pop(ended))
