"""The thesis's utility (section 6.2): a penalty for each step in which a rate is broken, and a tactic's cost."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tunegate.core import Forecast, Gain, Outlook, Terms, TunegateError
from tunegate.plugins.classifier.options import Sla

_TABLE_6_4 = {"tpr": (50, 60, 70, 80, 90), "cost": (1, 5, 8, 10, 15), "latency": (0, 0.1, 0.5)}
_LOGISTIC_95TH = math.log(19)
_ROUNDING = 1e-9


@dataclass(frozen=True)
class SlaUtility:
    _sla: Sla = field(default_factory=Sla)
    _quality: Sequence[Mapping[str, Forecast]] = ()
    name = "sla"
    grid = tuple(dict(zip(_TABLE_6_4, cell, strict=True)) for cell in itertools.product(*_TABLE_6_4.values()))

    def within(self, outlook: Outlook) -> "SlaUtility":
        if not outlook.spec or any(not {"tpr", "tnr"} <= step.keys() for step in outlook.quality):
            raise TunegateError("the utility 'sla' is for systems that have the metrics tpr and tnr")
        return SlaUtility(Sla.of(outlook.spec), outlook.quality)

    def prices(self) -> Mapping[str, float]:
        return self._sla.model_dump()

    def price(self, terms: Terms) -> float:
        return self._sla.cost * terms.price + terms.fee

    def acting(self, price: float, gain: Gain) -> float:
        return price

    def missing(self, gain: Gain) -> float:
        return 0.0

    def running(self, step: int, gained: Gain) -> float:
        return sum(
            penalty * _chance_below(least, self._quality[step][metric], gained[metric])
            for metric, (least, penalty) in (self._sla.terms() if self._quality else {}).items()
        )


def _chance_below(least: float, quality: Forecast, gain: float) -> float:
    """A step's rate scatters as widely after a gain as without it."""
    from tunegate.fip.streams.scale import angle_of

    scale = (angle_of(quality.high) - angle_of(quality.low)) / (2 * _LOGISTIC_95TH)
    lead = angle_of(quality.median + gain) - angle_of(least)
    return (1 - math.tanh(lead / (2 * scale))) / 2 if scale > _ROUNDING else float(lead < -_ROUNDING)
