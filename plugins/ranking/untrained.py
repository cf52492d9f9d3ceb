"""What a ranker does before it has learned anything."""

import numpy as np

from tunegate.plugins.ranking.features import Features
from tunegate.plugins.ranking.linear import Linear
from tunegate.plugins.ranking.overlap import mean_of_others
from tunegate.plugins.ranking.segments import Floats

# Ridge regression with no positive weight, on the human scores of WMT24 chat and of WMT21 (100 + 4 * MQM).
QUALITY = Linear(
    {
        "source length": -1.9,
        "length gap": -12.2,
        "repetition": -2.1,
        "copied words": -0.3,
        "punctuation gap": -2.8,
        "lost question": -8.0,
        "odd quotes": -0.7,
        "lower-case start": -18.9,
        "numbers changed": -0.4,
        "placeholders changed": -4.5,
    },
    bias=99.9,
)


def consensus(features: Features) -> Floats:
    """Broken outputs have no vote, and two sound ones tie, as neither is a majority."""
    sound = np.flatnonzero(~features.broken)
    merits = np.zeros(len(features.broken))
    if len(sound) > 2:
        merits[sound] = mean_of_others(features.chrf[np.ix_(sound, sound)])
    return merits.round(9)
