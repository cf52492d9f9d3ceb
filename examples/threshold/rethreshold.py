"""Moves a classifier's threshold so that its false positive rate is back within the SLA."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from pydantic import Field

from tunegate.core import Forecast, Job, Recipe, Section, Settings, Situation, Tactic, Terms, hookimpl


class Options(Section):
    aim: float = Field(0.5, gt=0, le=1)  # this share of the allowed FPR, which leaves room for chance
    price: float = Field(0.1, ge=0)  # in retrains


@dataclass(frozen=True)
class Rethreshold:
    options: Options
    name = "rethreshold"
    kinds = ("classifier",)
    prior = Forecast(-1, 0, 5)

    def terms(self, situation: Situation) -> Terms:
        half_a_step = situation.spec.options["rows_a_step"] // 2
        return Terms(seconds=5, price=self.options.price, min_new=half_a_step, latency=0)

    def sketch(self, situation: Situation, threads: int) -> Any:
        served: Any = situation.versions.load()
        newest = situation.new[-situation.spec.options["rows_a_step"] :]
        scores = served.scores([row.input for row in newest if not row.label])
        flagged = self.options.aim * situation.spec.options["fpr"] / 100
        return served.at(np.quantile(scores, 1 - flagged, method="higher")) if len(scores) else served

    def execute(self, job: Job) -> Recipe:
        model = self.sketch(job.situation, job.threads)
        model.save(job.output)
        return {"threshold": model.threshold}


@hookimpl
def tactics(settings: Settings) -> list[Tactic]:
    return [Rethreshold(settings.section("rethreshold", Options))]
