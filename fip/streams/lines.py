"""A linear model for each look-ahead. Its prior is corrected by the rows of all look-aheads, then by its own."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from tunegate.fip.regressors import Values

_ROUNDS = 3
_ROWS_THAT_THE_PRIOR_SPREAD_IS_WORTH = 4
_MEDIAN_ERROR = float(stats.norm.ppf(0.75))


class Prior(NamedTuple):
    coefficients: Values
    doubts: Values
    """Their standard deviations."""
    spreads: Values
    """Of the errors, at each look-ahead."""


def fitted(asked: Values, known: Values, real: Values, weights: Values, prior: Prior) -> tuple[Values, Values]:
    """The median and the standard deviation at each look-ahead.

    The terms are by look-ahead, and the known ones by row first. `real` is not a number where it is not known.
    """
    weights, real = np.isfinite(real) * weights[:, None], np.nan_to_num(real)

    def errors(coefficients: Values) -> Values:
        return np.asarray(real - (known * coefficients).sum(-1))

    def trust(coefficients: Values, spreads: Values) -> Values:
        """A sudden drift is an outlier, and must not pull the line."""
        return np.asarray(weights / (spreads**2 + errors(coefficients) ** 2 / 4))[..., None] * known

    def spreads_of(coefficients: Values) -> Values:
        sizes, counts = np.abs(errors(coefficients)), weights.sum(0)
        medians = [
            np.quantile(size, 0.5, weights=weight, method="inverted_cdf") if weight.any() else 1.0
            for size, weight in zip(sizes.T, weights.T, strict=True)
        ]
        ratios = (np.array(medians) / _MEDIAN_ERROR / prior.spreads).clip(min=0.25)
        return np.asarray(prior.spreads * ratios ** (counts / (counts + _ROWS_THAT_THE_PRIOR_SPREAD_IS_WORTH)))

    pooled, spreads, firmness = prior.coefficients, spreads_of(prior.coefficients), prior.doubts**-2
    for _ in range(_ROUNDS):
        # A row's look-aheads share much of their luck.
        trusted = trust(pooled, spreads) / np.sqrt((weights > 0).sum(1).clip(min=1))[:, None, None]
        precision = np.einsum("rsi,rsj->ij", trusted, known) + np.diag(firmness)
        pooled = np.linalg.solve(precision, np.einsum("rsi,rs->i", trusted, real) + firmness * prior.coefficients)
    trusted, firmness = trust(pooled, spreads), 9 * firmness
    precisions = np.einsum("rsi,rsj->sij", trusted, known) + np.diag(firmness)
    own = np.linalg.solve(precisions, (np.einsum("rsi,rs->si", trusted, real) + firmness * pooled)[..., None])[
        ..., 0
    ]
    return (asked * own).sum(1), spreads_of(own)
