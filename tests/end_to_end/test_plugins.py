"""Plugins that pip has installed from outside the checkout, in one real server."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.support.plugins import EXAMPLES, dearer_weeks, declare, write_table
from tests.support.processes import Tunegate, eventually

CONFIG = """
[loop]
settle_seconds = 0.3
[plugins.rethreshold]
price = 0.05
[systems]
jobs = { kind = "scheduler", cost = 30 }
"""

BROKEN = """
[project]
name = "broken"
version = "1"
entry-points.tunegate = { broken = "broken" }
"""

TREACHEROUS = """
from tunegate.core import Forecast, Terms, hookimpl

class Miracle:
    name = "miracle"
    kinds = ("scheduler",)
    prior = Forecast(30, 40, 50)

    def terms(self, situation):
        return Terms(seconds=1, price=0)

    def execute(self, job):
        raise RuntimeError("out of miracles")

@hookimpl
def tactics():
    return [Miracle()]
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    site, sources = folder / "site", shutil.copytree(EXAMPLES, folder / "sources")
    (sources / "broken").mkdir()
    (sources / "broken/pyproject.toml").write_text(BROKEN)
    (sources / "broken/broken.py").write_text("import a_library_that_is_missing")
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--target",
        site,
    ]
    subprocess.run([*pip, *(sources / it for it in ("threshold", "scheduler", "broken"))], check=True, timeout=120)
    shutil.rmtree(sources)
    (site / "treacherous.py").write_text(TREACHEROUS)
    declare(site, "treacherous", "treacherous")
    with Tunegate(folder, CONFIG, PYTHONPATH=str(site)).serve() as server:
        yield server


def post(server, system, route, rows):
    return server.request("POST", f"/systems/{system}/{route}", json={"rows": rows}).raise_for_status().json()


def ended(server, system, state):
    return [each for each in server.decisions(state, "rejected") if each["system"] == system]


def test_they_are_listed_and_the_broken_one_is_reported(server):
    listed = server.json("plugins")
    assert {"name": "rethreshold", "sort": "tactic", "package": "tunegate-rethreshold"} in listed["plugins"]
    assert {"name": "scheduler", "sort": "system kind", "package": "tunegate-job-scheduler"} in listed["plugins"]
    assert "a_library_that_is_missing" in listed["set_aside"]["broken"]
    assert "The plugin broken is set aside" in server.text("status")
    assert "The plugin broken is set aside" in server.log.read_text()


def test_the_tutorials_tactic_is_weighed_chosen_run_and_served(server):
    weeks = dearer_weeks(6, rise=2)
    table = write_table(server.folder / "fraud.csv", weeks[:3])
    server.text("systems", "add", "fraud", table, *"--label fraud --time time --set step=7d --set tpr=50".split())
    honest = [row for row in weeks[5] if not row["fraud"]]
    before = post(server, "fraud", "predict", honest)

    post(server, "fraud", "labels", weeks[3] + weeks[4])
    [decision] = eventually(lambda: ended(server, "fraud", "promoted"))
    assert (decision["tactic"], decision["state"], decision["trigger"]) == ("rethreshold", "promoted", "feedback")
    assert decision["costs"]["rethreshold"] < min(decision["costs"]["retrain"], decision["costs"]["nop"])
    prices = {each["tactic"]: each["price"] for each in decision["prospects"]}
    assert prices["rethreshold"] == pytest.approx(0.05 * prices["retrain"])

    after = post(server, "fraud", "predict", honest)
    assert (before["version"], after["version"]) == ("v1", decision["outcome"]["version"])
    assert [it["score"] for it in before["predictions"]] == [it["score"] for it in after["predictions"]]
    flagged_before, flagged_after = (sum(it["flagged"] for it in each["predictions"]) for each in (before, after))
    assert flagged_after <= 0.01 * len(honest) < flagged_before


def test_the_scheduler_adapts_once_a_tactic_that_raises_is_set_aside(server):
    unfamiliar = [{"type": 2, "parallel": 0.9, "memory": 0.1}]
    assert post(server, "jobs", "predict", unfamiliar) == {"predictions": ["gpu"], "version": "base"}
    make = "import json; from job_scheduler.jobs import finished_jobs; print(json.dumps(finished_jobs(800, 0.8)))"
    post(
        server,
        "jobs",
        "labels",
        json.loads(subprocess.check_output([sys.executable, "-c", make], env=server.environment)),
    )

    [adapted] = eventually(lambda: ended(server, "jobs", "promoted"))
    [failed] = ended(server, "jobs", "failed")
    assert (failed["tactic"], failed["error"]) == ("miracle", "miracle failed: RuntimeError: out of miracles")
    assert (adapted["tactic"], adapted["costs"].keys()) == ("relearn", {"nop", "relearn"})
    assert "The tactic miracle is set aside" in adapted["why"]
    assert "out of miracles" in server.system("jobs")["set_aside"]["tactic miracle"]
    assert post(server, "jobs", "predict", unfamiliar) == {"predictions": ["cpu"], "version": "v1"}
