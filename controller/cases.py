"""Gathers from a live system what the analysis needs."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from tunegate.controller.analysis import Case, Table
from tunegate.controller.experience import Experience, Stock
from tunegate.controller.features import Parent, measure
from tunegate.controller.forecasting import answer, told
from tunegate.controller.guard import Guarded
from tunegate.controller.monitor import WEEK_SECONDS, Census, Observation
from tunegate.controller.workspace import Activity, System, Workspace
from tunegate.core import BASE, Features, Question, Settings, Start
from tunegate.core.registry import Registry
from tunegate.core.snapshot import version_folder
from tunegate.fip.background import Library
from tunegate.fip.cards import Deck, read_pack


def shipped_decks(registry: Registry, settings: Settings) -> list[Deck]:
    return [deck for path in registry.cards if settings.loop.cards for deck in _shipped(path)]


@lru_cache
def _shipped(path: Path) -> Sequence[Deck]:
    return read_pack(path).decks


def experience_of(workspace: Workspace, system: System, tactic: Guarded) -> Experience:
    """Its predictors are fitted again only once there is more to learn from."""
    spec, knowledge, tactic = (
        system.spec,
        workspace.knowledge,
        system.tactics.get(getattr(tactic, "learns_like", ""), tactic),
    )
    state = knowledge.history.last_impact(spec), knowledge.decks.state(spec.name)
    if (kept := system.experience.get(tactic.name)) and kept[0] == state:
        return kept[1]
    foreign, own = knowledge.decks.sorted_for(spec)
    impacts = [*(each for each in own if each.tactic == tactic.name), *knowledge.history.impacts(spec, tactic.name)]
    library = Library([*shipped_decks(workspace.registry, workspace.settings), *foreign], spec, tactic.name)
    experience = Experience(tactic.name, tactic.prior, impacts, library, [each.name for each in system.metrics])
    system.experience[tactic.name] = state, experience
    return experience


def stock_of(census: Census, domain: str) -> Stock:
    passed_over = census.workspace.knowledge.history.passed_over(census.system.spec.name).get(domain)
    return Stock(domain, len(census.situations[domain].new), census.tried[domain], passed_over)


def case_of(seen: Observation, tactic: Guarded, start: Start, step_seconds: float) -> Case:
    workspace, system, situation = seen.workspace, seen.system, start.situation
    spec, knowledge = system.spec, workspace.knowledge
    release = knowledge.inventory.release(spec)
    name, domain = start.parent, situation.domain
    grandparent = next((each.parent for each in knowledge.inventory.versions(spec) if each.name == name), BASE)

    def scores(version: str) -> dict[str, Mapping[str, float]]:
        return {tested: seen.scored(version, tested).scores for tested in seen.tests}

    on_tests = {tested: seen.scored(name, tested) for tested in seen.tests}
    state = name, seen.generation, *(hash(tuple(it.id for it in part)) for part in (situation.new, situation.old))
    measured_in, features = system.features.get((tactic.name, domain), (None, {}))
    if measured_in != state:
        forebears = {"base": scores(BASE), "parent": scores(grandparent)}
        with version_folder(workspace.store, spec.name, name) as folder:
            system.activity = Activity(doing=f"weighing the new data of {domain}")
            parent = Parent(folder, lambda examples: seen.scorer.score(name, examples), on_tests, forebears)
            tools = system.monitor, tactic, system.metrics, workspace.threads, system.sources
            features = measure(situation, seen.tests, parent, *tools)
        system.features[tactic.name, domain] = state, features

    served = {tested: seen.scored(release.version_for(tested), tested).scores for tested in seen.tests}
    arrivals = knowledge.examples.arrivals(spec.name, domain, time.time() - WEEK_SECONDS)
    return Case(
        replace(stock_of(seen, domain), new=len(situation.new)),
        len(situation.old),
        name,
        tactic.terms(situation),
        arrivals * step_seconds / WEEK_SECONDS,
        features,
        {
            it: {metric: on_tests[it].scores[metric] - score for metric, score in served[it].items()}
            for it in served
        },
        *_told(system, experience_of(workspace, system, tactic), features, domain, workspace.settings.loop.horizon),
        tactic.name,
    )


def _told(
    system: System, experience: Experience, features: Mapping[str, Features], domain: str, horizon: int
) -> tuple[list[Table], float | None]:
    if not system.predictor:
        return [], None
    tables: list[Table] = [{} for _ in range(horizon)]
    asked = {
        tested: Question(system.spec, experience.tactic, experience.prior, experience.impacts, found, horizon)
        for tested, found in features.items()
    }
    for tested, question in asked.items():
        for table, step in zip(tables, told(system.predictor, "gains", question), strict=True):
            for metric, forecast in step.items():
                table.setdefault(metric, {})[tested] = forecast
    return tables, answer(system.predictor, "seconds", asked[domain])
