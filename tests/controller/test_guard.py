"""Plugins in a live system: what they add reaches the decision, and what they break stops nothing else."""

import math
from functools import partial
from types import SimpleNamespace as Part

import pytest

from tests.support.plugins import a_pass, dearer_weeks, label
from tests.support.plugins import site as site
from tests.support.thermometer import Closeness, Readings, Recalibrate, Thermometer, readings
from tunegate.controller.loop import preview
from tunegate.controller.scheduler import Scheduler
from tunegate.controller.status import Reports
from tunegate.core import Forecast, Terms, Unit

KINDS = "thermometer", "classifier"


def teach(workspace, name, count=40, start=50, test=False):
    units = [Unit(*each) for each in readings(count, 4, start=start)]
    workspace.knowledge.ledger.add_import(name, units, "", test=test, preview=False)


def thermometers(site, systems=None, tactics=(), kinds=(), metrics=(), settings=None, **parts):
    all_kinds, all_metrics = [Thermometer(), *kinds], [Closeness(), *metrics]
    site.parts(system_kinds=all_kinds, tactics=tactics or [Recalibrate()], metrics=all_metrics, **parts)
    workspace = site.start(systems or {"it": {"kind": "thermometer"}}, **settings or {})
    for name in workspace.systems:
        teach(workspace, name, 100, start=0, test=True)
        teach(workspace, name)
    return workspace


def system_of(site, kind, options=None, tactics=(), **parts):
    """With a built-in tactic to weigh."""
    if kind == "thermometer":
        workspace = thermometers(
            site, {"it": {"kind": kind, **(options or {})}}, [*tactics, Recalibrate()], **parts
        )
    else:
        site.parts(tactics=tactics, **parts)
        workspace = site.classifier(dearer_weeks(5, rise=1, rows_a_week=1500), options)
    return workspace, workspace.system(None)


def tactic(**members):
    usual = {"prior": Forecast(0, 3, 8), "terms": lambda _: Terms(1), "execute": Recalibrate().execute}
    return Part(**{"name": "odd", "kinds": KINDS} | usual | members)


def raises(*_):
    raise ValueError("the probe melted")


NONSENSE = {
    "terms": Terms(seconds=1, price=math.nan),
    "probe": {"kitchen": {"bias": "high"}},
    "sketch": "a model",
    "measure": {"bias": "high"},
    "gains": [{"closeness": Forecast(3, 2, 1)}],
    "course": 7,
    "seconds": -1,
}
SORTS = {"terms": "tactic", "probe": "tactic", "sketch": "tactic", "measure": "feature"}
CASES = [
    *(("thermometer", it, fault) for it in ("terms", "probe", "measure", "gains") for fault in ("raises", "hangs")),
    *(("thermometer", it, "nonsense") for it in ("terms", "probe", "measure", "gains", "seconds")),
    *(("classifier", it, "nonsense") for it in ("terms", "sketch", "course")),
    ("classifier", "sketch", "hangs"),
    ("classifier", "measure", "raises"),
]


@pytest.mark.parametrize(("kind", "method", "fault"), CASES)
def test_a_faulty_part_is_set_aside_and_the_others_are_still_weighed(site, kind, method, fault):
    calls, sort = [], SORTS.get(method, "predictor")
    behaviour = {"raises": raises, "hangs": site.hang, "nonsense": lambda: NONSENSE[method]}[fault]
    members = {method: lambda *_: calls.append(method) or behaviour()}
    part = (
        tactic(**members)
        if sort == "tactic"
        else Part(name="odd", kinds=KINDS, **{"gains": lambda _: []} | members)
    )
    workspace, system = system_of(
        site, kind, {"predictor": "odd"} if sort == "predictor" else {}, **{f"{sort}s": [part]}
    )
    if fault == "hangs":  # only its limit is short, so that a busy machine sets no sound part aside
        guarded = system.tactics.get("odd") or system.predictor or system.sources[0]
        guarded._seconds = guarded._longer = 0.1

    for _ in range(2):
        decision = preview(workspace, system)
        assert decision.costs.keys() == {"nop", "recalibrate" if kind == "thermometer" else "retrain"}
        [(title, reason)] = Reports(workspace).status()["systems"][system.spec.name]["set_aside"].items()
        assert title == f"{sort} odd"
        assert f"The {sort} odd is set aside: {reason}." in decision.why
    assert {"raises": "the probe melted", "hangs": "no answer within 0.1 s"}.get(fault, "") in reason
    assert calls == [method]


def test_a_tactic_that_is_set_aside_gets_another_try_when_it_is_asked_for(site):
    answers = iter([None])
    workspace, system = system_of(site, "thermometer", tactics=[tactic(terms=lambda _: next(answers, Terms(1)))])
    assert "odd" not in preview(workspace, system).costs
    scheduler = Scheduler(workspace)
    id = scheduler.request(system, "odd", None).id
    scheduler.run_what_is_due()
    assert (workspace.knowledge.history.get(id).state, system.set_aside()) == ("promoted", {})


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("execute", [raises, lambda _: {}], ids=["raises", "writes nothing"])
def test_a_tactic_that_fails_to_execute_makes_way(site, kind, execute):
    broken = tactic(execute=execute, terms=lambda _: Terms(1, price=0), prior=Forecast(20, 30, 40))
    workspace, system = system_of(site, kind, {"tpr": 99} if kind == "classifier" else {}, [broken])
    first, second = (a_pass(workspace, system.spec.name) for _ in range(2))
    assert (first.tactic, first.state) == ("odd", "failed")
    assert "odd" not in second.costs
    assert len(second.costs) == 2


