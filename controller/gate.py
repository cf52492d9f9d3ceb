"""The gate: a version serves a domain only where a paired bootstrap says that it is better."""

import hashlib
from collections.abc import Hashable, Mapping

import numpy as np
from numpy.typing import NDArray

from tunegate.controller.monitor import Observation
from tunegate.controller.records import Verdict
from tunegate.controller.scored import Scored
from tunegate.controller.tally import RESAMPLES, SEED, Tally
from tunegate.core import BASE, Metric
from tunegate.core.records import MIN_TEST_EXAMPLES, Release

ALPHA = 0.05
_MOST_KEPT = 2048

_kept: dict[Hashable, NDArray[np.float64]] = {}


def gain_bounds(
    metric: Metric, candidate: NDArray[np.float64], incumbent: NDArray[np.float64], alpha: float
) -> tuple[float, float]:
    """Bounds on the candidate's lead, each one-sided at `alpha`."""
    if hasattr(metric, "score_many"):
        leads = Tally.of(candidate, incumbent).leads(metric)
    else:
        leads = _resampled(metric, candidate) - _resampled(metric, incumbent)
    low, high = np.quantile(leads, [alpha, 1 - alpha])
    return float(low), float(high)


def _resampled(metric: Metric, statistics: NDArray[np.float64]) -> NDArray[np.float64]:
    """Test sets of one size get the same draws, which pairs them. A version meets many others, so it is kept."""
    key = metric.signature, statistics.shape, hashlib.blake2b(statistics.tobytes()).digest()
    if (scores := _kept.get(key)) is None:
        chance, size = np.random.default_rng(SEED), len(statistics)
        draws = (np.bincount(chance.integers(size, size=size), minlength=size) for _ in range(RESAMPLES))
        scores = np.array([metric.score(each.astype(np.float64) @ statistics) for each in draws])
        if len(_kept) >= _MOST_KEPT:
            _kept.clear()
        _kept[key] = scores
    return scores


def verdict(seen: Observation, candidate: Scored, other: str, domain: str, among: int = 1) -> Verdict:
    """With Bonferroni's correction across domains, and across the versions that it was chosen `among`."""
    tests, incumbent, alpha = seen.tests[domain], seen.scored(other, domain), ALPHA / len(seen.tests) / among
    low, high = gain_bounds(seen.system.metrics[0], candidate.statistics, incumbent.statistics, alpha)
    too_few = f"the test set has under {MIN_TEST_EXAMPLES} examples" if len(tests) < MIN_TEST_EXAMPLES else None
    return Verdict(
        against=other,
        examples=len(tests),
        before=incumbent.scores,
        after=candidate.scores,
        low=low,
        high=high,
        objection=too_few or seen.system.monitor.objection(candidate.outputs, tests),
    )


def judge(seen: Observation, version: str, against: Mapping[str, str], among: int = 1) -> dict[str, Verdict]:
    """Compares `version` with the given one in each domain."""
    return {it: verdict(seen, seen.scored(version, it), other, it, among) for it, other in against.items()}


def admit(seen: Observation, version: str, release: Release, among: int = 1) -> tuple[dict[str, Verdict], Release]:
    """The verdicts on a candidate, and the release that follows from them."""
    serving = {domain: release.version_for(domain) for domain in seen.tests}
    verdicts = judge(seen, version, serving, among)
    won = {domain: version for domain, verdict in verdicts.items() if verdict.better}
    if seen.system.stream:
        return verdicts, release.model_copy(update={"default": version} if won else {})
    sound = not any(verdict.objection for verdict in verdicts.values())
    if sound and all(_wins_in_general(seen, version, other) for other in {release.default, BASE}):
        # The domains that it did not win keep their version, so they must be named.
        changes = {"domains": release.domains | serving | won, "default": version}
        return verdicts, release.model_copy(update=changes)
    return verdicts, release.model_copy(update={"domains": release.domains | won})


def review(seen: Observation, release: Release) -> Release:
    """Puts the base model back where test sets that came later show a served version to be worse."""
    domains = dict(release.domains)
    for domain in seen.tests:
        version = release.version_for(domain)
        seen.scored(version, domain)
        if version != BASE and judge(seen, version, {domain: BASE})[domain].worse:
            domains[domain] = BASE
    if release.default != BASE and _loses_somewhere(seen, release.default, BASE):
        serving = {domain: release.version_for(domain) for domain in seen.tests}
        return release.model_copy(update={"domains": serving | domains, "default": BASE})
    return release.model_copy(update={"domains": domains})


def _loses_somewhere(seen: Observation, version: str, other: str) -> bool:
    return any(verdict.worse for verdict in judge(seen, version, dict.fromkeys(seen.tests, other)).values())


def _wins_in_general(seen: Observation, version: str, other: str) -> bool:
    candidate, incumbent = (
        np.concatenate([seen.scored(each, domain).statistics for domain in seen.tests]) for each in (version, other)
    )
    low, _ = gain_bounds(seen.system.metrics[0], candidate, incumbent, ALPHA)
    return low > 0 and not _loses_somewhere(seen, version, other)
