"""The RMSE, turned so that higher is better."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tunegate.core import Example, TunegateError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

FIT = "fit"


def error_of(fit: float) -> float:
    return max(0.0, 1 - fit / 100)


def fit_of(error: float) -> float:
    """Not cut off at 0, which would hide any change in a regressor whose RMSE is above 1."""
    return 100 * (1 - error)


class Fit:
    name = FIT
    signature = "100*(1-RMSE)"

    def statistics(self, outputs: Sequence[Any], examples: Sequence[Example]) -> NDArray[np.float64]:
        """An output is a classifier's pair of flag and score, or a regressor's number."""
        import numpy as np

        try:
            scores = [float(each[1] if isinstance(each, list | tuple) else each) for each in outputs]
            errors = np.array(scores) - [float(example.label) for example in examples]
        except (TypeError, ValueError, IndexError):
            raise TunegateError("the metric 'fit' needs outputs and labels that are numbers") from None
        return np.column_stack([errors**2, np.ones(len(errors))])

    def score(self, totals: NDArray[np.float64]) -> float:
        squares, count = totals
        return fit_of(float(squares / count) ** 0.5) if count else 0.0
