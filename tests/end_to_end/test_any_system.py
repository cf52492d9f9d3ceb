"""Systems that are not translators go through the same loop."""

import time

import pytest

from tests.support.processes import Tunegate, eventually
from tests.support.thermometer import DIES, HANGS, RAISES, SLOW, readings

CONFIG = """
[loop]
settle_seconds = 0.5
interval_seconds = 3
budget = 100
[systems]
automatic = { kind = "thermometer" }
careful = { kind = "thermometer", mode = "approve" }
adviser = { kind = "thermometer", mode = "advise" }
regretted = { kind = "thermometer", mode = "advise" }
resting = { kind = "thermometer" }
fragile = { kind = "thermometer", mode = "advise" }
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory, thermometer_site):
    with Tunegate(tmp_path_factory.mktemp("server"), CONFIG, PYTHONPATH=str(thermometer_site)).serve() as server:
        yield server


def store(server, system, examples, test=False):
    body = {"examples": examples, "test": test}
    return server.request("POST", f"/admin/import?system={system}", json=body).raise_for_status().json()


def teach(server, system, start=50):
    store(server, system, readings(100, offset=6), test=True)
    store(server, system, readings(40, offset=4, start=start))


def served_release(server, system):
    return server.json("status")["replicas"][0]["releases"][system]


def test_it_adapts_by_itself_and_continues_from_the_served_version(server):
    assert {"name": "recalibrate", "sort": "tactic", "package": "thermometer"} in server.json("plugins")["plugins"]
    teach(server, "automatic")
    eventually(lambda: served_release(server, "automatic") == 1)
    assert server.system("automatic")["domains"]["kitchen"]["lacking"] == 40

    store(server, "automatic", readings(39, offset=6, start=60))
    waiting = server.json("adapt", "--system", "automatic", "--wait")
    assert waiting["tactic"] == "nop"
    assert "data doubles" in waiting["why"]

    store(server, "automatic", readings(1, offset=6, start=70))
    eventually(lambda: served_release(server, "automatic") == 2)
    second = server.json("versions", "--system", "automatic")["versions"][-1]
    assert (second["parent"], second["serves"], second["default"]) == ("v1", ["kitchen"], True)
    assert float(second["recipe"]["from"]) == pytest.approx(4, abs=0.1)
    assert server.system("automatic")["quality"]["closeness"]["kitchen"] > 99.5


def test_approval_is_awaited(server):
    teach(server, "careful")
    [id] = eventually(lambda: server.system("careful")["awaiting"])
    time.sleep(4)  # past a scheduled look, which must leave the proposal standing
    assert served_release(server, "careful") == 0
    decision = server.json("approve", id, "--wait")
    assert (decision["id"], decision["promoted"]) == (id, ["kitchen"])
    assert served_release(server, "careful") == 1
    assert "does not await approval" in server.error("approve", id)


def test_advice_is_only_recorded(server):
    teach(server, "adviser")
    decision = server.json("adapt", "--system", "adviser", "--wait")
    assert (decision["state"], decision["tactic"]) == ("advised", "recalibrate")
    assert served_release(server, "adviser") == 0


def test_a_paused_system_is_measured_but_waits_for_resume(server):
    server.text("pause", "--system", "resting")
    teach(server, "resting")
    eventually(lambda: server.system("resting")["quality"])
    time.sleep(4)
    assert server.json("history", "--system", "resting")["decisions"] == []
    server.text("resume", "--system", "resting")
    eventually(lambda: served_release(server, "resting") == 1)


def test_a_tactic_that_raises_or_dies_changes_nothing(server):
    for domain, start, cause in (("oven", RAISES, "the probe melted"), ("kiln", DIES, "died")):
        store(server, "fragile", readings(100, 6, domain), test=True)
        store(server, "fragile", readings(40, 6, domain, start))
        done = server.run("adapt", "--system", "fragile", "--tactic", "recalibrate", "--domain", domain, "--wait")
        assert done.returncode == 1
        assert cause in done.stdout
        assert server.system("fragile")["domains"][domain]["new"] == 40
    assert served_release(server, "fragile") == 0
    plan = server.json("plan", "--system", "fragile")
    assert plan["tactic"] == "nop"
    assert "oven waits a day" in plan["why"]


def test_a_tactic_that_hangs_is_stopped_and_the_loop_goes_on(tmp_path, thermometer_site):
    config = 'plugin_seconds = 15\n[loop]\ntime_cap_seconds = 1\n[systems]\nstuck = { kind = "thermometer" }'
    with Tunegate(tmp_path, config, PYTHONPATH=str(thermometer_site)).serve() as server:
        teach(server, "stuck", HANGS)
        [failed] = eventually(lambda: server.decisions("failed"), 120)
        assert "overran its time cap" in failed["error"]
        store(server, "stuck", readings(100, 6, "hall"), test=True)
        store(server, "stuck", readings(40, 6, "hall", 50))
        assert eventually(lambda: server.decisions("promoted"), 120)[0]["domain"] == "hall"


def test_a_rollback_is_not_undone_by_the_run_that_was_continuing_its_version(server):
    teach(server, "regretted")
    force = "adapt", "--system", "regretted", "--tactic", "recalibrate"
    assert server.json(*force, "--wait")["promoted"] == ["kitchen"]
    store(server, "regretted", readings(40, offset=6, start=SLOW))
    id = server.json(*force)["id"]
    eventually(lambda: id in [each["id"] for each in server.decisions("running")])
    assert "still running" in server.json("plan", "--system", "regretted")["why"]
    server.request("POST", "/admin/rollback?system=regretted").raise_for_status()
    eventually(lambda: id in [each["id"] for each in server.decisions("rejected")])
    assert server.system("regretted")["domains"]["kitchen"]["version"] == "base"


def test_an_import_reports_what_it_left_out(server):
    examples = [(1, 2, "attic"), (1, 2, "attic"), ("warm", 2, "attic")]
    stored = store(server, "adviser", examples)
    assert (stored["imported"], stored["reasons"]) == (1, {"already stored": 1, "not a number": 1})
