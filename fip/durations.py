"""How long an adaptation takes, from how long the earlier ones did."""

from collections.abc import Sequence

import numpy as np
from scipy import stats

from tunegate.core import Impact

_LATEST_RUNS = 20


def expected_seconds(impacts: Sequence[Impact], new: int, cap: float) -> float:
    """A start-up time plus a time for each new example, by medians, since a busy machine slows some runs."""
    runs = list(
        {each.decision: (each.features["count.new"], each.seconds) for each in impacts if each.seconds}.values()
    )
    if not runs:
        return cap
    sizes, seconds = np.array(runs[-_LATEST_RUNS:]).T
    if sizes.max() < 2 * sizes.min():  # too alike to tell the two parts apart
        return float(min(cap, np.median(seconds * np.maximum(1, new / sizes))))
    slope = max(0.0, stats.theilslopes(seconds, sizes).slope)
    return float(min(cap, max(0.0, np.median(seconds - slope * sizes)) + slope * new))
