"""Scores as angles. A rate's sampling error is then the same at 50 as at 99."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray


def angle(scores: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(np.arcsin(np.sqrt(np.clip(np.asarray(scores, float) / 100, 0, 1))))


def angle_of(score: float) -> float:
    """For one at a time, where numpy is ten times slower."""
    return math.asin(math.sqrt(min(1.0, max(0.0, score / 100))))


def score(angles: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(100 * np.sin(np.clip(np.asarray(angles, float), 0, np.pi / 2)) ** 2)
