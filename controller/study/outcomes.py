"""What the gate would have said of a study's versions, and the FID that follows."""

from collections.abc import Iterator
from functools import cache
from statistics import fmean

import numpy as np

from tunegate.controller.gate import ALPHA, gain_bounds
from tunegate.controller.records import Verdict
from tunegate.controller.study.backfill import remaining
from tunegate.controller.study.folder import Study
from tunegate.controller.study.records import Check
from tunegate.core import Impact, Metric, TunegateError
from tunegate.core.registry import Registry


class Outcomes:
    def __init__(self, study: Study, metric: Metric) -> None:
        self.study, self.design, self.metric = study, study.design, metric
        self.domains = list(study.design.tests)
        self.verdict, self.impacts = cache(self._verdict), cache(self._impacts)
        self.features = cache(lambda after, step: study.span(after, step).features)

    def quality(self, version: str, domain: str) -> float:
        return self.study.trial(version).results[domain].scores[self.metric.name]

    def fid(self) -> list[Impact]:
        """In time order. A span of several links stands for nothing if the chain left one of them out."""
        return [row for after, step in self._faithful_spans() for row in self.impacts(after, step)]

    def checks(self) -> dict[str, dict[str, float]]:
        """How far versions that were made again in one go are from their chain's, on average over the domains."""
        found: dict[str, list[tuple[float, bool]]] = {"seeds": [], "spans": [], "spans_past_harmful_data": []}
        finished, faithful = self.study.finished("trials"), set(self._faithful_spans())
        for link in self.design.links:
            for check in (Check(after=after, step=link.step) for after in self.design.starts(link)):
                if check.name in finished:
                    long = "spans" if (check.after, check.step) in faithful else "spans_past_harmful_data"
                    found[long if len(self.design.between(check.after, link)) > 1 else "seeds"] += [
                        (self.quality(check.name, domain) - self.quality(link.name, domain), domain == link.domain)
                        for domain in self.domains
                    ]
        return {
            sort: {
                "runs": sum(own for _, own in gaps),
                "mean_distance": fmean(abs(gap) for gap, _ in gaps),
                "own_domain_distance": fmean(abs(gap) for gap, own in gaps if own),
                "own_domain_lead": fmean(gap for gap, own in gaps if own),
            }
            for sort, gaps in found.items()
            if gaps
        }

    def _faithful_spans(self) -> Iterator[tuple[int, int]]:
        for link in self.design.links:
            for after in self.design.starts(link):
                inside = self.design.between(after, link)
                if len(inside) == 1 or not any(self.study.trial(each.name).harmful for each in inside):
                    yield after, link.step

    def _verdict(self, version: str, against: str, domain: str) -> Verdict:
        candidate, incumbent = (self.study.trial(each).results[domain] for each in (version, against))
        statistics = np.array(candidate.statistics), np.array(incumbent.statistics)
        low, high = gain_bounds(self.metric, *statistics, ALPHA / len(self.domains))
        return Verdict(
            against=against,
            examples=len(candidate.statistics),
            before=incumbent.scores,
            after=candidate.scores,
            low=low,
            high=high,
            objection=candidate.objection,
        )

    def _impacts(self, after: int, step: int) -> list[Impact]:
        link, parent = self.study.links[step], self.study.parent(after)
        inside, trial = self.design.between(after, link), self.study.trial(link.name)
        features = self.features(after, step)
        return [
            Impact(
                decision=step,
                first=inside[0].step,
                runs=len(inside),
                tactic=self.design.tactic,
                parent=parent,
                recipe=trial.recipe,
                trained_domain=link.domain,
                domain=domain,
                features=features[domain],
                gains=verdict.gains(),
                margin=verdict.margin,
                promoted=verdict.better,
                seconds=trial.seconds if len(inside) == 1 else None,
            )
            for domain in self.domains
            for verdict in [self.verdict(link.name, parent, domain)]
        ]


def finished_outcomes(study: Study, registry: Registry) -> Outcomes:
    if remaining(study, 0):
        raise TunegateError(f"The study in {study.path} is not finished. Run its 'tunegate backfill' again.")
    return Outcomes(study, registry.metrics[study.design.metrics[0]])
