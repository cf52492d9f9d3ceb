"""Divides a history into steps, test sets and links."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

from tunegate.controller.study.records import Design, Link
from tunegate.core import Example, Settings, Situation, Spec, Tactic, TunegateError, Unit
from tunegate.core.records import GENERAL, MIN_TEST_EXAMPLES
from tunegate.core.registry import Registry

MOST_STEPS = 200
"""Spans grow with the square of the steps."""


def draw_up(
    spec: Spec,
    tactic: Tactic,
    history: Sequence[Unit],
    tests: Sequence[Unit],
    step: int,
    settings: Settings,
    cache: Path,
) -> tuple[Design, list[Example]]:
    """In each step, the domain with the most untrained examples is adapted, if it has enough."""
    if len(history) > step * MOST_STEPS:
        least = -(-len(history) // MOST_STEPS)
        raise TunegateError(
            f"A study has at most {MOST_STEPS} steps. For this history, give --step {least} or more."
        )
    kind, cap = Registry(settings).kinds[spec.kind], settings.loop.time_cap_seconds
    examples = _distinct(history, tests)
    split = kind.monitor(spec, cache).split(examples, {})
    usable = {each.id: each.domain for each in split.training if each.domain in split.tests}
    least = min(tactic.terms(Situation(spec, GENERAL, [], [], cap)).min_new, max(1, step // 2))

    arrivals, links, pending = [], [], defaultdict[str, list[int]](list)
    for number, first in enumerate(range(0, len(history), step), 1):
        arrivals.append(dict(Counter(unit.domain or GENERAL for unit in history[first : first + step])))
        for id in filter(usable.__contains__, range(first, first + step)):
            pending[usable[id]].append(id)
        domain = max(pending, key=lambda each: len(pending[each]), default=GENERAL)
        if len(pending[domain]) >= least:
            links.append(Link(step=number, domain=domain, examples=pending.pop(domain)))
    if not links:
        raise TunegateError(
            f"There is too little to learn from: no domain has {least} examples beside {MIN_TEST_EXAMPLES} tests."
        )
    design = Design(
        spec=spec,
        tactic=tactic.name,
        tactic_settings=settings.plugins.get(tactic.name, {}),
        time_cap_seconds=cap,
        metrics=list(kind.metrics(spec)),
        digest=hashlib.sha256(json.dumps([*map(astuple, examples)]).encode()).hexdigest(),
        arrivals=arrivals,
        links=links,
        tests={domain: [each.id for each in found] for domain, found in sorted(split.tests.items())},
        untested=dict(split.missing_tests),
    )
    return design, examples


def _distinct(history: Sequence[Unit], tests: Sequence[Unit]) -> list[Example]:
    """An example's id is its row. As in a live system, one that says the same again is not new."""
    examples, last_said = [], dict[str, object]()
    for id, unit in enumerate([*history, *tests]):
        domain, is_test = unit.domain or GENERAL, id >= len(history)
        subject = json.dumps([domain, is_test, unit.input, unit.context, unit.region])
        if last_said.get(subject) != unit.label:
            last_said[subject] = unit.label
            # A variant of its own, or a later correction would take it out of the past.
            examples.append(
                Example(id, domain, unit.input, unit.label, is_test, variant="" if is_test else str(id))
            )
    return examples
