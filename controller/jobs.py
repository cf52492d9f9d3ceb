"""Tactics whose work is done outside, such as by translators: their forecast, and the jobs that are pending."""

import time

from tunegate.controller.analysis import Circumstances, Opportunity, aggregate, opportunity_of
from tunegate.controller.cases import experience_of
from tunegate.controller.forecasting import finite
from tunegate.controller.guard import Guarded
from tunegate.controller.monitor import Observation, domain_weights
from tunegate.controller.records import Decision
from tunegate.controller.workspace import System, Workspace
from tunegate.core import Example, Start
from tunegate.core.events import RETENTION_SECONDS
from tunegate.core.memory import input_key

_LONGEST_WAIT_SECONDS = 30 * 24 * 3600
_SHARE_THAT_FULFILS = 0.5
_STAND_INS_FOR_TESTS = 400


def job_name(id: int | None) -> str:
    """Its files are kept as a version's are."""
    return f"job-{id}"


def requested(seen: Observation, tactic: Guarded, start: Start, around: Circumstances) -> Opportunity:
    """Nothing here has a label: `start` holds the inputs to be labelled, and traffic stands in for the tests."""
    system, situation, domain = seen.system, start.situation, start.situation.domain
    traffic, experience = seen.workspace.knowledge.traffic, experience_of(seen.workspace, system, tactic)
    wanted = {input_key(each.input) for each in situation.new}
    others = [each for each in traffic.inputs(system.spec.name, domain) if input_key(each) not in wanted]
    tests = [Example(0, domain, each, None) for each in others[-_STAND_INS_FOR_TESTS:]] or situation.new
    features = system.monitor.features(situation.old, situation.new, {domain: tests})[domain]
    features = finite(features) | {
        "count.new": len(situation.new),
        "count.old": len(situation.old),
        "own_domain": 1.0,
    }

    metric, predictors = experience.metrics[0], experience.reference_free
    forecast, margin = experience.prior[metric], 0.0
    if predictors.ready:
        [forecast], margin = predictors.predict(domain, domain, [features]), predictors.margin(domain, features)
    counts = traffic.counts(system.spec.name)
    weight = domain_weights(counts, {*counts, *seen.tests})[domain]
    found = aggregate({metric: {domain: forecast}}, {domain: weight}, {domain: margin}, certain=False)
    gains = [dict.fromkeys(experience.metrics, 0.0) | dict(gain) for gain in found]
    return opportunity_of(
        tactic.name,
        start,
        experience.timed(tactic.terms(situation), len(situation.new)),
        around,
        lambda _, since: gains if since is None else None,
        features={domain: features},
        basis={domain: "reference-free" if predictors.ready else "prior"},
        forecasts={metric: {domain: forecast}},
    )


def pending(workspace: Workspace, system: System) -> list[Decision]:
    """Closes those whose labels have come, or never will."""
    history, name = workspace.knowledge.history, system.spec.name
    for decision in history.in_state("pending", name):
        age, keys = time.time() - (decision.started or 0), [*map(bytes.fromhex, decision.awaited)]
        if workspace.knowledge.examples.count_of(name, keys) >= _SHARE_THAT_FULFILS * len(keys):
            decision.state = "fulfilled"
        elif age > _LONGEST_WAIT_SECONDS:
            decision.state = "lapsed"
        if decision.state != "pending" or age > RETENTION_SECONDS:  # its files hold traffic
            workspace.store.remove_version(name, job_name(decision.id))
            history.save(decision)
    return history.in_state("pending", name)
