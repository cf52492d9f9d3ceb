"""The paper's base model, whose error and training time are to be predicted."""

import time
from functools import cache
from typing import NamedTuple

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from tunegate.fip.meta.tables import FOLDS, Table, folds, standardised

TREES = DEPTH = 20
COLUMNS_A_SPLIT = 1 / 3


class Outcome(NamedTuple):
    error: float
    """The cross-validated RMSE. Labels 0 and 1 are numbers like any other, as in the paper."""
    seconds: float
    """CPU time, for the forests of all the folds."""


def new_forest() -> RandomForestRegressor:
    return RandomForestRegressor(TREES, max_depth=DEPTH, max_features=COLUMNS_A_SPLIT, random_state=0)


def train(table: Table) -> Outcome:
    fold, labels = folds(len(table.labels)), standardised(table.labels)
    predicted = np.empty_like(labels)
    started = time.thread_time()
    for held in (fold == number for number in range(FOLDS)):
        predicted[held] = new_forest().fit(table.inputs[~held], labels[~held]).predict(table.inputs[held])
    seconds = time.thread_time() - started
    return Outcome(float(np.sqrt(np.mean((predicted - labels) ** 2)) * table.labels.std()), seconds)


@cache
def unit_seconds() -> float:
    """What a fixed table takes on this machine. Shipped times are multiples of it."""
    inputs = np.random.default_rng(0).normal(size=(1000, 10))
    table = Table(inputs[:, 1:], inputs[:, :3].sum(axis=1))
    return min(train(table).seconds for _ in range(3))
