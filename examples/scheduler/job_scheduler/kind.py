"""The kind `scheduler`. Its jobs come in time order and their mix changes, so it is a stream."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from job_scheduler.jobs import PLATFORMS, TRAITS, finished_jobs
from job_scheduler.model import Picker
from job_scheduler.options import Options
from job_scheduler.reward import Reward, Throughput
from tunegate.core import Answers, Example, Features, Spec, Split, StreamMonitor, Timeline, TunegateError, Unit

_DOMAIN = "general"
_STEPS_IN_VIEW = 20


class Scheduler:
    name = "scheduler"
    utility = Reward.name

    def prepare(self, name: str, options: Mapping[str, Any], recorded: Spec | None) -> Spec:
        chosen = Options.read(options, f"systems.{name}")
        return Spec(name=name, kind=self.name, base="first-rule", options=chosen.model_dump())

    def load(self, spec: Spec, threads: int) -> Picker:
        return Picker()

    def metrics(self, spec: Spec) -> Sequence[str]:
        return [Throughput.name]

    def monitor(self, spec: Spec, cache: Path) -> StreamMonitor:
        return JobMonitor(spec.options["step"])

    def rows(self, spec: Spec) -> "JobRows":
        return JobRows()

    def fault(self, input: Any, label: Any) -> str | None:
        timed = _has_numbers(label, PLATFORMS) and min(label.values()) > 0
        return _job_fault(input) or (None if timed else "its label needs a latency above 0 for cpu and for gpu")

    def sample(self) -> dict[str, Any]:
        """For `tunegate plugins check`."""
        return {"examples": [(row["input"], row["label"]) for row in finished_jobs(800, unfamiliar=0.5)]}


@dataclass(frozen=True)
class JobMonitor:
    step: int

    @property
    def window(self) -> int:
        return _STEPS_IN_VIEW * self.step

    def split(self, examples: Sequence[Example], tests: Mapping[str, Sequence[Example]]) -> Split:
        """The newest step's worth of jobs tests what is learned from those before."""
        newest = [each for each in examples[-self.step :] if not each.tried]
        if lacking := self.step - len(newest):
            return Split({}, examples, {_DOMAIN: lacking})
        return Split({_DOMAIN: newest}, examples[: -self.step], {})

    def timeline(self, examples: Sequence[Example], earlier: int, traffic: Sequence[Any]) -> Timeline:
        whole = range(-(-earlier // self.step), (earlier + len(examples)) // self.step)
        return Timeline({it: examples[it * self.step - earlier :][: self.step] for it in whole}, whole.stop, [])

    def climate(self, step: Sequence[Example]) -> Features:
        return {"unfamiliar": _unfamiliar([each.input for each in step])}

    def present(self, unseen: Answers, seen: Sequence[Any], unlabelled: Sequence[Any]) -> Features:
        return {}

    def features(
        self, old: Sequence[Example], new: Sequence[Example], tests: Mapping[str, Sequence[Example]]
    ) -> dict[str, Features]:
        return {domain: self.drift([each.input for each in new], old) for domain in tests}

    def drift(self, traffic: Sequence[Any], known: Sequence[Example]) -> Features:
        return {"unfamiliar_rise": _unfamiliar(traffic) - _unfamiliar([each.input for each in known])}

    def objection(self, outputs: Sequence[Any], tests: Sequence[Example]) -> str | None:
        return None


class JobRows:
    """Refuses a request with a job that the model or the metric could not read."""

    def inputs(self, rows: Sequence[Any]) -> Sequence[Any]:
        _refuse([_job_fault(row) for row in rows])
        return rows

    def answers(self, inputs: Sequence[Any], outputs: Sequence[Any]) -> Sequence[Any]:
        return outputs

    def ids(self, inputs: Sequence[Any]) -> Sequence[str]:
        return []

    def units(self, rows: Sequence[Any]) -> Sequence[Unit]:
        units = [Unit(it.get("input"), it.get("label")) if isinstance(it, dict) else Unit(it, None) for it in rows]
        _refuse([Scheduler().fault(unit.input, unit.label) for unit in units])
        return units


def _unfamiliar(jobs: Sequence[Any]) -> float:
    return fmean(job["type"] != 1 for job in jobs) if jobs else 0.0


def _has_numbers(given: Any, names: Sequence[str]) -> bool:
    named = isinstance(given, dict) and given.keys() == {*names}
    return named and all(isinstance(each, int | float) and abs(each) < 1e9 for each in given.values())


def _job_fault(job: Any) -> str | None:
    sound = _has_numbers(job, ("type", *TRAITS)) and job["type"] in (1, 2)
    return None if sound else "a job has the type 1 or 2, and numbers for parallel and memory"


def _refuse(faults: Sequence[str | None]) -> None:
    for number, fault in enumerate(faults, 1):
        if fault:
            raise TunegateError(f"Row {number}: {fault}.")
