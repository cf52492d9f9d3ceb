"""The ways to fit a scorer to weighted rows."""

import importlib
import runpy
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tunegate.core import TunegateError
from tunegate.core.errors import describe
from tunegate.plugins.classifier.encoding import Encoding, numbers_of
from tunegate.plugins.classifier.options import Setup
from tunegate.plugins.classifier.scorers import Logistic, Trees

_CELLS_WORTH_THREADS = 5_000_000  # below it, threads that share their cores mostly wait for each other
_WHOLE = {"num_iterations": 100, "learning_rate": 0.1, "num_leaves": 15}
_SKETCH = {"num_iterations": 30, "learning_rate": 0.3, "num_leaves": 12, "max_bin": 63}
# Without a bound on a leaf's step, a rare class makes boosting diverge.
_ALWAYS = {"objective": "binary", "lambda_l2": 2, "max_delta_step": 3, "min_data_per_group": 20, "verbose": -1}


@dataclass(frozen=True)
class Lesson:
    setup: Setup
    rows: Sequence[Any]
    labels: NDArray[np.int_]
    weights: NDArray[np.float64]
    threads: int
    seed: int


def trees(lesson: Lesson, *, sketch: bool = False) -> Trees:
    import lightgbm

    encoding = Encoding.of(lesson.setup.columns, lesson.rows)
    matrix, repeatable = encoding(lesson.rows), {"seed": lesson.seed, "deterministic": True, "force_col_wise": True}
    chosen = _SKETCH if sketch else _WHOLE | lesson.setup.parameters
    categorical = [*range(len(encoding.numbers), matrix.shape[1])]
    try:
        booster = lightgbm.train(
            _ALWAYS
            | repeatable
            | chosen
            | {"num_threads": lesson.threads if matrix.size >= _CELLS_WORTH_THREADS else 1},
            lightgbm.Dataset(matrix, lesson.labels, weight=lesson.weights, categorical_feature=categorical),
        )
    except lightgbm.basic.LightGBMError as error:
        raise TunegateError(f"LightGBM refuses: {describe(error)}") from None
    return Trees(encoding=encoding, text=booster.model_to_string())


def logistic(lesson: Lesson) -> Logistic:
    from sklearn.linear_model import LogisticRegression

    encoding = Encoding.of(lesson.setup.columns, lesson.rows)
    numbers = np.ma.masked_invalid(encoding(lesson.rows)[:, : len(encoding.numbers)])
    means, deviations = numbers.mean(0).filled(0), numbers.std(0).filled(0)
    blank = Logistic(encoding=encoding, means=means.tolist(), deviations=(deviations + (deviations == 0)).tolist())
    fitted = LogisticRegression(fit_intercept=False, max_iter=1000)
    fitted.fit(blank.design(lesson.rows), lesson.labels, sample_weight=lesson.weights)
    return blank.model_copy(update={"weights": fitted.coef_[0].tolist()})


def users_own(lesson: Lesson) -> Callable[[Sequence[Any], int], NDArray[np.float64]]:
    """It stays in this process: we store no pickles."""
    import pandas as pd

    schema, name = lesson.setup.columns, str(lesson.setup.train)

    def table(rows: Sequence[Any]) -> Any:
        texts = {column: pd.array([row.get(column) for row in rows], "str") for column in schema.texts}
        return pd.DataFrame({column: numbers_of(rows, column) for column in schema.numbers} | texts)

    def guarded(work: Callable[[], Any]) -> Any:
        try:
            return work()
        except Exception as error:
            raise TunegateError(f"The training function {name} failed: {describe(error)}") from None

    fitted = guarded(lambda: _function(name)(table(lesson.rows), pd.Series(lesson.labels, name=schema.label)))
    return lambda rows, _: np.asarray(guarded(lambda: fitted.predict_proba(table(rows))[:, 1]), float)


@cache
def _function(name: str) -> Any:
    place, _, function = name.rpartition(":")
    if not place:
        raise TunegateError("name it as FILE.py:FUNCTION or MODULE:FUNCTION")
    is_file = place.endswith(".py")
    sys.path.append(str(Path(place).resolve().parent if is_file else Path.cwd()))
    found = runpy.run_path(place) if is_file else vars(importlib.import_module(place))
    if function not in found:
        raise TunegateError(f"{place} has no {function!r}")
    return found[function]
