"""Chapter 3 of the thesis: when it is worth retraining a job scheduler."""

import importlib
import re

import pytest

from tests.support.plugins import EXAMPLES, a_pass, label
from tests.support.plugins import site as site
from tunegate.cli.kit.conformance import Kit
from tunegate.controller.loop import preview
from tunegate.core import TunegateError


@pytest.fixture
def jobs(site):
    site.example("scheduler", "job_scheduler")
    return importlib.import_module("job_scheduler.jobs")


def scheduler(site, rows, **options):
    workspace = site.start({"jobs": {"kind": "scheduler", **options}})
    label(workspace, "jobs", rows)
    return workspace


@pytest.mark.parametrize(
    ("unfamiliar", "latencies", "cost", "latency", "tactic"),
    [
        (0.8, "PLATFORM_MATTERS", 150, 0, "relearn"),
        (0.05, "PLATFORM_MATTERS", 150, 0, "nop"),
        (0.05, "PLATFORM_MATTERS", 5, 0, "relearn"),
        (0.8, "PLATFORM_MATTERS", 500, 0, "nop"),
        (0.8, "PLATFORM_MATTERS", 150, 4, "nop"),
        (0.8, "PLATFORM_MATTERS", 5, 4, "relearn"),
        (0.8, "PLATFORMS_ALIKE", 20, 0, "nop"),
    ],
)
def test_it_retrains_where_that_pays(site, jobs, unfamiliar, latencies, cost, latency, tactic):
    rows = jobs.finished_jobs(800, unfamiliar, getattr(jobs, latencies))
    workspace = scheduler(site, rows, cost=cost, latency=latency)
    decision = preview(workspace, workspace.system("jobs"))
    assert (decision.tactic, decision.costs.keys()) == (tactic, {"nop", "relearn"})


def test_retraining_completes_more_jobs_and_is_not_repeated(site, jobs):
    workspace = scheduler(site, jobs.finished_jobs(800, 0.8))
    verdict = a_pass(workspace, "jobs").outcome.verdicts["general"]
    assert verdict.before["throughput"] < 80 < 95 < verdict.after["throughput"]
    label(workspace, "jobs", jobs.finished_jobs(400, 0.8, seed=1))
    assert a_pass(workspace, "jobs").state == "declined"


@pytest.mark.parametrize(("unfamiliar", "accuracy"), [(0, 0.95), (1, 0.5)])
def test_the_first_model_is_as_accurate_as_the_chapters(jobs, unfamiliar, accuracy):
    rows = jobs.finished_jobs(5000, unfamiliar, ({1: 1}, {2: 1}))
    picks = importlib.import_module("job_scheduler.model").Picker().predict([row["input"] for row in rows])
    right = sum(row["label"][pick] == 1 for row, pick in zip(rows, picks, strict=True))
    assert right / len(rows) == pytest.approx(accuracy, abs=0.02)


@pytest.mark.parametrize("change", [{"label": {"cpu": 3}}, {"label": {"cpu": 0, "gpu": 1}}, {"input": "a job"}])
def test_a_row_that_cannot_be_read_is_refused(site, jobs, change):
    first, second = jobs.finished_jobs(2, 0.5)
    with pytest.raises(TunegateError, match="Row 2"):
        scheduler(site, [first, second | change])


def test_it_conforms_and_uses_only_the_core(jobs):
    with Kit() as kit:
        found = [*kit.check_installed("scheduler")]
    assert {each.name for each in found} == {"scheduler", "relearn", "throughput", "reward"}
    assert {each.result for each in found} == {"passed"}
    source = "".join(path.read_text() for path in (EXAMPLES / "scheduler/job_scheduler").glob("*.py"))
    assert {*re.findall(r"tunegate\.[\w.]+", source)} == {"tunegate.core"}
