"""Where a tactic would begin on a domain, and the forecast of one that can be rehearsed."""

from collections.abc import Mapping, Sequence
from typing import Any

from tunegate.controller import gate
from tunegate.controller.analysis import Circumstances, Opportunity, opportunity_of
from tunegate.controller.guard import Guarded
from tunegate.controller.monitor import Census, Observation
from tunegate.controller.records import Verdict
from tunegate.controller.scored import score_outputs
from tunegate.core import Example, Forecast, Start, Survey
from tunegate.core.memory import input_key


def survey_of(seen: Observation, domain: str, insisted: bool, census: Census | None = None) -> Survey:
    spec, knowledge, metric = seen.system.spec, seen.workspace.knowledge, seen.system.metrics[0]

    def quality(version: str, tested: str) -> float:
        stored = knowledge.scores.matrix(spec, seen.generation, {tested: version}).get(metric.name)
        return stored[tested] if stored else seen.scored(version, tested).scores[metric.name]

    def unlabelled() -> list[Any]:
        inputs = knowledge.traffic.inputs(spec.name, domain)
        return [each for each in inputs if not knowledge.examples.count_of(spec.name, [input_key(each)])]

    def score(outputs: Sequence[Any], examples: Sequence[Example]) -> float:
        return metric.score(metric.statistics(outputs, examples).sum(0))

    return Survey(
        (census or seen).situation(domain),
        seen.tests,
        unlabelled,
        seen.scorer.outputs,
        quality,
        score,
        insisted,
    )


def start_of(seen: Observation, tactic: Guarded, domain: str, insisted: bool) -> Start | None:
    """None if it has nothing to offer, or has made just that version before."""
    situation = seen.situation(domain)
    if not hasattr(tactic, "start"):
        return Start(situation.versions.serving, situation) if situation.new else None
    shelf = situation.versions
    made = [it for it in shelf.records if it.domain == domain and not it.withdrawn]
    if made and made[-1].tactic == tactic.name and made[-1].name not in shelf.names and not insisted:
        return None  # it was rolled back, and nothing has been made for the domain since
    start: Start | None = tactic.start(survey_of(seen, domain, insisted))
    earlier = ((it.parent, it.note) for it in made if it.tactic == tactic.name)
    if start and start.note and not insisted and (start.parent, start.note) in earlier:
        return None
    return start


def rehearsed(seen: Observation, tactic: Guarded, start: Start, around: Circumstances) -> Opportunity:
    """The gate is put to the outputs that the version would give, so the forecast is a point."""
    domain, release = start.situation.domain, seen.workspace.knowledge.inventory.release(seen.system.spec)
    state = start.parent, start.note, seen.generation
    kept_in, verdicts = seen.system.rehearsals.get((tactic.name, domain), (None, {}))
    if kept_in != state or any(it.against != release.version_for(tested) for tested, it in verdicts.items()):
        verdicts = _verdicts(seen, tactic, start, {it: release.version_for(it) for it in seen.tests})
        seen.system.rehearsals[tactic.name, domain] = state, verdicts
    metrics = [each.name for each in seen.system.metrics]
    gains = {it: verdicts[it].gains() if it in verdicts else dict.fromkeys(metrics, 0.0) for it in seen.tests}
    won = [it for it, verdict in verdicts.items() if verdict.better]
    steps = [{m: sum(weights[it] * gains[it][m] for it in won) for m in metrics} for weights in around.weights]
    return opportunity_of(
        tactic.name,
        start,
        tactic.terms(start.situation),
        around,
        lambda step, since: [steps[step]] * 3 if since is None else None,
        features={it: {"count.new": float(len(start.situation.new))} for it in seen.tests},
        basis=dict.fromkeys(seen.tests, "rehearsal"),
        forecasts={m: {it: Forecast.certain(gain[m]) for it, gain in gains.items()} for m in metrics},
    )


def _verdicts(seen: Observation, tactic: Guarded, start: Start, serving: Mapping[str, str]) -> dict[str, Verdict]:
    def work() -> dict[str, Verdict]:
        found = tactic.part.rehearse(start, survey_of(seen, start.situation.domain, False))
        scored = {
            it: score_outputs(seen.system.metrics, [*outputs], seen.tests[it]) for it, outputs in found.items()
        }
        return {it: gate.verdict(seen, each, serving[it], it, start.among) for it, each in scored.items()}

    return tactic.attempt(work)
