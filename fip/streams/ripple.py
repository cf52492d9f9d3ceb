"""Root look-ahead predictors (the thesis, section 5.5.1) that start from a prior, so they need no history.

Each look-ahead has a linear model of what is known at the root. Its prior coefficients are corrected first by the
rows of all look-aheads and then by its own.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from tunegate.core import Features, Forecast, Forecasts, Impact, Question
from tunegate.fip.streams.scale import angle, angle_of, score

Values = NDArray[np.float64]

_NORMAL = NormalDist()
_95TH = _NORMAL.inv_cdf(0.95)
_MOST_ROWS = 1500
_LEAST_NOISE = 0.002
_ROWS_THAT_THE_PRIOR_IS_WORTH = 6

# The way back to the usual quality, the part of it that is mere noise, the test set's lead, a trend, and the climate.
_COURSE = np.array([0.3, 0.5, 0.2, 0.0, 0.0]), np.array([0.2, 0.2, 0.15, 0.3, 0.2])
# The promised gain, what waiting will win back anyway, and a constant.
_GAIN = np.array([0.75, -0.15, 0.0]), np.array([0.25, 0.15, 0.5])
_DOUBT_OF_A_STATED_PRIOR = 1.0
_FADING = 0.95
_REAL_OVER_SKETCH = 0.3  # in standard errors
_CHANCES_OF_THE_BRANCHES = 0.91, 0.5, 0.09


class Ripple:
    name = "ripple"

    def course(self, question: Question) -> Forecasts:
        steps: list[dict[str, Forecast]] = [{} for _ in range(question.horizon)]
        rows = [row for row in question.impacts if row.waiting][-_MOST_ROWS:]
        for metric in question.prior:
            now, noise = angle_of(question.features[f"now.{metric}"]), _noise(question.features, metric)
            spreads = 1.2 * noise * np.sqrt(1 + 0.15 * np.arange(question.horizon))
            known = [row for row in rows if f"now.{metric}" in row.features and metric in row.waiting[0]]
            changes = [_track(row.waiting, metric) - angle_of(row.features[f"now.{metric}"]) for row in known]
            medians, spreads = _fitted(_of_course, question, metric, known, changes, _COURSE, spreads)
            for step, median, spread in zip(steps, medians, spreads, strict=True):
                step[metric] = Forecast(*score(now + median + np.array([-_95TH, 0, _95TH]) * spread).tolist())
        return steps

    def gains(self, question: Question) -> Forecasts:
        """Nothing is gained where the gate would reject, so an unlikely promotion empties the lower branches."""
        steps: list[dict[str, Forecast]] = [{} for _ in range(question.horizon)]
        rows, features = question.impacts[-_MOST_ROWS:], question.features
        promoted = _chance_of_promotion(features, rows) > np.array(_CHANCES_OF_THE_BRANCHES)
        for metric, prior in question.prior.items():
            known = [row for row in rows if f"now.{metric}" in row.features and metric in row.gains]
            means, doubts = _GAIN[0].copy(), _GAIN[1].copy()
            test, noise = features[f"quality.{metric}.test"], _noise(features, metric)
            if f"promise.{metric}" in features:
                spread = np.hypot(0.7 * noise, 0.2 * _promise(features, metric, prior))
            else:
                means[:2], doubts[0] = (1, 0), _DOUBT_OF_A_STATED_PRIOR
                spread = (angle_of(test + prior.high) - angle_of(test + prior.low)) / (2 * _95TH)
            leads = [_leads(row, metric) for row in known]
            spreads = np.full(question.horizon, spread)
            medians, spreads = _fitted(_of_gain, question, metric, known, leads, (means, doubts), spreads)
            for number, step in enumerate(steps):
                level = question.waiting[number][metric].median
                after = score(angle_of(level) + medians[number] + np.array([-_95TH, 0, _95TH]) * spreads[number])
                step[metric] = Forecast(*np.where(promoted, after - level, 0.0).tolist())
        return steps


def _noise(features: Features, metric: str) -> float:
    return max(_LEAST_NOISE, features.get(f"noise.{metric}", 0.0))


def _track(steps: Sequence[dict[str, float]], metric: str) -> Values:
    return angle([step.get(metric, np.nan) for step in steps])


def _promise(features: Features, metric: str, prior: Forecast) -> float:
    test = features[f"quality.{metric}.test"]
    return angle_of(test + features.get(f"promise.{metric}", prior.median)) - angle_of(test)


def _leads(row: Impact, metric: str) -> Values:
    """Until the labels of later steps come, the lead at the gate stands for them."""
    test = row.features[f"quality.{metric}.test"]
    if not row.adapted:
        return np.array([angle_of(test + row.gains[metric]) - angle_of(test)])
    if not row.waiting:  # a model that is served elsewhere answers no more once it is replaced
        return _track(row.adapted, metric) - angle_of(row.features[f"now.{metric}"])
    steps = min(len(row.adapted), len(row.waiting))
    return _track(row.adapted[:steps], metric) - _track(row.waiting[:steps], metric)


def _of_course(question: Question, features: Features, metric: str) -> Values:
    now, noise = angle_of(features[f"now.{metric}"]), _noise(features, metric)
    back = angle_of(features[f"usual.{metric}"]) - now
    test = angle_of(features[f"quality.{metric}.test"]) - now
    terms = np.tile([back, back / (1 + (back / (2 * noise)) ** 2), test, noise, 0], (question.horizon, 1))
    for name in (it.removeprefix("climate.") for it in features if it.startswith("climate.")):
        if latest := features[f"climate.{name}"]:
            ahead = [features.get(f"forecast.{name}.{step}", latest) for step in range(question.horizon)]
            terms[:, -1] += noise * (np.array(ahead) / latest - 1).clip(-1, 1)
    return terms


def _of_gain(question: Question, features: Features, metric: str) -> Values:
    back = angle_of(features[f"usual.{metric}"]) - angle_of(features[f"quality.{metric}.test"])
    promised = _promise(features, metric, question.prior[metric])
    return np.outer(_FADING ** np.arange(question.horizon), [promised, back, _noise(features, metric)])


def _fitted(
    terms: Callable[[Question, Features, str], Values],
    question: Question,
    metric: str,
    rows: Sequence[Impact],
    outcomes: Sequence[Values],
    prior: tuple[Values, Values],
    spreads: Values,
) -> tuple[Values, Values]:
    """For each look-ahead, the median and the standard deviation."""
    asked, (means, doubts) = terms(question, question.features, metric), prior
    if not rows:
        return asked @ means, spreads
    known = np.array([terms(question, row.features, metric) for row in rows])
    real = np.full(known.shape[:2], np.nan)
    for place, outcome in enumerate(outcomes):
        real[place, : len(outcome)] = outcome[: question.horizon]
    # A study has many rows for one step, and all saw the same luck.
    repeats = Counter(row.features.get("step") for row in rows)
    weights = np.isfinite(real) / np.array([[repeats[row.features.get("step")]] for row in rows])
    real, noise = np.nan_to_num(real), 1.5 * np.array([[_noise(row.features, metric)] for row in rows])

    def corrected(start: Values, doubt: Values, shares: Values) -> Values:
        found = start
        for _ in range(3):  # a sudden drift is an outlier, and must not pull the line
            trust = (shares / (noise**2 + (real - known @ found) ** 2 / 4))[..., None] * known
            precision = np.einsum("rsi,rsj->ij", trust, known) + np.diag(doubt**-2)
            found = np.linalg.solve(precision, np.einsum("rsi,rs->i", trust, real) + start / doubt**2)
        return found

    pooled = corrected(means, doubts, weights / (weights > 0).sum(1, keepdims=True).clip(min=1))
    medians, spreads = np.zeros(question.horizon), spreads.copy()
    for step in range(question.horizon):
        own = corrected(pooled, doubts / 3, weights * (np.arange(question.horizon) == step))
        medians[step] = asked[step] @ own
        if count := weights[:, step].sum():
            errors = np.abs(real[:, step] - known[:, step] @ own)
            measured = np.quantile(errors, 0.68, weights=weights[:, step], method="inverted_cdf")
            spreads[step] += (measured - spreads[step]) * count / (count + _ROWS_THAT_THE_PRIOR_IS_WORTH)
    return medians, spreads


def _chance_of_promotion(features: Features, rows: Sequence[Impact]) -> float:
    """From how clearly the sketch leads on the test set, and how often that was borne out."""

    def by_sketch(found: Features, shift: float) -> float:
        return _NORMAL.cdf(found["promise.certainty"] + shift - _95TH)

    if "promise.certainty" not in features:
        return (1 + sum(row.promoted for row in rows)) / (1 + len(rows))
    shift = _REAL_OVER_SKETCH
    if known := [row for row in rows if "promise.certainty" in row.features]:
        chances = np.array([by_sketch(row.features, shift) for row in known])
        surprise = sum(row.promoted for row in known) - chances.sum()
        shift += surprise / (1 + 1.6 * np.sum(chances * (1 - chances)))
    return by_sketch(features, shift)