def test_a_recipe_that_is_no_json_is_the_tactics_fault(site):
    def execute(job):
        job.situation.versions.load().save(job.output)
        return {"model": object()}

    broken = tactic(execute=execute, terms=lambda _: Terms(1, price=0), prior=Forecast(20, 30, 40))
    workspace, system = system_of(site, "classifier", {"tpr": 99}, [broken])
    assert a_pass(workspace, "fraud").state == "failed"
    assert "tactic odd" in system.set_aside()


@pytest.mark.parametrize("where", ["monitor", "metric"])
def test_a_system_whose_plugin_hangs_does_not_hold_up_the_others(site, where):
    kind, monitor, metric = Thermometer(), Readings(), Closeness()
    kind.name, metric.name = "sticky", "sticky"
    kind.monitor, kind.metrics = lambda *_: monitor, lambda _: ["sticky"]
    part, method = (monitor, "split") if where == "monitor" else (metric, "statistics")
    sound = getattr(part, method)
    setattr(part, method, lambda *given: site.hang() or sound(*given))
    systems = {"stuck": {"kind": "sticky"}, "sound": {"kind": "thermometer"}}
    workspace = thermometers(
        site, systems, kinds=[kind], metrics=[metric], settings={"loop": {"time_cap_seconds": 0.1}}
    )
    scheduler = Scheduler(workspace)
    for seconds in (0.2, 60):  # the sound one is not hurried, in case the machine is busy
        workspace.settings.plugin_seconds = seconds
        scheduler.run_what_is_due()
    states = {each.system: each.state for each in workspace.knowledge.history.latest(None, 9)}
    assert states == {"stuck": "failed", "sound": "promoted"}
    assert "no answer" in Reports(workspace).status()["systems"]["stuck"]["error"]

    site.released.set()
    workspace.system("stuck").stuck.result(60)
    assert Reports(workspace).status()["systems"]["stuck"]["error"] is None


@pytest.mark.parametrize("kind", KINDS)
def test_a_third_partys_feature_and_predictor_decide_the_plan(site, kind):
    said = {}

    def gains(question):
        gain = said["points"] * question.features["moon.full"]
        return [dict.fromkeys(question.prior, Forecast(gain, gain, gain))]

    def course(question):
        return [dict.fromkeys(question.prior, Forecast(60, 60, 60))]

    moon = Part(name="moon", kinds=KINDS, measure=lambda it: {"full": 1, "new": len(it.new), "unknown": math.nan})
    oracle = Part(name="oracle", gains=gains, course=course)
    workspace, system = system_of(site, kind, {"predictor": "oracle"}, features=[moon], predictors=[oracle])
    for points, acts in ((0, False), (40, True)):
        said["points"] = points
        decision = preview(workspace, system)
        [prospect] = decision.prospects
        [features] = prospect.features.values()
        assert (features["moon.full"], features["moon.new"], "moon.unknown" in features) == (1, prospect.new, False)
        assert {it.median for it in prospect.gain.values()} == {points}
        assert decision.tactic == (prospect.tactic if acts else "nop")


def until_declined(workspace, name, feed, most):
    decisions = []
    for number in range(most):
        feed(number)
        decisions.append(a_pass(workspace, name))
        if decisions[-1].tactic != "boast":
            break
    return decisions


def test_outcomes_correct_a_false_prior_on_fixed_test_sets(site):
    def execute(job):
        (job.output / "offset").write_text("0")
        return {}

    workspace = thermometers(site, tactics=[tactic(name="boast", execute=execute, prior=Forecast(5, 10, 15))])
    more = partial(teach, workspace, "it")
    *tried, last = until_declined(workspace, "it", lambda run: more(40 * 2**run, start=100 * (run + 1)), most=5)
    assert [each.state for each in tried] == ["rejected"] * 3
    assert tried[0].prospects[0].gain["closeness"].median == 10
    assert (last.tactic, last.prospects[0].gain["closeness"].median) == ("nop", 0)


def test_outcomes_correct_a_false_prior_on_a_stream(site):
    def execute(job):
        job.situation.versions.load().save(job.output)
        return {}

    prior = {"tpr": Forecast(20, 30, 40), "sla": Forecast(10, 20, 30)}
    site.parts(tactics=[tactic(name="boast", execute=execute, prior=prior, terms=lambda _: Terms(1, price=0.5))])
    weeks = dearer_weeks(10, rise=1, rows_a_week=1500)
    workspace = site.classifier(weeks[:4], {"tpr": 99})
    *tried, last = until_declined(workspace, "fraud", lambda run: label(workspace, "fraud", weeks[4 + run]), most=6)
    assert tried
    assert {each.state for each in tried} == {"rejected"}
    assert last.tactic != "boast"
    assert last.costs["boast"] > last.costs["nop"]
