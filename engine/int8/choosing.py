"""Picks a row's likeliest tokens.

Rounding the output layer changes more words than rounding all the others. So its logits only screen, and the
leading ones are computed again from weights in half precision.
"""

from typing import Any

import numpy as np

from tunegate.engine.int8 import vectors as v
from tunegate.engine.int8.vectors import SPAN, kernel

SPARE_CANDIDATES = 5
_NEGLIGIBLE = 20  # nats below the best token
LOWEST = -1e30


@kernel
def choose(tokens: Any, scores: Any, count: int, logits: Any, x: Any, step: Any) -> None:
    """Leaves `count` tokens in order, and for more than one, their log-probabilities."""
    screened, width = count + SPARE_CANDIDATES, step.inputs
    for place in range(screened):
        tokens[place], scores[place] = 0, LOWEST
    for start in range(0, step.outputs, SPAN):
        if v.any_above(v.load(logits, start), scores[screened - 1]):
            for token in range(start, start + SPAN):
                if logits[token] > scores[screened - 1]:
                    _insert(tokens, scores, screened - 1, token, logits[token])
    for place in range(screened):
        if scores[place] > LOWEST:
            token, dot = tokens[place], v.spread(0)
            for k in range(0, width, SPAN):
                dot += v.load(x, k) * v.load_halves(v.halves(step.weights), token * width + k)
            logits[token] = v.total(dot) * step.factor + v.floats(step.bias)[token]
            _insert(tokens, scores, place, token, logits[token])
    if count > 1:
        highest, total = scores[0], v.spread(0)
        for start in range(0, step.outputs, SPAN):
            if v.any_above(v.load(logits, start), highest - _NEGLIGIBLE):
                total += v.exp(v.load(logits, start) - v.spread(highest))
        for place in range(count):
            scores[place] -= highest + np.log(v.total(total))


@kernel
def _insert(tokens: Any, scores: Any, place: int, token: int, score: float) -> None:
    """Takes the place of the entry at `place`, and moves up past those that score lower."""
    while place and scores[place - 1] < score:
        tokens[place], scores[place] = tokens[place - 1], scores[place - 1]
        place -= 1
    tokens[place], scores[place] = token, score
