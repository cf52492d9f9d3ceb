"""A utility in money: what a quality point is worth on the expected traffic, against the price of compute."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from pydantic import NonNegativeFloat, PositiveFloat

from tunegate.core import Gain, Outlook, Section, Settings, Terms, Utility, hookimpl

_DAY_SECONDS = 24 * 3600


class Prices(Section):
    point_value: NonNegativeFloat = 0.1
    """Of one point of the system's first metric, on a thousand segments."""
    compute_hour: NonNegativeFloat = 1.0
    payback_days: PositiveFloat = 7.0
    """The traffic of so many days is what a gain is earned on."""


@dataclass(frozen=True)
class MoneyUtility:
    _prices: Prices
    _segments: float = 0.0
    """Within the payback time."""
    _horizon: int = 1
    name = "money"

    def within(self, outlook: Outlook) -> "MoneyUtility":
        segments = outlook.inputs_a_second * self._prices.payback_days * _DAY_SECONDS
        return replace(self, _segments=segments, _horizon=outlook.horizon)

    def prices(self) -> Mapping[str, float]:
        return self._prices.model_dump() | {"segments_expected": round(self._segments)}

    def price(self, terms: Terms) -> float:
        seconds = terms.seconds + terms.seconds_a_segment * self._segments
        return self._prices.compute_hour * seconds / 3600 + terms.fee

    def acting(self, price: float, gain: Gain) -> float:
        return price

    def missing(self, gain: Gain) -> float:
        # The planner's horizon is hours long, and stands here for the whole payback time.
        points = max(0.0, next(iter(gain.values())))
        return self._prices.point_value * points * self._segments / 1000 / self._horizon

    def running(self, step: int, gained: Gain) -> float:
        return 0.0


@hookimpl
def utilities(settings: Settings) -> list[Utility]:
    return [MoneyUtility(settings.section(MoneyUtility.name, Prices))]
