import time

import pytest

from tests.support.planning import store
from tests.support.thermometer import readings
from tunegate.controller.intake import Intake
from tunegate.controller.loop import close_interrupted, preview, run_pass
from tunegate.controller.monitor import Observation
from tunegate.controller.records import Decision
from tunegate.controller.scheduler import Scheduler
from tunegate.core import Impact
from tunegate.core.records import Feedback, Traffic


def prepare(workspace, gains=(), tried=0, new=50):
    """A system with a history of runs that gained `gains`."""
    system, knowledge = workspace.system(None), workspace.knowledge
    store(workspace, readings(tried, 4, start=100), test=False)
    knowledge.examples.mark_tried(system.spec, knowledge.examples.in_view(system.spec), 0, harmful=False)
    store(workspace, readings(100, 4), test=True)
    store(workspace, readings(new, 4, start=50), test=False)
    alike = {"tactic": "recalibrate", "parent": "base", "recipe": {}, "features": {"bias": 4}, "margin": 1}
    place = {"trained_domain": "kitchen", "domain": "kitchen"}
    impacts = [
        Impact(**alike, **place, decision=run, gains={"closeness": gain}, promoted=gain > 1)
        for run, gain in enumerate(gains)
    ]
    knowledge.history.add_impacts(system.spec, impacts)
    return system


def test_a_history_that_paid_leads_to_another_run(workspace):
    decision = preview(workspace, prepare(workspace, gains=(4, 5, 4.5), tried=300))
    assert decision.tactic == "recalibrate"
    assert 4 <= decision.prospects[0].gain["closeness"].median <= 5


def test_a_history_of_small_gains_leads_to_nop(workspace):
    assert preview(workspace, prepare(workspace, gains=(0.4, -0.3, 0.7), tried=300)).tactic == "nop"


def test_far_more_data_than_was_ever_tried_is_explored_despite_a_bad_history(workspace):
    decision = preview(workspace, prepare(workspace, gains=(-5, -5, -5), tried=60, new=240))
    assert decision.tactic == "recalibrate"
    assert decision.why.startswith("Exploring")


def test_data_that_was_passed_over_is_explored_only_once_it_has_quadrupled(workspace):
    system = prepare(workspace, gains=(-5, -5, -5), new=300)
    for more, start in ((0, 0), (0, 0), (899, 100)):
        store(workspace, readings(more, 4, start=start), test=False)
        run_pass(workspace, system, decision := Decision(system="probe", trigger="schedule"))
        assert decision.state == "declined"
    store(workspace, readings(1, 4, start=300), test=False)
    assert preview(workspace, system).why.startswith("Exploring")


@pytest.mark.parametrize(("traffic", "tactic"), [(0, "nop"), (50, "nop"), (5000, "recalibrate")])
def test_in_money_a_gain_is_worth_as_much_as_the_traffic_that_gets_it(start, traffic, tactic):
    workspace = start(loop={"utility": "money"}, plugins={"money": {"compute_hour": 3600}})
    system = prepare(workspace, gains=(4, 5, 4.5), tried=300)
    workspace.knowledge.traffic.add([Traffic(system="probe", domain="kitchen", count=traffic)])
    decision = preview(workspace, system)
    [prospect] = decision.prospects
    assert decision.prices["segments_expected"] == 7 * traffic
    assert (decision.tactic, prospect.price) == (tactic, pytest.approx(prospect.seconds))


def test_a_spent_budget_stops_even_exploration(start):
    workspace = start(loop={"budget": 1})
    system = prepare(workspace)
    spent = Decision(system="another", trigger="request", state="rejected", started=time.time() - 25 * 3600)
    workspace.knowledge.history.save(spent)
    assert preview(workspace, system).tactic == "recalibrate"
    workspace.knowledge.history.save(spent.model_copy(update={"started": time.time()}))
    decision = preview(workspace, system)
    assert decision.tactic == "nop"
    assert "budget" in decision.why


