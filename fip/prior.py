"""What cards from other systems say of an adaptation, before this system has made any."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tunegate.core import Impact
from tunegate.core.systems import Features
from tunegate.fip.feature_sets import ALL, FeatureSet, among
from tunegate.fip.regressors import MODELS, Regressor, Values, smooth_forest, table

LEAST_RUNS = 12
_FOLDS = 4
_DEEPEST_LOSS = -10.0
_LARGE_GAIN = 2.0  # errors count for less beyond it, where they change no decision
_TRIFLE = 0.05
_MOST_OUTSIDE = 0.05  # of a case's features
_MOST_REMEMBERED = 20_000


class Guess(NamedTuple):
    gain: float
    below: float
    above: float
    """How far the 5th and the 95th percentile lie from it."""
    margin: float


class Prior:
    """The mean of all the models, each fitted with one part of the cards left out.

    Their errors on those parts say how wide an interval must be, and for which cases wider than for others.
    """

    def __init__(self, decks: Sequence[Sequence[Impact]], metric: str, chosen: FeatureSet) -> None:
        cards = [card for deck in decks for card in deck]
        self._names = among({name for card in cards for name in card.features}, ALL)
        self._chosen = [*map(self._names.index, among(self._names, chosen))]
        values, weights = table([card.features for card in cards], self._names), weights_of(cards)
        known = values[:, self._chosen]
        gains = np.array([max(card.gains[metric], _DEEPEST_LOSS) for card in cards])
        damped = np.arcsinh(gains / _LARGE_GAIN)
        folds, unseen = _folds(decks), np.zeros(len(cards))
        self._models = []
        for out in (folds == fold for fold in np.unique(folds)):
            fitted = [Regressor(new(), known[~out], damped[~out], weights[~out]) for new in MODELS.values()]
            unseen[out] = _blend(fitted, known[out])
            self._models += fitted
        # A fine-tune can harm another domain far more than it can help it, so each side has its own width.
        sides = np.c_[unseen - gains, gains - unseen]
        self._spread = Regressor(smooth_forest(), np.c_[values, unseen], sides.clip(min=0), np.ones(len(cards)))
        self._reach = np.quantile(sides / (self._spread.model.oob_prediction_ + _TRIFLE), 0.95, axis=0).clip(min=1)
        margins = np.log([max(card.margin, _TRIFLE) for card in cards])
        self._margin = Regressor(MODELS["linear"](), values, margins, weights)
        self._remembered: dict[bytes, Guess] = {}

    def __call__(self, cases: Sequence[Features]) -> list[Guess]:
        """A system's own rows are asked about again after each of its runs, so answers are remembered."""
        values = table(cases, self._names)
        keys, remembered = [row.tobytes() for row in values], self._remembered
        if asked := [place for place, key in enumerate(keys) if key not in remembered]:
            gains = _blend(self._models, values[asked][:, self._chosen])
            below, above = (self._reach * (self._spread(np.c_[values[asked], gains]) + _TRIFLE)).T
            columns = np.c_[gains, below, above, np.exp(self._margin(values[asked]))].tolist()
            remembered.update(zip((keys[place] for place in asked), map(Guess._make, columns), strict=True))
        if len(remembered) > _MOST_REMEMBERED:
            self._remembered = {}
        return [remembered[key] for key in keys]

    def is_strange(self, case: Features) -> bool:
        return bool(self._models[0].outside(table([case], self._names)[:, self._chosen])[0] > _MOST_OUTSIDE)


def _blend(models: Sequence[Regressor], cases: Values) -> Values:
    return np.asarray(_LARGE_GAIN * np.sinh(np.mean([model(cases) for model in models], axis=0)))


def weights_of(rows: Sequence[Impact]) -> np.ndarray:
    """Long spans are many and say much the same."""
    return np.array([1 / row.runs for row in rows])


def _folds(decks: Sequence[Sequence[Impact]]) -> np.ndarray:
    """Whole systems where there are several, since a new system is what the errors must be like."""
    if len(decks) > 1:
        return np.concatenate([np.full(len(deck), number % _FOLDS) for number, deck in enumerate(decks)])
    runs, places = np.unique([card.decision for card in decks[0]], return_inverse=True)
    return np.asarray(places * _FOLDS // len(runs))
