"""Root look-ahead predictors (the thesis, section 5.5.1) that start from a prior, so they need no history."""

from collections import Counter
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from tunegate.core import Forecast, Forecasts, Impact, Question
from tunegate.fip.feature_sets import among
from tunegate.fip.regressors import Values
from tunegate.fip.streams.lines import Prior, fitted
from tunegate.fip.streams.scale import angle, score

_95TH = NormalDist().inv_cdf(0.95)
_PERCENTILES = np.array([-_95TH, 0, _95TH])
_MOST_ROWS = 1500
_ROWS_FOR_NOISE = 8
_LEAST_NOISE = 0.002

# Prior coefficients, and their standard deviations.
_COURSE = {
    "way back to the usual": (0.15, 0.3),
    "its part that is noise": (0.7, 0.4),
    "test set's lead": (0.15, 0.2),
}
_TREND, _CLIMATE = (0.0, 0.1), (0.0, 2.0)
_PROMISED = {"promise": (0.75, 0.25), "test set's luck": (0.3, 0.2), "way back to fresh": (0.25, 0.15)}
_STATED, _CONSTANT = (1.0, 1.0), (0.0, 0.25)

_DOUBT = 1.0
_FADING = 0.9
_SPREAD = 1.2, 0.2


class Ripple:
    name = "ripple"

    def course(self, question: Question) -> Forecasts:
        steps: list[dict[str, Forecast]] = [{} for _ in range(question.horizon)]
        for metric in question.prior:
            roots = _Roots(question, metric, [row for row in question.impacts if row.waiting])
            now, noise, ahead = roots.level("now.{}"), roots.noise, np.arange(question.horizon)
            terms: list[Values | float] = [
                *roots.course_terms(),
                noise,
                *(noise * each for each in roots.climate_changes()),
            ]
            beliefs = [*_COURSE.values(), _TREND, *[_CLIMATE] * (len(terms) - 4)]
            real = roots.tracks([row.waiting for row in roots.rows]) - now[1:]
            medians, spreads = roots.fitted(
                terms, real, beliefs, _SPREAD[0] * noise * np.sqrt(1 + _SPREAD[1] * ahead)
            )
            for step, found in zip(steps, now[0] + medians[:, None] + np.outer(spreads, _PERCENTILES), strict=True):
                step[metric] = Forecast(*score(found).tolist())
        return steps

    def gains(self, question: Question) -> Forecasts:
        steps: list[dict[str, Forecast]] = [{} for _ in range(question.horizon)]
        for metric in question.prior:
            medians, spreads = _leads(question, metric)
            levels = np.array([[step[metric].median] for step in question.waiting[: question.horizon]])
            after = score(angle(levels) + medians[:, None] + np.outer(spreads, _PERCENTILES))
            for step, found in zip(steps, (after - levels).tolist(), strict=True):
                step[metric] = Forecast(*found)
        return steps


class _Roots:
    """One metric at the root that is asked about, and then at those of the rows. Each array has a line for each."""

    def __init__(self, question: Question, metric: str, rows: Sequence[Impact]) -> None:
        self._metric, self._horizon = metric, question.horizon
        self.rows = [row for row in rows[-_MOST_ROWS:] if f"now.{metric}" in row.features]
        self._cases = [question.features, *(row.features for row in self.rows)]
        lately = [it[f"noise.{metric}"] for it in (self._cases[0], *self._cases[1:][-_ROWS_FOR_NOISE:])]
        self.noise = max(_LEAST_NOISE, float(np.median(lately)))

    def values(self, name: str, otherwise: float = np.nan) -> Values:
        return np.array([[case.get(name.format(self._metric), otherwise)] for case in self._cases])

    def level(self, name: str) -> Values:
        return angle(self.values(name))

    def course_terms(self) -> list[Values]:
        now = self.level("now.{}")
        back = self.level("usual.{}") - now
        return [back, back / (1 + (back / (2 * self.noise)) ** 2), self.level("quality.{}.test") - now]

    def climate_changes(self) -> list[Values]:
        changes = []
        for name in among(self._cases[0], ("climate.",)):
            forecasts = [f"forecast.{name.removeprefix('climate.')}.{step}" for step in range(self._horizon)]
            ahead = np.array([[case.get(it, np.nan) for it in forecasts] for case in self._cases])
            latest = np.array([[case.get(name) or np.nan] for case in self._cases])
            changes.append(np.nan_to_num(ahead / latest - 1).clip(-1, 1))
        return changes

    def tracks(self, tracks: Sequence[Sequence[dict[str, float]]]) -> Values:
        found = np.full((len(tracks), self._horizon), np.nan)
        for line, steps in zip(found, tracks, strict=True):
            line[: len(steps)] = [step.get(self._metric, np.nan) for step in steps[: self._horizon]]
        return angle(found)

    def fitted(
        self, terms: Sequence[Values | float], real: Values, beliefs: Sequence[tuple[float, float]], spreads: Values
    ) -> tuple[Values, Values]:
        table = np.stack([np.broadcast_to(each, (len(self._cases), self._horizon)) for each in terms], -1)
        # A study has many rows for one step, and all saw the same luck.
        repeats = Counter(row.features.get("step") for row in self.rows)
        weights = np.array([1 / repeats[row.features.get("step")] for row in self.rows])
        coefficients, doubts = np.array(beliefs).T
        return fitted(table[0], np.nan_to_num(table[1:]), real, weights, Prior(coefficients, doubts, spreads))


def _leads(question: Question, metric: str) -> tuple[Values, Values]:
    """Of the tactic's version over the served one, as angles."""
    roots, prior = _Roots(question, metric, question.impacts), question.prior[metric]
    scores, noise = roots.values("quality.{}.test"), roots.noise
    test, fading = angle(scores), _FADING ** np.arange(question.horizon)
    promised = angle(scores + roots.values("promise.{}", prior.median)) - test
    if f"promise.{metric}" in question.features:
        # The test set is small, so a lead of the size of the noise says little.
        clear = promised**3 / (promised**2 + _DOUBT * noise**2)
        expected = roots.level("now.{}") + np.tensordot([it for it, _ in _COURSE.values()], roots.course_terms(), 1)
        terms, beliefs = [clear, test - expected, roots.level("fresh.{}") - expected], [*_PROMISED.values()]
        spread = np.hypot(0.7 * noise, 0.2 * promised[0])
    else:
        terms, beliefs = [promised], [_STATED]
        spread = (angle(scores[0] + prior.high) - angle(scores[0] + prior.low)) / (2 * _95TH)

    waiting = roots.tracks([row.waiting for row in roots.rows])
    # A model that is served elsewhere answers no more once it is replaced.
    waiting = np.where(np.isnan(waiting).all(1, keepdims=True), roots.level("now.{}")[1:], waiting)
    real = roots.tracks([row.adapted for row in roots.rows]) - waiting
    # Until the labels of later steps come, the lead at the gate stands for them.
    at_gate = angle(scores[1:, 0] + [row.gains.get(metric, np.nan) for row in roots.rows]) - test[1:, 0]
    real[:, 0] = np.where(np.isnan(real[:, 0]), at_gate, real[:, 0])
    spreads = np.full(question.horizon, max(noise / 4, spread.item()))
    return roots.fitted([*(each * fading for each in terms), noise * fading], real, [*beliefs, _CONSTANT], spreads)
