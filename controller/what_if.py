"""Assumptions that take the place of forecasts and prices in one plan (the thesis, section 6.2.3)."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from tunegate.controller.analysis import Opportunity
from tunegate.controller.mdp import Branches, split_latency
from tunegate.core import NOP, Forecast, Forecasts, Spec, TunegateError

_COST, _LATENCY = "cost", "latency"


@dataclass(frozen=True)
class WhatIf:
    tactics: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """By tactic or `nop`: the quality that it leads to, by metric, and its cost and latency."""
    options: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def of(
        cls, given: Mapping[str, float], spec: Spec, tactics: Collection[str], metrics: Sequence[str]
    ) -> "WhatIf":
        """A name is `TACTIC.METRIC`, `TACTIC.cost`, `TACTIC.latency`, or an option that the utility reads."""
        by_tactic: dict[str, dict[str, float]] = {}
        for name, value in given.items():
            tactic, _, aspect = name.rpartition(".")
            if tactic not in ("", NOP, *tactics):
                raise TunegateError(f"{spec.name} has no tactic {tactic!r}. It has: {', '.join([NOP, *tactics])}.")
            if tactic and aspect not in (known := [*metrics, *[_COST, _LATENCY] * (tactic != NOP)]):
                raise TunegateError(f"Of {tactic}, one can assume: {', '.join(known)}.")
            if not math.isfinite(value) or value < 0 or (aspect in metrics and value > 100):
                raise TunegateError(f"{name} cannot be {value:g}.")
            by_tactic.setdefault(tactic, {})[aspect] = value
        options = by_tactic.pop("", {})
        return cls(by_tactic, options)

    def spec(self, spec: Spec, prices: Collection[str]) -> Spec:
        known = [name for name in prices if name in spec.options]
        for name in self.options.keys() - known:
            choices = ", ".join(["TACTIC.METRIC", "TACTIC.cost", "TACTIC.latency", *known])
            raise TunegateError(f"{name!r} cannot be assumed. These can: {choices}.")
        return spec.model_copy(update={"options": spec.options | dict(self.options)})

    def course(self, course: Forecasts) -> Forecasts:
        assumed = {metric: Forecast.certain(it) for metric, it in self.tactics.get(NOP, {}).items()}
        return [{**step, **assumed} for step in course]

    def applied(self, found: Opportunity, course: Forecasts) -> Opportunity:
        option, assumed = found.option, dict(self.tactics.get(found.option.name, {}))
        price = assumed.pop(_COST, option.price)
        latency, late = split_latency(assumed.pop(_LATENCY, option.latency + option.late))

        def gains(step: int) -> dict[str, float]:
            return {metric: quality - course[step][metric].median for metric, quality in assumed.items()}

        def branches(step: int, since: int | None) -> Branches | None:
            forecast = option.branches(step, since) if since is None else None
            return forecast and [{**each, **gains(step)} for each in forecast]

        changed = replace(option, price=price, latency=latency, late=late)
        shown = found.prospect.gain | {metric: Forecast.certain(it) for metric, it in gains(0).items()}
        update: dict[str, object] = {"price": price, "latency_steps": latency, "gain": shown}
        if assumed:
            changed = replace(changed, branches=branches, spread=None, chance=1.0)
            update["promotion"] = found.prospect.promotion and 1.0
        return Opportunity(found.prospect.model_copy(update=update), changed)
