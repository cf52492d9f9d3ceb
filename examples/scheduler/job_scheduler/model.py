"""The model that picks a job's platform, and the tactic that retrains it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from job_scheduler.jobs import TRAITS
from job_scheduler.options import Options
from tunegate.core import Example, Forecast, Job, Recipe, Situation, Terms

_FILE = "picker.json"
_FIRST_RULE = "parallel", 0.5
_CUTS = np.linspace(0, 1, 41).tolist()
_LEAST_OF_A_TYPE = 20


class Picker(BaseModel, frozen=True):
    rules: dict[int, tuple[str, float]] = {}
    """By type of job: the trait, and the value above which the job goes to the GPU."""

    def predict(self, inputs: Sequence[Any]) -> list[Any]:
        rules = (self.rules.get(job["type"], _FIRST_RULE) for job in inputs)
        return ["gpu" if job[trait] > cut else "cpu" for job, (trait, cut) in zip(inputs, rules, strict=True)]

    def with_version(self, folder: Path) -> "Picker":
        return Picker.model_validate_json((folder / _FILE).read_bytes())


class Relearn:
    """The thesis's `retrain`. A built-in tactic has that name."""

    name = "relearn"
    kinds = ("scheduler",)
    prior = Forecast(0, 2, 20)

    def terms(self, situation: Situation) -> Terms:
        options = Options(**situation.spec.options)
        return Terms(seconds=5, min_new=options.step // 2, latency=options.latency)

    def sketch(self, situation: Situation, threads: int) -> Picker:
        """Training takes milliseconds, so the sketch is the model itself."""
        by_type: dict[int, list[Example]] = {}
        for example in (*situation.old, *situation.new):
            by_type.setdefault(example.input["type"], []).append(example)
        return Picker(rules={type: _fastest(it) for type, it in by_type.items() if len(it) >= _LEAST_OF_A_TYPE})

    def execute(self, job: Job) -> Recipe:
        picker = self.sketch(job.situation, job.threads)
        (job.output / _FILE).write_text(picker.model_dump_json())
        return picker.model_dump(mode="json")


def _fastest(examples: Sequence[Example]) -> tuple[str, float]:
    """The rule under which these jobs would have taken the least time."""
    saved = np.array([each.label["cpu"] - each.label["gpu"] for each in examples])
    values = {trait: np.array([each.input[trait] for each in examples]) for trait in TRAITS}
    rules = ((trait, cut) for trait in TRAITS for cut in _CUTS)
    return max(rules, key=lambda rule: saved[values[rule[0]] > rule[1]].sum())
