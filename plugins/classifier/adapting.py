"""`retrain` makes a new classifier. `replace` goes back to a stored one, or over to the user's rules."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from tunegate.core import Features, Forecast, Job, Probe, Recipe, Situation, Terms, TunegateError
from tunegate.plugins.classifier.confusion import KeptSla, confusion
from tunegate.plugins.classifier.options import FRESH_STEPS, Setup, Sla
from tunegate.plugins.classifier.steps import in_order

if TYPE_CHECKING:
    from tunegate.plugins.classifier.model import Classifier

_VERSIONS_TRIED = 8
_PRICE_OF_REPLACING = 1 / 8
_STEPS_TO_CHOOSE_ON = 0.5


def _terms(situation: Situation, price: float, latency: float) -> Terms:
    least = round(situation.spec.options["rows_a_step"] * _STEPS_TO_CHOOSE_ON)
    return Terms(situation.time_cap_seconds, price, least, latency)


class Retrain:
    name = "retrain"
    kinds = ("classifier", "external")
    prior: Mapping[str, Forecast] = {"sla": Forecast(-2, 2, 15), "tpr": Forecast(-3, 3, 20)}

    def terms(self, situation: Situation) -> Terms:
        return _terms(situation, 1, Sla.of(situation.spec).latency)

    def probe(self, asked: Probe) -> dict[str, Features]:
        """A log of scores alone gives nothing to sketch from. A new model is then as good as the first was."""
        from tunegate.plugins.classifier.model import Logged

        setup, found = Setup.of(asked.situation.spec), {domain: Features() for domain in asked.tests}
        if setup.columns.score and not (setup.columns.numbers or setup.columns.texts):
            logged, rows = (
                Logged(setup.columns.score, setup.threshold),
                [*asked.situation.old, *asked.situation.new],
            )
            fresh = setup.fresh or logged.rates_on(in_order(setup, rows)[: FRESH_STEPS * setup.rows_a_step])
            for domain, tests in asked.tests.items():
                found[domain] = {f"promise.{name}": fresh[name] - it for name, it in logged.rates_on(tests).items()}
        return found

    def sketch(self, situation: Situation, threads: int) -> Classifier | None:
        from tunegate.plugins.classifier.training import train

        setup = Setup.of(situation.spec)
        if not (setup.columns.numbers or setup.columns.texts):
            return None
        try:
            return train(setup, [*situation.old, *situation.new], 1, 0, sketch=True)
        except TunegateError:  # too few rows of a class
            return None

    def afresh(self, situation: Situation, threads: int, seed: int) -> Classifier:
        from tunegate.plugins.classifier.training import train

        return train(Setup.of(situation.spec), [*situation.old, *situation.new], threads, seed)

    def execute(self, job: Job) -> Recipe:
        model, situation = self.afresh(job.situation, job.threads, job.seed), job.situation
        model.save(job.output)
        rows = len(situation.old) + len(situation.new)
        return {"model": situation.spec.options["model"], "rows": rows, "threshold": model.threshold}


class Replace:
    name = "replace"
    kinds = ("classifier",)
    prior = Forecast(0, 0, 0)
    leaves_data_new = True

    def terms(self, situation: Situation) -> Terms:
        return _terms(situation, _PRICE_OF_REPLACING, 0)

    def sketch(self, situation: Situation, threads: int) -> Classifier | None:
        best = _best_other(situation)
        return best and best[1]

    def execute(self, job: Job) -> Recipe:
        if not (best := _best_other(job.situation)):
            raise TunegateError("there is no other stored version, and the system has no rules")
        best[1].save(job.output)
        return {"copy_of": best[0]}


def _best_other(situation: Situation) -> tuple[str, Classifier] | None:
    """Chosen on the newest rows before the test set, which is kept for the gate."""
    from tunegate.plugins.classifier.model import Classifier
    from tunegate.plugins.classifier.scorers import Rules

    setup, shelf = Setup.of(situation.spec), situation.versions
    sources: dict[str, str] = {}
    for version in shelf.records:
        copied = version.recipe.get("copy_of", version.name)
        sources[version.name] = sources.get(copied, copied)
    # A copy is the same model, so it counts as served, or as rolled back, with its source.
    barred = {source for name, source in sources.items() if name == shelf.serving or name not in shelf.names}
    names = [name for name in shelf.names if sources[name] == name and name not in barred]
    others: dict[str, Any] = {it: shelf.load(it) for it in {*names[:1], *names[1 - _VERSIONS_TRIED :]}}
    if setup.rules and "rules" not in barred:
        others["rules"] = Classifier(Rules(rules=setup.rules), 0.5)
    recent, metric = in_order(setup, situation.new)[-setup.rows_a_step :], KeptSla(setup)

    def score(other: tuple[str, Classifier]) -> tuple[float, str]:
        outputs = other[1].predict([each.input for each in recent])
        return metric.score(confusion(outputs, recent).sum(0)), other[0]

    return max(others.items(), key=score, default=None)
