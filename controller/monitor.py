"""Monitor: a system's data, test sets, quality and traffic as they stand."""

import itertools
import time
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from tunegate.controller.knowledge.examples import MOST_OLD_A_DOMAIN
from tunegate.controller.knowledge.lineage import holding, rolled_back
from tunegate.controller.offerings import ready_made
from tunegate.controller.scored import Scored
from tunegate.controller.scoring import Scorer
from tunegate.controller.workspace import System, Workspace
from tunegate.core import BASE, Example, Shelf, Situation, Split, Start, StreamMonitor, Timeline
from tunegate.core.records import GENERAL

_PRIOR_TRAFFIC = 20  # for each domain, so that the first few requests do not swing the weights
WEEK_SECONDS = 7 * 24 * 3600


def domain_weights(traffic: Mapping[str, int], domains: Collection[str]) -> dict[str, float]:
    shares = {domain: traffic.get(domain, 0) + _PRIOR_TRAFFIC for domain in domains}
    return {domain: share / sum(shares.values()) for domain, share in shares.items()}


class Census:
    """How the stored examples divide. Taking one runs no model and changes nothing."""

    def __init__(self, workspace: Workspace, system: System, *, everything: bool = False) -> None:
        """Of the examples that were tried it reads only the newest, unless asked for `everything`."""
        self.workspace, self.system, stored = workspace, system, workspace.knowledge.examples
        _, test_ids = stored.generation(system.spec.name)
        self.timeline: Timeline | None = None
        examples, split = (
            self._stream(system.stream, test_ids) if system.stream else self._corpus(test_ids, everything)
        )
        self.tests = dict(sorted(split.tests.items()))
        self.missing_tests = split.missing_tests
        new: dict[str, list[Example]] = defaultdict(list)
        old: dict[str, list[Example]] = defaultdict(list)
        harmful = stored.harmful(system.spec)
        for example in (examples[each.id] for each in split.training):
            if example.id not in harmful:
                (old if example.tried else new)[example.domain].append(example)
        self._shelf = _shelf_of(workspace, system)
        most_old = 0 if system.stream or everything else -MOST_OLD_A_DOMAIN
        self.situations = {
            domain: replace(self._empty(domain), new=new[domain], old=old[domain][most_old:])
            for domain in sorted({*self.tests, *self.missing_tests})
        }
        self.tried = {domain: stored.tried(system.spec, domain) for domain in self.situations}

    def situation(self, domain: str) -> Situation:
        """Also of a domain that has traffic and no examples."""
        return self.situations.get(domain) or self._empty(domain)

    def _empty(self, domain: str) -> Situation:
        shelf = replace(self._shelf, serving=self._shelf.release.version_for(domain))
        return Situation(self.system.spec, domain, [], [], self.workspace.settings.loop.time_cap_seconds, shelf)

    def _stream(
        self, monitor: StreamMonitor, test_ids: Mapping[str, list[int]]
    ) -> tuple[dict[int, Example], Split]:
        knowledge, spec = self.workspace.knowledge, self.system.spec
        newest, earlier = knowledge.examples.newest(spec, monitor.window)
        self.timeline = monitor.timeline(newest, earlier, knowledge.traffic.inputs(spec.name, GENERAL))
        examples = {each.id: each for each in newest}
        return examples, monitor.split(newest, _in_force(test_ids, examples))

    def _corpus(self, test_ids: Mapping[str, list[int]], everything: bool) -> tuple[dict[int, Example], Split]:
        """Only a change of the test sets needs everything that was ever tried, to keep it out of them."""
        examples, split = self._split(test_ids, all_tried=everything)
        if _ids(split) != test_ids and sum(each.tried for each in examples.values()) >= MOST_OLD_A_DOMAIN:
            proposed, (examples, split) = _ids(split), self._split(test_ids, all_tried=True)
            refused = {*itertools.chain(*proposed.values())} - {*itertools.chain(*_ids(split).values())}
            self.system.never_tests |= refused
        return examples, split

    def _split(self, test_ids: Mapping[str, list[int]], *, all_tried: bool) -> tuple[dict[int, Example], Split]:
        system, stored = self.system, self.workspace.knowledge.examples
        in_view = stored.in_view(system.spec, itertools.chain(*test_ids.values()), all_tried=all_tried)
        examples, barred = (
            {each.id: each for each in in_view},
            stored.shown(system.spec) | (set() if all_tried else system.never_tests),
        )
        marked = [replace(each, tried=True) if each.id in barred else each for each in in_view]
        return examples, system.monitor.split(marked, _in_force(test_ids, examples))


def _shelf_of(workspace: Workspace, system: System) -> Shelf:
    spec, knowledge = system.spec, workspace.knowledge
    records, releases = knowledge.inventory.versions(spec), knowledge.inventory.releases(spec)
    taken_back = rolled_back(records, releases)
    barred = taken_back | {it.name for it in records if it.withdrawn or it.ready_made}
    barred -= ready_made(spec, system.kind).keys() - taken_back
    names, tainted = (
        [it.name for it in records if it.name not in barred],
        holding(records, knowledge.examples.deleted(spec)),
    )
    return Shelf(workspace.store, system.kind, spec, workspace.threads, releases[-1], BASE, records, names, tainted)


def _in_force(test_ids: Mapping[str, list[int]], examples: Mapping[int, Example]) -> dict[str, list[Example]]:
    return {domain: [examples[id] for id in ids if id in examples] for domain, ids in test_ids.items()}


def _ids(split: Split) -> dict[str, list[int]]:
    return {domain: [each.id for each in found] for domain, found in split.tests.items()}


class Observation(Census):
    """A census whose test sets are fixed as a generation, with the means to score on them."""

    def __init__(self, workspace: Workspace, system: System) -> None:
        super().__init__(workspace, system)
        self.generation = workspace.knowledge.examples.fix_tests(
            system.spec.name, self.tests, keep_earlier=not system.stream
        )
        self.weights = domain_weights(workspace.knowledge.traffic.counts(system.spec.name), self.tests)
        self.scorer = Scorer(workspace, system)
        self.starts: dict[tuple[str, str], Start] = {}
        """By tactic and domain, of those that have been weighed."""
        self._scored: dict[tuple[str, str], Scored] = {}

    def weights_ahead(self, step_seconds: float) -> list[dict[str, float]]:
        """For each step of the horizon: the week's weights, or those of the same time last week."""
        loop, traffic = self.workspace.settings.loop, self.workspace.knowledge.traffic
        if loop.weights == "steady":
            return [self.weights] * loop.horizon
        starts = (time.time() - WEEK_SECONDS + step * step_seconds % WEEK_SECONDS for step in range(loop.horizon))
        counts = (traffic.counts(self.system.spec.name, start, start + step_seconds) for start in starts)
        return [domain_weights(each, self.tests) if each else self.weights for each in counts]

    def scored(self, version: str, domain: str) -> Scored:
        """One column of the version's quality matrix."""
        if (version, domain) not in self._scored:
            scored = self._scored[version, domain] = self.scorer.score(version, self.tests[domain])
            spec = self.system.spec
            self.workspace.knowledge.scores.set_quality(spec, version, self.generation, domain, scored.scores)
        return self._scored[version, domain]
