"""Trains a classifier on a window of rows, and sets its threshold on some that it has not seen."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tunegate.core import Example, TunegateError
from tunegate.plugins.classifier import learners
from tunegate.plugins.classifier.model import Classifier
from tunegate.plugins.classifier.options import Setup
from tunegate.plugins.classifier.steps import in_order

LEAST_OF_A_CLASS = 10
_HALF_LIFE_STEPS = 4
_LEAST_WEIGHT = 0.1  # so that a pattern that has gone is not forgotten at once
_EVERY_FIFTH = 5
_BLOCKS_A_STEP = 20
_SKETCH_ROWS_A_CLASS = 3000
_MARGIN = 0.15, 0.7  # in log odds, below the FPR that is allowed


def train(
    setup: Setup, examples: Sequence[Example], threads: int, seed: int, *, sketch: bool = False
) -> Classifier:
    examples = in_order(setup, examples)
    labels = np.fromiter((each.label for each in examples), int, len(examples))
    age = np.arange(len(examples))[::-1]
    weights = _LEAST_WEIGHT + 0.5 ** (age / (_HALF_LIFE_STEPS * setup.rows_a_step))
    # Whole blocks, since neighbouring rows are often much alike.
    block = max(1, min(setup.rows_a_step, len(examples)) // _BLOCKS_A_STEP)
    held = (age // block % _EVERY_FIFTH == _EVERY_FIFTH // 2) & (labels == 0)
    parts = [np.flatnonzero(each) for each in (held, ~held & (labels == 0), labels == 1)]
    if min(map(len, parts)) < LEAST_OF_A_CLASS:
        counts = f"{labels.sum():,} positive and {len(labels) - labels.sum():,} negative"
        raise TunegateError(f"{counts} rows are too few to learn from")
    if sketch:
        parts = [parts[0], *(_sample(part, weights) for part in parts[1:])]
    negatives, taught = parts[0], np.sort(np.concatenate(parts[1:]))

    rows = [examples[place].input for place in taught.tolist()]
    lesson = learners.Lesson(setup, rows, labels[taught], weights[taught] / weights[taught].mean(), threads, seed)
    if setup.train and not sketch:
        model = Classifier(learners.users_own(lesson), 0, threads)
    elif setup.model == "logistic":
        model = Classifier(learners.logistic(lesson), 0, threads)
    else:
        model = Classifier(learners.trees(lesson, sketch=sketch), 0, threads)
    scores = model.scores([examples[place].input for place in negatives.tolist()])
    share = _aim(setup, 1 - labels.mean(), len(negatives))
    return model.at(np.quantile(scores, 1 - share, weights=weights[negatives], method="inverted_cdf"))


def _sample(places: NDArray[np.intp], weights: NDArray[np.float64]) -> NDArray[np.intp]:
    """Evenly by weight. Those drawn then weigh the same, so their weights are changed in place."""
    if len(places) <= _SKETCH_ROWS_A_CLASS:
        return places
    total = np.cumsum(weights[places])
    marks = (np.arange(_SKETCH_ROWS_A_CLASS) + 0.5) * total[-1] / _SKETCH_ROWS_A_CLASS
    drawn, times = np.unique(places[np.searchsorted(total, marks)], return_counts=True)
    weights[drawn] = times * total[-1] / _SKETCH_ROWS_A_CLASS
    return drawn


def _aim(setup: Setup, negative_share: float, measured_on: int) -> float:
    """An FPR low enough that chance will seldom take a step over the limit."""
    allowed = setup.fpr / 100
    doubt = np.sqrt((1 / (setup.rows_a_step * negative_share) + 1 / measured_on) / (allowed * (1 - allowed)))
    odds = allowed / (1 - allowed) / np.exp(np.clip(2.5 * doubt, *_MARGIN))
    return float(odds / (1 + odds))