def test_enough_feedback_wakes_the_loop_before_its_schedule(start):
    workspace = start(mode="advise", loop={"settle_seconds": 0, "feedback_trigger": 30})
    prepare(workspace, new=0)
    scheduler = Scheduler(workspace)
    scheduler.run_what_is_due()

    def send(first, count):
        event = Feedback(system="probe", domain="kitchen", examples=[(n, n) for n in range(first, first + count)])
        workspace.log.append("feedback", [event.model_dump_json()])
        Intake(workspace).drain()
        scheduler.run_what_is_due()
        return [(each.trigger, each.state) for each in workspace.knowledge.history.latest(None, 9)]

    assert send(0, 29) == []
    assert send(29, 1) == [("feedback", "advised")]


def test_the_schedule_wakes_the_loop_with_no_new_feedback(start):
    workspace = start(mode="advise", loop={"settle_seconds": 0})
    prepare(workspace)
    scheduler = Scheduler(workspace)
    for _ in range(2):
        scheduler.run_what_is_due()
    assert [each.trigger for each in workspace.knowledge.history.latest(None, 9)] == ["schedule"]


def test_a_run_that_a_restart_cut_short_is_recorded(workspace):
    id = workspace.knowledge.history.save(Decision(system="probe", trigger="request", state="running"))
    close_interrupted(workspace)
    assert workspace.knowledge.history.get(id).state == "interrupted"


def test_the_plan_waits_for_the_day_on_which_the_domain_matters(start):
    def decide(weights):
        workspace = start(loop={"weights": weights, "interval_seconds": 24 * 3600})
        return preview(workspace, workspace.system(None))

    workspace, week_ago = start(), time.time() - 7 * 24 * 3600
    prepare(workspace, gains=(2, 2.1, 2.05), tried=300)
    store(workspace, readings(100, 0, "cellar"), test=True)
    days = [("cellar", 0.5, 1000), ("kitchen", 1.5, 9000), ("kitchen", 2.5, 9000)]
    workspace.knowledge.traffic.add(
        [
            Traffic(system="probe", domain=name, count=count, time=week_ago + day * 24 * 3600)
            for name, day, count in days
        ]
    )
    workspace.knowledge.history.add_impacts(workspace.system(None).spec, elsewhere(workspace))
    steady, weekly = decide("steady"), decide("weekly")
    assert steady.weights["kitchen"] > 0.9 > 0.1 > weekly.weights["kitchen"]
    assert (steady.tactic, weekly.tactic) == ("recalibrate", "nop")
    assert "start_1" in weekly.model and weekly.costs["nop"] == pytest.approx(steady.costs["recalibrate"])


def elsewhere(workspace):
    """The kitchen's runs did nothing for the cellar."""
    rows = workspace.knowledge.history.impacts(workspace.system(None).spec)
    changes = {"domain": "cellar", "gains": {"closeness": 0}, "margin": 9}
    return [row.model_copy(update=changes) for row in rows if row.domain != "cellar"][:1]


def test_a_pass_reads_only_the_newest_tried_examples_unless_a_test_set_changes(workspace, monkeypatch):
    for module in ("knowledge.examples", "monitor"):
        monkeypatch.setattr(f"tunegate.controller.{module}.MOST_OLD_A_DOMAIN", 40)
    system, sizes = prepare(workspace, tried=300), []
    split = system.monitor.split
    monkeypatch.setattr(
        system.monitor, "split", lambda found, tests: sizes.append(len(found)) or split(found, tests)
    )
    preview(workspace, system)
    assert sizes == [190, 450]
    assert "lacks 250" in preview(workspace, system).why
    assert sizes[2:] == [190]


def test_a_test_that_only_the_whole_corpus_rules_out_is_not_proposed_again(workspace, monkeypatch):
    for module in ("knowledge.examples", "monitor"):
        monkeypatch.setattr(f"tunegate.controller.{module}.MOST_OLD_A_DOMAIN", 40)
    system, sizes = prepare(workspace, tried=300), []
    store(workspace, [(100.01, 104, "kitchen")], test=True)
    split = system.monitor.split

    def without_twins(found, tests):
        sizes.append(len(found))
        trained = {round(each.input, 1) for each in found if each.tried}
        return split([it for it in found if not (it.supplied_test and round(it.input, 1) in trained)], tests)

    monkeypatch.setattr(system.monitor, "split", without_twins)
    assert [len(Observation(workspace, system).tests["kitchen"]) for _ in range(2)] == [100, 100]
    assert sizes == [191, 451, 191]
