"""Checks of a kind of system."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from tunegate.cli.kit.bench import Bench, raising
from tunegate.cli.kit.findings import CannotRun, Checks, expect
from tunegate.cli.kit.samples import Sample
from tunegate.cli.kit.tactics import pickles
from tunegate.core import Example, Spec, Split
from tunegate.core.answers import checked_answer
from tunegate.core.records import GENERAL, MIN_TEST_EXAMPLES


def check_kind(kind: Any, bench: Bench) -> Checks:
    yield "it pickles, to reach a Ray task", lambda: pickles(kind)
    try:
        sample = bench.sample(kind.name)
    except Exception as error:
        yield "a sample system starts, predicts and is scored", partial(raising, error)
        return
    yield "a sample system starts, predicts and is scored", lambda: sample.quality(sample.served)
    yield from _of_the_system(kind, sample)
    yield from _of_the_split(sample)


def _of_the_system(kind: Any, sample: Sample) -> Checks:
    system, situation = sample.system, sample.situation()

    def restarts() -> None:
        recorded = Spec.model_validate_json(system.spec.model_dump_json())
        expect(recorded == system.spec, "its spec changes when it is stored as JSON")
        options = sample.seen.workspace.settings.systems[recorded.name].model_extra or {}
        expect(kind.prepare(recorded.name, options, recorded).base == recorded.base, "its versions would be lost")

    def answers() -> None:
        inputs, outputs = [each.input for each in sample.tests], sample.outputs(sample.served)
        json.dumps(kind.rows(system.spec).answers(inputs, outputs) if hasattr(kind, "rows") else outputs)

    def describes() -> None:
        found = checked_answer("probe", system.monitor.features(situation.old, situation.new, sample.seen.tests))
        expect(found.keys() >= sample.seen.tests.keys(), "its features leave out a tested domain")
        checked_answer("measure", system.monitor.drift([each.input for each in sample.tests], situation.new))
        checked_answer("measure", sample.features)
        objection = system.monitor.objection(sample.scored.outputs, sample.tests)
        expect(isinstance(objection, str | None), f"its objection is {objection!r}")

    def steps() -> None:
        timeline = sample.seen.timeline
        assert timeline
        expect([*sample.seen.tests] == [GENERAL], f"a stream has the one domain {GENERAL!r}")
        if not timeline.steps:
            raise CannotRun("the sample holds no whole step")
        expect([*timeline.steps] == sorted(timeline.steps), "its steps are not oldest first")
        expect(timeline.now > max(timeline.steps), "the step in progress is among the labelled ones")
        ids = [each.id for step in timeline.steps.values() for each in step]
        expect(len(ids) == len({*ids}), "an example is in two steps")

    yield "it keeps its base on a restart", restarts
    yield "its answers are JSON", answers
    yield "its monitor gives features and drift", describes
    if system.stream:
        yield "its steps are in order", steps


def _of_the_split(sample: Sample) -> Checks:
    monitor, in_force = sample.system.monitor, sample.seen.tests

    def tested(split: Split) -> list[Example]:
        return [each for found in split.tests.values() for each in found]

    def sound(examples: Sequence[Example], tests: Mapping[str, Sequence[Example]]) -> Split:
        split = monitor.split(examples, tests)
        shared = {each.id for each in tested(split)} & {each.id for each in split.training}
        expect(not shared, f"{len(shared)} examples are both tests and training")
        tried = {each.id for each in tested(split)} & {each.id for each in examples if each.tried}
        expect(not tried, f"{len(tried)} tried examples are tests")
        for domain, found in split.tests.items():
            expect(len(found) >= MIN_TEST_EXAMPLES, f"{domain} has {len(found)} tests; the gate needs more")
        return split

    def apart() -> None:
        examples = sample.examples()
        expect(tested(sound(examples, {})) == tested(sound(examples, {})), "the same examples gave other tests")
        sound(examples, in_force)

    def never_tried() -> None:
        """Supplied tests are never trained on, so they are never tried either."""
        for every in (1, 2):
            examples = [replace(it, tried=not it.supplied_test and not it.id % every) for it in sample.examples()]
            sound(examples, {})

    yield "its split keeps tests and training apart", apart
    yield "its split never makes a tried example a test", never_tried
    yield "its split takes no examples at all", lambda: sound([], {})
