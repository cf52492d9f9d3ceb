"""Monitor, for a live stream: scores the steps whose labels have come, and gathers what the analysis needs."""

import zlib
from functools import cached_property, partial

from tunegate.controller.analysis import Opportunity
from tunegate.controller.forecasting import added_features, finite
from tunegate.controller.guard import Guarded
from tunegate.controller.monitor import Observation
from tunegate.controller.streams.aid import LONGEST_LOOK_AHEAD, all_rows, own_rows
from tunegate.controller.streams.foresight import Foresight
from tunegate.controller.streams.roots import Served, certainty, promise, root_features, sketch_scored
from tunegate.controller.workspace import Activity
from tunegate.core import BASE, NOP, Features, Impact, Probe, Situation, Utility
from tunegate.core.records import GENERAL
from tunegate.fip.streams.climate import climate_features


class Present:
    def __init__(self, seen: Observation) -> None:
        assert seen.system.stream and seen.timeline
        self._seen, self._system, self._monitor = seen, seen.system, seen.system.stream
        self._knowledge, self._spec, self._timeline = seen.workspace.knowledge, seen.system.spec, seen.timeline
        self.serving = self._knowledge.inventory.release(self._spec).version_for(GENERAL)
        self._first_steps = {BASE: min([0, *self._timeline.steps])}
        self._first_steps |= {it.name: it.first_step or 0 for it in self._knowledge.inventory.versions(self._spec)}
        if not self._spec.served_elsewhere:
            latest = next(reversed(self._first_steps))
            # Where steps are counted in rows, older history moves their numbers.
            trained = (number for number, step in self._timeline.steps.items() if step[0].tried and step[-1].tried)
            self._first_steps[latest] = max(self._first_steps[latest], 1 + max(trained, default=-1))
        self._score_steps()
        self.lack = self._lack()
        if not self.lack:
            seen.scored(self.serving, GENERAL)
            self._keep_root()

    def _lack(self) -> str | None:
        if GENERAL not in self._seen.tests:
            return f"It lacks {self._seen.missing_tests.get(GENERAL, 0):,} labelled rows for a test set."
        if self._spec.served_elsewhere and max(self._timeline.steps, default=0) < self._first_steps[self.serving]:
            return f"No whole step of {self.serving}, which was reported last, has its labels yet."
        return None

    def _score_steps(self) -> None:
        steps, stored, system = self._timeline.steps, self._knowledge.steps, self._system
        stored.set_climates(self._spec, {number: self._monitor.climate(it) for number, it in steps.items()})
        wanted = {(self.serving, number) for number in steps}
        for row, made in own_rows(self._seen.workspace, system):
            ahead = range(int(row.features["step"]), int(row.features["step"]) + LONGEST_LOOK_AHEAD)
            wanted |= {(version, number) for version in (row.parent, made) if version for number in ahead}
        settings, stamps = self._spec.model_dump_json(), stored.stamps(self._spec)
        for version, number in sorted(wanted):
            if number in steps and self._answered(version, number):
                # A step is scored again when labels are added to it or corrected, or a setting changes.
                stamp = zlib.crc32(f"{settings} {sum(each.id for each in steps[number])}".encode())
                if stamps.get((version, number)) != stamp:
                    scores = self._seen.scorer.score(version, steps[number]).scores
                    stored.set_quality(self._spec, version, number, stamp, scores)

    def _answered(self, version: str, step: int) -> bool:
        """Whether its quality in that step can be known."""
        first = self._first_steps[version]
        later = (each for each in self._first_steps.values() if each > first and self._spec.served_elsewhere)
        # The step before another one's first is shared by both.
        return first <= step < min(later, default=step + 2) - 1

    @cached_property
    def root(self) -> Features:
        seen, timeline, situation = self._seen, self._timeline, self._seen.situations[GENERAL]
        served = Served(
            partial(seen.scorer.outputs, self.serving),
            seen.scored(self.serving, GENERAL),
            seen.scorer.model(self.serving).predict(timeline.unlabelled),
            self._knowledge.steps.tracks(self._spec).get(self.serving, {}),
            self._first_steps[self.serving],
        )
        found = root_features(situation, seen.tests[GENERAL], timeline, served, self._monitor, self._system.metrics)
        past = self._knowledge.steps.climates(self._spec)
        found |= climate_features(past, int(found["age.of_labels"]), LONGEST_LOOK_AHEAD)
        return finite(found | added_features(self._system.sources, situation))

    def _keep_root(self) -> None:
        """Once a step, whatever is decided: what waiting brings is measured in any case."""
        history = self._knowledge.history
        latest = [(row.parent, row.features["step"]) for row in history.impacts(self._spec, NOP, most=1)]
        if latest != [(self.serving, self._timeline.now)]:
            history.add_impacts(self._spec, [self.row(0, NOP, self.root)])

    def row(self, decision: int, tactic: str, features: Features) -> Impact:
        """Of something that the gate has not judged."""
        return Impact(
            decision=decision,
            tactic=tactic,
            parent=self.serving,
            recipe={},
            trained_domain=GENERAL,
            domain=GENERAL,
            features=features,
            gains={},
            margin=0,
            promoted=tactic != NOP,
        )

    @cached_property
    def foresight(self) -> Foresight:
        workspace, system = self._seen.workspace, self._system
        metrics, rows = [each.name for each in system.metrics], all_rows(workspace, system)
        return Foresight(self._spec, metrics, self.root, rows, workspace.settings.loop.horizon, system.predictor)

    def promised_by(self, tactic: Guarded) -> Features | None:
        """None if it sketches, and has nothing to offer."""
        seen, situation, found = self._seen, self._seen.situations[GENERAL], Features()
        tests, metrics, threads = seen.tests[GENERAL], self._system.metrics, seen.workspace.threads
        self._system.activity = Activity(doing=f"weighing {tactic.name}")
        if hasattr(tactic, "probe"):
            with situation.versions.folder(self.serving) as folder:
                found = finite(tactic.probe(Probe(situation, folder, seen.tests, threads)).get(GENERAL, {}))
        if sketched := tactic.attempt(lambda: sketch_scored(tactic.part, situation, tests, metrics, threads)):
            leads, tally = promise(sketched, seen.scored(self.serving, GENERAL))
            return found | leads | ({} if self._spec.served_elsewhere else certainty(tally, metrics[0]))
        return found if found or not hasattr(tactic, "sketch") else None

    def opportunity(
        self, tactic: Guarded, features: Features, situation: Situation, utility: Utility
    ) -> Opportunity:
        asked = self.foresight.gains(tactic.part, features)
        return self.foresight.opportunity(asked, tactic.terms(situation), utility, self.serving)
