"""Analyze, for a stream: its quality in each step ahead, with each tactic and without. A replay comes here too."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tunegate.controller.analysis import Opportunity, price_of
from tunegate.controller.forecasting import NOTHING, answer, priors, told
from tunegate.controller.mdp import Option, split_latency
from tunegate.controller.records import Prospect
from tunegate.core import NOP, Features, Forecast, Impact, Question, Spec, Tactic, Terms, Utility
from tunegate.core.records import GENERAL
from tunegate.fip.durations import expected_seconds
from tunegate.fip.streams.promotion import chance_of_promotion
from tunegate.fip.streams.ripple import Ripple

_BUILT_IN = Ripple()


class Foresight:
    def __init__(
        self,
        spec: Spec,
        metrics: Sequence[str],
        root: Features,
        impacts: Sequence[Impact],
        horizon: int,
        predictor: Any = None,
    ) -> None:
        self._metrics, self._predictor = metrics, predictor
        self._question = Question(spec, NOP, dict.fromkeys(metrics, NOTHING), impacts, root, horizon)
        self.course, _ = self._forecast("course", self._question)

    def gains(self, tactic: Tactic, features: Features) -> tuple[Question, list[dict[str, Forecast]], str]:
        """Also says which predictor answered."""
        question = replace(
            self._question,
            tactic=tactic.name,
            prior=priors(tactic.prior, self._metrics),
            impacts=[row for row in self._question.impacts if row.tactic == tactic.name],
            features=self._question.features | features,
            waiting=self.course,
        )
        return question, *self._forecast("gains", question)

    def _forecast(self, method: str, question: Question) -> tuple[list[dict[str, Forecast]], str]:
        steps = told(self._predictor, method, question)
        basis = self._predictor.name if any(steps) else _BUILT_IN.name
        if any(len(step) < len(self._metrics) for step in steps):
            steps = [
                {**usual, **step} for usual, step in zip(getattr(_BUILT_IN, method)(question), steps, strict=True)
            ]
        return steps, basis

    def opportunity(
        self,
        asked: tuple[Question, Sequence[Mapping[str, Forecast]], str],
        terms: Terms,
        utility: Utility,
        parent: str,
    ) -> Opportunity:
        """A later start is taken to bring, in each step, what one now would. A second one brings nothing more."""
        question, gains, basis = asked
        new, old = (int(question.features[f"count.{each}"]) for each in ("new", "old"))
        seconds = answer(self._predictor, "seconds", question)
        terms = replace(terms, seconds=seconds or expected_seconds(question.impacts, new, terms.seconds))
        table = [[{metric: it[branch] for metric, it in step.items()} for branch in range(3)] for step in gains]
        latency, late = split_latency(terms.latency or 0)
        option = Option(
            question.tactic,
            price_of(terms, utility),
            latency,
            lambda step, since: table[step] if since is None else None,
            late=late,
            varies=True,
            chance=chance_of_promotion(question.features, question.impacts) if basis == _BUILT_IN.name else 1.0,
        )
        prospect = Prospect(
            tactic=question.tactic,
            domain=GENERAL,
            parent=parent,
            new=new,
            old=old,
            price=option.price,
            seconds=terms.seconds,
            latency_steps=latency,
            exploring=None,
            promotion=option.chance,
            features={GENERAL: question.features},
            basis={GENERAL: basis},
            forecasts={metric: {GENERAL: it} for metric, it in gains[0].items()},
            gain=dict(gains[0]),
        )
        return Opportunity(prospect, option)
