"""Checks of a tactic."""

import json
import math
from typing import Any

from ray import cloudpickle

from tunegate.cli.kit.bench import Bench
from tunegate.cli.kit.findings import CannotRun, Checks, expect
from tunegate.cli.kit.samples import Sample
from tunegate.core import Model, Probe, Recipe, Situation
from tunegate.core.answers import checked_answer


def check_tactic(tactic: Any, bench: Bench) -> Checks:
    def prior() -> None:
        stated = checked_answer("prior", tactic.prior)
        unknown = (
            [name for name in stated if name not in bench.registry.metrics] if isinstance(stated, dict) else []
        )
        expect(not unknown, f"there is no metric {', '.join(unknown)}")

    yield "its kinds exist", lambda: kinds_exist(tactic, bench)
    yield "its prior is sound", prior
    yield "it pickles, to reach a Ray task", lambda: pickles(tactic)
    yield from bench.on_samples("tactic", tactic, _on_sample)


def pickles(part: Any) -> None:
    cloudpickle.loads(cloudpickle.dumps(part))


def kinds_exist(part: Any, bench: Bench) -> None:
    expect(not isinstance(part.kinds, str), f"kinds is a text: write ({part.kinds!r},)")
    expect(part.kinds, "it names none")
    for kind in part.kinds:
        bench.registry.kinds[kind]


def unchanged(given: Situation, sample: Sample) -> None:
    same = sample.situation()
    for part in ("spec", "new", "old"):
        expect(getattr(given, part) == getattr(same, part), f"it changed situation.{part}")


def _on_sample(tactic: Any, sample: Sample) -> Checks:
    given, ran = sample.situation(), list[tuple[Model, Recipe]]()

    def terms() -> Any:
        return checked_answer("terms", tactic.terms(given))

    def enough_data() -> None:
        if terms().min_new > len(given.new):
            raise CannotRun(f"it needs {terms().min_new:,} new examples, and the sample has {len(given.new):,}")

    def scores(model: Model) -> None:
        quality = sample.quality(model)
        expect(all(map(math.isfinite, quality.values())), f"its outputs score {quality}")

    def probe() -> None:
        with given.versions.folder(given.versions.serving) as parent:
            checked_answer("probe", tactic.probe(Probe(given, parent, sample.seen.tests, 1)))

    def sketch() -> None:
        enough_data()
        if not (model := tactic.sketch(given, 1)):
            raise CannotRun("it has nothing to offer on the sample")
        scores(model)

    def execute() -> None:
        enough_data()
        # The sketch is how a tactic says that it is not to be run.
        if sample.system.stream and hasattr(tactic, "sketch") and not tactic.sketch(given, 1):
            raise CannotRun("its sketch has nothing to offer on the sample")
        ran.append(sample.run(tactic, given))
        scores(ran[0][0])

    def recipe() -> None:
        if not ran:
            raise CannotRun("it did not execute")
        expect(isinstance(ran[0][1], dict), f"execute returned {type(ran[0][1]).__name__}, not a dict")
        json.dumps(ran[0][1], allow_nan=False)

    yield "its terms are sound", terms
    if hasattr(tactic, "probe"):
        yield "its probe gives features", probe
    if hasattr(tactic, "sketch"):
        yield "its sketch predicts", sketch
    if hasattr(tactic, "afresh"):
        yield "its fresh model predicts", lambda: scores(tactic.afresh(given, 1, 0))
    if not sample.system.spec.served_elsewhere:  # there it is only advised
        yield "it writes a version that loads and predicts", execute
        yield "its recipe is JSON", recipe
    yield "it leaves its inputs unchanged", lambda: unchanged(given, sample)
