"""Small systems to try a part on. Each is founded and observed by the controller's own code, without Ray."""

import copy
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import Field, JsonValue

from tunegate.cli.fraud_stream import MERCHANTS, as_csv, transactions
from tunegate.cli.kit.findings import CannotRun, expect
from tunegate.controller.features import Parent, measure
from tunegate.controller.knowledge import Knowledge
from tunegate.controller.monitor import Observation
from tunegate.controller.registration import register_systems
from tunegate.controller.scored import score_outputs
from tunegate.controller.streams.present import Present
from tunegate.controller.workspace import Workspace
from tunegate.core import Example, Features, Job, Model, Recipe, Section, Settings, Situation, Tactic, Unit
from tunegate.core.home import Home
from tunegate.core.readers import placed
from tunegate.core.registry import Registry
from tunegate.core.settings import LoopSettings, SystemSettings

_NAME = "sample"
_FIRST_WEEKS = 3
_WEEKS = [MERCHANTS[-2:]] * _FIRST_WEEKS + [MERCHANTS[:2]] * 2  # fraud moves, so there is something to learn

_Pairs = list[tuple[JsonValue, JsonValue]]


class Supplied(Section):
    """What a kind's `sample()` returns."""

    options: dict[str, Any] = Field(default_factory=dict)
    examples: _Pairs
    tests: _Pairs = Field(default_factory=list)


class Sample:
    """A system with a served version, a test set and new examples."""

    def __init__(self, workspace: Workspace) -> None:
        self.system = workspace.system(_NAME)
        self.system.sources = []  # another plugin's fault is not that of the part under test
        self.seen = Observation(workspace, self.system)
        expect(self.seen.tests, f"its examples give no test set: it lacks {dict(self.seen.missing_tests)}")
        self.domain, self.tests = next(iter(self.seen.tests.items()))
        self._situation = self.seen.situations[self.domain]
        expect(self._situation.new, "its examples leave nothing to learn from beside the test set")
        self.served = self._situation.versions.load()
        self.scored = self.seen.scored(self._situation.versions.serving, self.domain)

    def situation(self) -> Situation:
        """A copy, so that a part that changes it spoils no other check."""
        known = self._situation
        spec, new, old = copy.deepcopy((known.spec, known.new, known.old))
        return replace(known, spec=spec, new=new, old=old)

    def run(self, tactic: Tactic, situation: Situation | None = None) -> tuple[Model, Recipe]:
        """Executes the tactic, and loads the version that it wrote."""
        situation, home = situation or self.situation(), self.seen.workspace.settings.home
        output, shelf = Path(tempfile.mkdtemp(dir=home)), situation.versions
        with shelf.folder(shelf.serving) as parent:
            recipe = tactic.execute(Job(situation, parent, output, 1, 0, lambda _: None))
        expect(any(path.is_file() for path in output.rglob("*")), "it wrote nothing into job.output")
        return self.system.kind.load(self.system.spec, 1).with_version(output), recipe

    def outputs(self, model: Model) -> list[Any]:
        outputs = model.predict([each.input for each in copy.deepcopy(self.tests)])
        expect(len(outputs) == len(self.tests), f"it gave {len(outputs)} outputs for {len(self.tests)} inputs")
        return outputs

    def quality(self, model: Model) -> dict[str, float]:
        """On the test set, by metric."""
        return score_outputs(self.system.metrics, self.outputs(model), self.tests).scores

    @cached_property
    def features(self) -> Features:
        """What a predictor is told."""
        if self.system.stream:
            return Present(self.seen).root
        seen, system, serving = self.seen, self.system, self._situation.versions.serving
        on_tests = {domain: seen.scored(serving, domain) for domain in seen.tests}
        forebears = {each: {domain: it.scores for domain, it in on_tests.items()} for each in ("base", "parent")}
        parent = Parent(None, lambda examples: seen.scorer.score(serving, examples), on_tests, forebears)
        return measure(self._situation, seen.tests, parent, system.monitor, None, system.metrics, 1)[self.domain]

    def examples(self) -> list[Example]:
        """All of them, oldest first."""
        stored, spec = self.seen.workspace.knowledge.examples, self.system.spec
        return stored.newest(spec, self.system.stream.window)[0] if self.system.stream else stored.in_view(spec)


def found_sample(kind: str, registry: Registry, settings: Settings, closers: ExitStack) -> Sample:
    supplier, rows = registry.kinds[kind], list[Any]()
    home = Path(closers.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
    if hasattr(supplier, "sample"):
        given = Supplied.model_validate(supplier.sample())
        faults = (supplier.fault(*pair) for pair in (*given.examples, *given.tests))
        expect(not (fault := next(filter(None, faults), None)), f"it refuses one of its own examples: {fault}")
    elif kind in ("classifier", "external"):
        given, rows = _fraud(home, registry, logged=kind == "external")
    elif kind == "translation":
        raise CannotRun("the kit has no translation model")
    else:
        raise CannotRun(f"the kind {kind!r} has no sample() to make a system from")

    table = SystemSettings.read({**given.options, "kind": kind}, "sample")
    # Half the limit of a check, so that a tactic that uses up its time cap passes.
    loop = LoopSettings(time_cap_seconds=settings.plugin_seconds / 2, threads=1, cards=False)
    own = settings.model_copy(update={"home": home, "redis_url": None, "systems": {_NAME: table}, "loop": loop})
    knowledge = closers.enter_context(closing(Knowledge(Home(own).knowledge)))

    def store(examples: Sequence[Any], test: bool = False) -> None:
        knowledge.ledger.add_import(_NAME, placed(examples, None), "", test=test, preview=False)

    half = len(given.examples) // 2  # a stream's first version is made from what it has when it is registered
    store(given.tests, test=True)
    store(given.examples[:half])
    spec = register_systems(own.systems, own, knowledge).systems[_NAME].spec
    later: Sequence[Unit] = supplier.rows(spec).units(rows) if rows and hasattr(supplier, "rows") else []
    store([*given.examples[half:], *later])
    workspace = Workspace(own)
    closers.callback(workspace.knowledge.close)
    closers.callback(workspace.log.close)
    return Sample(workspace)


def _fraud(home: Path, registry: Registry, logged: bool) -> tuple[Supplied, list[Any]]:
    """The first weeks go into a table, and the others are returned."""
    weeks = transactions(_WEEKS, rows_a_week=1500)
    for row in (row for week in weeks for row in week if logged):
        row["score"] = round(row["amount"] / (row["amount"] + 300), 4)
    table = home / "sample.csv"
    table.write_text(as_csv([row for week in weeks[:_FIRST_WEEKS] for row in week]), encoding="utf-8")
    options: dict[str, Any] = {"table": str(table), "label": "fraud", "time": "time", "step": "7d"}
    options["metrics"] = ["fit"] if "fit" in registry.metrics else []
    options |= {"score": "score"} if logged else {"rules": [{"amount": {"min": 400}}]}
    return Supplied(options=options, examples=[]), [row for week in weeks[_FIRST_WEEKS:] for row in week]
