"""How well a stream's quality can be foreseen, in the second half of its decisions from the first."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tunegate.controller.streams.foresight import Foresight
from tunegate.controller.streams.study.outcomes import StreamOutcomes
from tunegate.controller.study.accuracy import Prediction
from tunegate.core import NOP, Forecast, Impact, Tactic
from tunegate.fip.streams.promotion import chance_of_promotion
from tunegate.fip.streams.published import FEATURE_SETS, Aip, LookAhead, Published, realised

_MOST_ASKED = 200
_LOOK_AHEAD = 5
_SURE = 0.95


class Examination:
    def __init__(self, outcomes: StreamOutcomes, tactic: Tactic, metrics: Sequence[str]) -> None:
        self._design, self._tactic, self._metrics = outcomes.design, tactic, metrics
        cut = self._design.steps[len(self._design.steps) // 2]
        self._known, later = outcomes.aid(cut, cut), [row for row in outcomes.aid() if row.decision >= cut]
        self._asked = later[:: -(-len(later) // _MOST_ASKED)]

    def gains(self) -> dict[str, list[Prediction]]:
        """In the step of the decision, and the first metric that the utility reads. `generic` has no rows."""
        return {
            "specific": [*self._gains(self._known, None)],
            "generic": [*self._gains([], None)],
            "paper": [*self._gains([], Aip(self._known, self._metrics))],
        }

    def _gains(self, known: Sequence[Impact], predictor: Any) -> Iterator[Prediction]:
        """Nothing is gained where the gate rejects, and a forecast must allow for that."""
        metric = self._metrics[0]
        for row in self._asked:
            foresight = Foresight(self._design.spec, self._metrics, row.features, known, 1, predictor)
            _, [gains], basis = foresight.gains(self._tactic, {})
            chance, (low, median, high) = (
                1 if predictor else chance_of_promotion(row.features, known),
                gains[metric],
            )
            low, high = (min(0, low), max(0, high)) if chance < _SURE else (low, high)
            forecast = Forecast(low, chance * median, high)
            real = realised(row, True)[0][metric] - row.waiting[0][metric]
            yield Prediction(row.decision, row.domain, True, True, real, forecast, basis)

    def published(self) -> dict[str, Any]:
        """As in the thesis's tables 6.3 and 6.8: by tactic and metric, the errors at each look-ahead."""
        designs: Any = ("root", "chained", "prediction-based")
        return {
            "aips": {it: self._errors(Aip(self._known, self._metrics, it), 1) for it in FEATURE_SETS},
            "look_ahead": {
                it: self._errors(LookAhead(self._known, self._metrics, it), _LOOK_AHEAD) for it in designs
            },
        }

    def _errors(self, predictor: Published, horizon: int) -> dict[str, dict[str, list[dict[str, float | None]]]]:
        found: dict[str, dict[str, list[dict[str, float | None]]]] = {}
        for tactic, adapting in ((NOP, False), (self._tactic.name, True)):
            levels = [predictor.levels(row.features, adapting, horizon) for row in self._asked]
            for step in range(len(levels[0])):
                cases = [
                    (it, level[step]) for it, level in zip(self._asked, levels, strict=True) if it.waiting[step:]
                ]
                for place, metric in enumerate(self._metrics if cases else ()):
                    now = np.array([row.features[f"now.{metric}"] for row, _ in cases])
                    real = np.array([realised(row, adapting)[step][metric] for row, _ in cases]) - now
                    guessed = np.array([level[place] for _, level in cases]) - now
                    varies = min(np.ptp(real), np.ptp(guessed)) > 1e-9
                    pcc = float(np.corrcoef(real, guessed)[0, 1]) if varies else None
                    errors = {"mae": float(np.abs(real - guessed).mean()), "pcc": pcc}
                    found.setdefault(tactic, {}).setdefault(metric, []).append(errors)
        return found
