"""Carneiro's policy as a utility: retrain when the predicted error falls by a share of today's."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from pydantic import Field

from tunegate.core import Gain, Outlook, Section, TunegateError
from tunegate.plugins.meta.fit import FIT, error_of

_LACKS_FIT = "The utility 'threshold' needs a classifier or regressor with the setting metrics = [\"fit\"]."
_ACTING, _IMPATIENCE = 0.5, 0.1


class ThresholdOptions(Section):
    share: float = Field(0.05, gt=0, lt=1)


@dataclass(frozen=True)
class Threshold:
    """Ending the horizon without that fall costs 1, and acting costs a half, so the median gain decides.

    Were the 1 spread over the steps, the answer would also depend on the horizon and on the tactic's latency.
    """

    share: float
    _points: float | None = None
    _horizon: int = 1
    name = "threshold"

    def within(self, outlook: Outlook) -> "Threshold":
        if not outlook.quality or FIT not in outlook.quality[0]:
            raise TunegateError(_LACKS_FIT)
        points = 100 * self.share * error_of(outlook.quality[0][FIT].median)
        return replace(self, _points=points, _horizon=outlook.horizon)

    def prices(self) -> Mapping[str, float]:
        return {"share": self.share} | ({} if self._points is None else {"fit_needed": self._points})

    def acting(self, price: float, gain: Gain) -> float:
        return _ACTING

    def missing(self, gain: Gain) -> float:
        return 0.0

    def running(self, step: int, gained: Gain) -> float:
        if self._points is None or FIT not in gained:
            raise TunegateError(_LACKS_FIT)
        if gained[FIT] > 0 and gained[FIT] >= self._points:
            return 0.0
        # A little for each step, or acting later would be as good as acting now, every time.
        return (step == self._horizon - 1) + _IMPATIENCE / self._horizon
