"""Monitor: a system's data, test sets, quality and traffic as they stand."""

import itertools
import time
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace

from tunegate.controller.knowledge.examples import MOST_OLD_A_DOMAIN
from tunegate.controller.scoring import Scored, Scorer
from tunegate.controller.workspace import System, Workspace
from tunegate.core import Example, Outlook, Situation, Split

_PRIOR_TRAFFIC = 20  # for each domain, so that the first few requests do not swing the weights
_EXAMPLES_TO_DRIFT_FROM = 1000
_WEEK_SECONDS = 7 * 24 * 3600


def domain_weights(traffic: Mapping[str, int], domains: Collection[str]) -> dict[str, float]:
    shares = {domain: traffic.get(domain, 0) + _PRIOR_TRAFFIC for domain in domains}
    return {domain: share / sum(shares.values()) for domain, share in shares.items()}


class Census:
    """How the stored examples divide. Taking one runs no model and changes nothing."""

    def __init__(self, workspace: Workspace, system: System) -> None:
        self.workspace, self.system, stored = workspace, system, workspace.knowledge.examples
        _, test_ids = stored.generation(system.spec.name)
        # Only a change of the test sets needs everything that was ever tried, to keep it out of them.
        examples, split = self._split(test_ids, all_tried=False)
        if _ids(split) != test_ids and sum(each.tried for each in examples.values()) >= MOST_OLD_A_DOMAIN:
            proposed, (examples, split) = _ids(split), self._split(test_ids, all_tried=True)
            system.never_tests |= {*itertools.chain(*proposed.values())} - {*itertools.chain(*_ids(split).values())}
        self.tests = dict(sorted(split.tests.items()))
        self.missing_tests = split.missing_tests
        new: dict[str, list[Example]] = defaultdict(list)
        old: dict[str, list[Example]] = defaultdict(list)
        harmful = stored.harmful(system.spec)
        for example in (examples[each.id] for each in split.training):
            if example.id not in harmful:
                (old if example.tried else new)[example.domain].append(example)
        self.situations = {
            domain: Situation(
                system.spec,
                domain,
                new[domain],
                old[domain][-MOST_OLD_A_DOMAIN:],
                workspace.settings.loop.time_cap_seconds,
            )
            for domain in sorted({*self.tests, *self.missing_tests})
        }
        self.tried = {domain: stored.tried(system.spec, domain) for domain in self.situations}

    def _split(self, test_ids: Mapping[str, list[int]], *, all_tried: bool) -> tuple[dict[int, Example], Split]:
        system, stored = self.system, self.workspace.knowledge.examples
        in_view = stored.in_view(system.spec, itertools.chain(*test_ids.values()), all_tried=all_tried)
        examples, barred = {each.id: each for each in in_view}, () if all_tried else system.never_tests
        in_force = {domain: [examples[id] for id in ids if id in examples] for domain, ids in test_ids.items()}
        marked = [replace(each, tried=True) if each.id in barred else each for each in in_view]
        return examples, system.monitor.split(marked, in_force)


def _ids(split: Split) -> dict[str, list[int]]:
    return {domain: [each.id for each in found] for domain, found in split.tests.items()}


class Observation(Census):
    """A census whose test sets are fixed as a generation, with the means to score on them."""

    def __init__(self, workspace: Workspace, system: System) -> None:
        super().__init__(workspace, system)
        self.generation = workspace.knowledge.examples.fix_tests(system.spec.name, self.tests)
        self.weights = domain_weights(workspace.knowledge.traffic.counts(system.spec.name), self.tests)
        self.utility = workspace.registry.utility
        if within := getattr(self.utility, "within", None):
            rate = workspace.knowledge.traffic.inputs_a_second(system.spec.name)
            self.utility = within(Outlook(rate, workspace.settings.loop.horizon))
        self.scorer = Scorer(workspace, system)
        self._scored: dict[tuple[str, str], Scored] = {}

    def weights_ahead(self, step_seconds: float) -> list[dict[str, float]]:
        """For each step of the horizon: the week's weights, or those of the same time last week."""
        loop, traffic = self.workspace.settings.loop, self.workspace.knowledge.traffic
        if loop.weights == "steady":
            return [self.weights] * loop.horizon
        starts = (time.time() - _WEEK_SECONDS + step * step_seconds % _WEEK_SECONDS for step in range(loop.horizon))
        counts = (traffic.counts(self.system.spec.name, start, start + step_seconds) for start in starts)
        return [domain_weights(each, self.tests) if each else self.weights for each in counts]

    def scored(self, version: str, domain: str) -> Scored:
        """One column of the version's quality matrix."""
        if (version, domain) not in self._scored:
            scored = self._scored[version, domain] = self.scorer.score(version, self.tests[domain])
            spec = self.system.spec
            self.workspace.knowledge.scores.set_quality(spec, version, self.generation, domain, scored.scores)
        return self._scored[version, domain]


class DriftWatch:
    """Compares each domain's latest traffic with its labelled data, or else with the system's."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._measured_at: dict[tuple[str, str], tuple[int, int]] = {}

    def refresh(self) -> None:
        knowledge = self._workspace.knowledge
        knowledge.traffic.expire(self._workspace.settings.keep_traffic_text)
        for name, system in self._workspace.systems.items():
            stored, traffic = knowledge.examples.counts(name), knowledge.traffic.counts(name)
            drift = {domain: found for domain, found in system.drift.items() if domain in traffic}
            for domain, count in traffic.items():
                amounts = count, sum(stored.values())
                if stored and not system.spec.cannot_learn and self._measured_at.get((name, domain)) != amounts:
                    known = knowledge.examples.latest(
                        name, domain if domain in stored else None, _EXAMPLES_TO_DRIFT_FROM
                    )
                    if inputs := knowledge.traffic.inputs(name, domain):
                        drift[domain] = system.monitor.drift(inputs, known)
                    self._measured_at[name, domain] = amounts
            system.drift = drift
