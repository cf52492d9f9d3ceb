"""Studies of the thermometer, made in the test's own process."""

from concurrent.futures import ThreadPoolExecutor

from tests.support.thermometer import readings
from tunegate.controller.study import backfill
from tunegate.controller.study.bench import Bench
from tunegate.controller.study.design import draw_up
from tunegate.controller.study.folder import Study
from tunegate.core import Spec, Unit
from tunegate.core.registry import Registry

SPEC = Spec(name="probe", kind="thermometer", base="mercury")
TRUTH = {"kitchen": 6, "cellar": -6}
STEP = 30


def history(steps):
    """Each step is a domain and the offset that its readings show."""
    rows = (readings(STEP, offset, domain, 20 + 5 * number) for number, (domain, offset) in enumerate(steps))
    return [Unit(*each) for step in rows for each in step]


def begin(path, settings, units):
    tests = [Unit(*each) for domain, offset in TRUTH.items() for each in readings(100, offset, domain)]
    tactic = Registry(settings).tactics_for("thermometer")["recalibrate"]
    return Study.begin(path, *draw_up(SPEC, tactic, units, tests, STEP, settings, path / "cache"))


def complete(study, settings, checks=0, report=lambda task: None):
    bench = Bench(study.path, settings, 1)
    with ThreadPoolExecutor(1) as pool:

        def start(task):
            return pool.submit(getattr(bench, task.call[0]), *task.call[1:])

        backfill.run(backfill.remaining(study, checks), start, 2, report)
    return study
