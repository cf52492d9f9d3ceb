"""The gate: a version serves a domain only where a paired bootstrap says that it is better."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from tunegate.controller.monitor import Observation
from tunegate.controller.records import Verdict
from tunegate.core import BASE, Metric
from tunegate.core.records import MIN_TEST_EXAMPLES, Release

ALPHA = 0.05
_RESAMPLES = 2000
_SEED = 0


def gain_bounds(
    metric: Metric, candidate: NDArray[np.float64], incumbent: NDArray[np.float64], alpha: float
) -> tuple[float, float]:
    """Bounds on the candidate's lead, each one-sided at `alpha`."""
    chance = np.random.default_rng(_SEED)
    size = len(candidate)
    gains = []
    for _ in range(_RESAMPLES):
        draws = np.bincount(chance.integers(size, size=size), minlength=size).astype(np.float64)
        gains.append(metric.score(draws @ candidate) - metric.score(draws @ incumbent))
    low, high = np.quantile(gains, [alpha, 1 - alpha])
    return float(low), float(high)


def judge(seen: Observation, version: str, against: Mapping[str, str]) -> dict[str, Verdict]:
    """Compares `version` with the given one in each domain, with Bonferroni's correction across domains."""
    verdicts = {}
    for domain, other in against.items():
        tests = seen.tests[domain]
        candidate, incumbent = seen.scored(version, domain), seen.scored(other, domain)
        alpha = ALPHA / len(seen.tests)
        low, high = gain_bounds(seen.system.metrics[0], candidate.statistics, incumbent.statistics, alpha)
        too_few = f"the test set has under {MIN_TEST_EXAMPLES} examples" if len(tests) < MIN_TEST_EXAMPLES else None
        verdicts[domain] = Verdict(
            against=other,
            examples=len(tests),
            before=incumbent.scores,
            after=candidate.scores,
            low=low,
            high=high,
            objection=too_few or seen.system.monitor.objection(candidate.outputs, tests),
        )
    return verdicts


def admit(seen: Observation, version: str, release: Release) -> tuple[dict[str, Verdict], Release]:
    """The verdicts on a candidate, and the release that follows from them."""
    serving = {domain: release.version_for(domain) for domain in seen.tests}
    verdicts = judge(seen, version, serving)
    won = {domain: version for domain, verdict in verdicts.items() if verdict.better}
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
