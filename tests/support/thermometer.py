"""A third party's plugin with no translation in it: a thermometer whose offset can be recalibrated."""

import os
import signal
import statistics
import time
from dataclasses import dataclass

import numpy as np

from tunegate.core import Forecast, Spec, Split, Terms, hookimpl

SLOW, RAISES, DIES, HANGS = 500, 1000, 2000, 3000
"""What the tactic does with readings from these values up."""


@dataclass
class Offset:
    degrees: float = 0.0

    def predict(self, inputs):
        return [reading + self.degrees for reading in inputs]

    def with_version(self, folder):
        return Offset(float((folder / "offset").read_text()))


class Readings:
    def split(self, examples, tests):
        domains = {each.domain for each in examples}
        supplied = {domain: [e for e in examples if e.supplied_test and e.domain == domain] for domain in domains}
        return Split(
            {domain: found for domain, found in supplied.items() if len(found) >= 100},
            [each for each in examples if not each.supplied_test],
            {domain: 100 - len(found) for domain, found in supplied.items() if len(found) < 100},
        )

    def features(self, old, new, tests):
        return {domain: {"bias": statistics.mean(each.label - each.input for each in new)} for domain in tests}

    def drift(self, traffic, known):
        return {"shift": statistics.mean(traffic) - statistics.mean(each.input for each in known)}

    def objection(self, outputs, tests):
        return None


class Thermometer:
    name = "thermometer"

    def prepare(self, name, options, recorded):
        return Spec(name=name, kind=self.name, base=options.get("make", "mercury"))

    def load(self, spec, threads):
        return Offset()

    def metrics(self, spec):
        return ["closeness"]

    def monitor(self, spec, cache):
        return Readings()

    def fault(self, input, label):
        return None if all(isinstance(each, int | float) for each in (input, label)) else "not a number"


class Closeness:
    name = signature = "closeness"

    def statistics(self, outputs, examples):
        return np.array([[abs(output - each.label), 1] for output, each in zip(outputs, examples, strict=True)])

    def score(self, totals):
        return float(100 - totals[0] / totals[1])


class Recalibrate:
    name = "recalibrate"
    kinds = ("thermometer",)
    prior = Forecast(0, 3, 8)

    def terms(self, situation):
        return Terms(seconds=1, min_new=20)

    def execute(self, job):
        new = job.situation.new
        if new[0].input >= HANGS:
            time.sleep(3600)
        if new[0].input >= DIES:
            os.kill(os.getpid(), signal.SIGKILL)
        if new[0].input >= RAISES:
            raise ValueError("the probe melted")
        if new[0].input >= SLOW:
            time.sleep(5)
        (job.output / "offset").write_text(str(statistics.mean(each.label - each.input for each in new)))
        return {"from": (job.parent / "offset").read_text() if job.parent else None}


@hookimpl
def system_kinds():
    return [Thermometer()]


@hookimpl
def tactics():
    return [Recalibrate()]


@hookimpl
def metrics():
    return [Closeness()]


def readings(count, offset, domain="kitchen", start=0):
    return [(start + n / 10, start + n / 10 + offset + (n % 3 - 1) / 2, domain) for n in range(count)]
