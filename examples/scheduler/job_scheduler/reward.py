"""How good a scheduler is, and what that is worth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from job_scheduler.options import Options
from tunegate.core import Example, Gain, Outlook, TunegateError


class Throughput:
    """The jobs completed, for each 100 that always picking the faster platform completes in the same time."""

    name = signature = "throughput"

    def statistics(self, outputs: Sequence[Any], examples: Sequence[Example]) -> NDArray[np.float64]:
        picks = zip(outputs, examples, strict=True)
        return np.array([[min(each.label.values()), each.label[platform]] for platform, each in picks], float)

    def score(self, totals: NDArray[np.float64]) -> float:
        least, taken = totals
        return float(100 * least / taken)


@dataclass(frozen=True)
class Reward:
    """The reward of completed jobs less the cost of retraining. The planner minimises, so it gets what is lost."""

    options: Options = field(default_factory=Options)
    throughputs: Sequence[float] = ()
    """In each step, if nothing is done."""
    name = "reward"

    def within(self, outlook: Outlook) -> "Reward":
        if not outlook.spec or outlook.spec.kind != "scheduler":
            raise TunegateError("the utility 'reward' is for systems of the kind 'scheduler'")
        return Reward(Options(**outlook.spec.options), [step[Throughput.name].median for step in outlook.quality])

    def prices(self) -> Mapping[str, float]:
        return self.options.model_dump(exclude={"step"})

    def acting(self, price: float, gain: Gain) -> float:
        return self.options.cost * price

    def missing(self, gain: Gain) -> float:
        return 0.0

    def running(self, step: int, gained: Gain) -> float:
        lost = max(0.0, 100 - self.throughputs[step] - gained[Throughput.name]) / 100
        return self.options.reward * self.options.step * lost
