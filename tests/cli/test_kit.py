import json
import math
import os
import subprocess
import sys
import threading
import tomllib
from dataclasses import replace
from types import SimpleNamespace as Part

import numpy as np
import pytest
from typer.testing import CliRunner

from tests.support.plugins import site as site
from tests.support.thermometer import Closeness, Readings, Recalibrate, Thermometer, readings
from tunegate.cli.kit.conformance import Kit
from tunegate.cli.main import app
from tunegate.core import Forecast, Settings, Split, Terms, TunegateError


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TUNEGATE_HOME", str(tmp_path / "home"))


def run(*arguments):
    return CliRunner().invoke(app, ["plugins", *arguments], catch_exceptions=False)


def answer(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


class Sampled(Thermometer):
    def sample(self):
        examples, tests = readings(60, 4, start=50), readings(100, 4)
        return {"examples": [it[:2] for it in examples], "tests": [it[:2] for it in tests]}


def but(part, **members):
    vars(part).update(members)
    return part


def failures(site, sort, part, kind=None):
    site.parts(system_kinds=[kind or Sampled()], metrics=[Closeness()])
    with Kit() as kit:
        return [str(each) for each in kit.check(sort, part) if each.result == "failed"]


def test_a_new_plugin_passes_its_own_test_and_the_kit(site, tmp_path, monkeypatch):
    folder = tmp_path / "recent-only"
    assert answer("new", "recent-only")["folder"] == str(folder)
    command = [sys.executable, "-m", "pytest", "-q", "-W", "error"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=200)
    assert "3 passed" in done.stdout, done.stdout + done.stderr

    [entry] = tomllib.loads((folder / "pyproject.toml").read_text())["project"]["entry-points"]["tunegate"].items()
    monkeypatch.syspath_prepend(folder)
    site.install(*entry)
    report = answer("check", "recent-only")
    assert (report["failed"], report["skipped"], report["passed"] > 5) == (0, 0, True)
    assert not os.path.lexists(tmp_path / "home")


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        *((name, "small letters") for name in ("", "9lives", "Caps", "a b", "../up", "a--b", "a-", "é", "a" * 41)),
        ("retrain", "a tactic of tunegate"),
        ("threshold", "a utility of tunegate"),
        ("formats", "an installed plugin"),
        ("nop", "do nothing"),
        ("class", "keyword"),
        *((name, "can be imported already") for name in ("json", "numpy", "typing-extensions", "tunegate")),
    ],
)
def test_a_bad_name_is_refused(tmp_path, name, fault):
    with pytest.raises(TunegateError, match=fault):
        run("new", name)
    assert not [*tmp_path.iterdir()]


def test_only_a_new_or_empty_folder_is_written_to(tmp_path):
    (tmp_path / "empty").mkdir()
    assert "pip install -e" in run("new", "mine", "--out", "empty").stdout
    (module := tmp_path / "empty/mine.py").write_text("my work")
    for out in ("empty", "empty/mine.py"):
        with pytest.raises(TunegateError, match="exists already"):
            run("new", "mine", "--out", out)
    assert module.read_text() == "my work"


def test_the_list_has_parts_commands_and_what_is_set_aside(site):
    site.source("broken", "raise OSError('no licence')")
    listed = answer()
    assert {"name": "retrain", "sort": "tactic", "package": "tunegate"} in listed["plugins"]
    assert (listed["commands"], listed["set_aside"]) == (["meta", "rank"], {"broken": "OSError: no licence"})
    assert "The plugin broken is set aside: OSError: no licence." in run().stdout


def test_the_built_in_parts_conform():
    done = run("check", "--all", "--json")
    checks = json.loads(done.stdout)["checks"]
    assert [each for each in checks if each["result"] == "failed"] == []
    assert done.exit_code == 0
    unsure = {it["name"] for it in checks if it["result"] == "skipped" and it["sort"] not in ("reader", "writer")}
    for_translators = {
        "finetune",
        "retrain",
        "transfer",
        "unlearn",
        "replace",
        "house-style",
        "select",
        "request-labels",
    }
    assert unsure == {"translation", "comet", "comet-qe", *for_translators}
    assert {each["name"] for each in checks} >= {"classifier", "replace", "sla", "meta", "fit", "aip", "root"}


def test_only_third_parties_are_checked_unless_asked(site):
    assert "No third-party plugin" in run("check").stdout
    with pytest.raises(TunegateError, match="No installed plugin provides 'nothing'"):
        run("check", "nothing")
    noisy = but(Recalibrate(), terms=lambda _: print("chatter") or Terms(1))
    site.parts(system_kinds=[Sampled()], tactics=[noisy], metrics=[Closeness()])
    report = answer("check")
    assert {each["name"] for each in report["checks"]} == {"thermometer", "recalibrate", "closeness"}
    assert (report["failed"], report["skipped"]) == (0, 0)


@pytest.mark.parametrize("asked", [(), ("broken",), ("its-tactic",)])
def test_a_plugin_that_is_set_aside_fails(site, asked):
    site.source("broken", "raise OSError('no licence')")
    done = run("check", *asked)
    assert (done.exit_code, done.stdout.splitlines()[0]) == (
        1,
        "failed: plugin broken: it loads: OSError: no licence",
    )


def test_what_cannot_be_tried_is_not_passed(site):
    site.parts(system_kinds=[Thermometer()], tactics=[Recalibrate()], metrics=[Closeness()])
    done = run("check", "recalibrate")
    assert done.exit_code == 0
    assert (
        "skipped: tactic recalibrate: works on a sample thermometer: the kind 'thermometer' has no" in done.stdout
    )
    with Kit() as kit, pytest.raises(AssertionError, match="has no sample"):
        kit.require("tactic", Recalibrate())


def writing(content, recipe):
    return lambda job: (job.output / "offset").write_text(content) and recipe


def reordering(job):
    job.situation.new.reverse()
    return Recalibrate().execute(job)


def metric(**members):
    return but(Closeness(), **members)


def centred(outputs, examples):
    return np.c_[np.abs(outputs - np.mean(outputs)), np.ones(len(outputs))]


def utility(**members):
    usual = {"prices": dict, "acting": lambda price, _: price, "missing": lambda _: 0, "running": lambda *_: 1}
    return Part(name="odd", kinds=["thermometer"], **usual | members)


def odd(**members):
    return Part(name="odd", kinds=["thermometer"], **members)


def last_gain(question):
    return [{"closeness": Forecast(*[question.impacts[-1].gains["closeness"]] * 3)}]


FAULTY = [
    ("tactic", but(Recalibrate(), lock=threading.Lock()), "it pickles"),
    ("tactic", but(Recalibrate(), kinds=["thermostat"]), "no system kind 'thermostat'"),
    ("tactic", but(Recalibrate(), kinds="thermometer"), "kinds is a text"),
    ("tactic", but(Recalibrate(), prior={"closenes": Forecast(0, 1, 2)}), "no metric closenes"),
    ("tactic", but(Recalibrate(), terms=lambda _: Terms(-1)), "its terms are sound"),
    ("tactic", but(Recalibrate(), probe=lambda _: [1]), "its probe"),
    ("tactic", but(Recalibrate(), sketch=lambda *_: Part(predict=lambda _: [1])), "1 outputs for 100 inputs"),
    ("tactic", but(Recalibrate(), execute=lambda _: {}), "it wrote nothing"),
    ("tactic", but(Recalibrate(), execute=writing("warm", {})), "could not convert"),
    ("tactic", but(Recalibrate(), execute=writing("nan", {})), "its outputs score"),
    ("tactic", but(Recalibrate(), execute=writing("1", None)), "returned NoneType"),
    ("tactic", but(Recalibrate(), execute=writing("1", {"seen": {1}})), "not JSON serializable"),
    ("tactic", but(Recalibrate(), execute=reordering), "it changed situation.new"),
    ("metric", metric(statistics=centred), "two halves"),
    ("metric", metric(statistics=lambda outputs, _: np.array(outputs, float)), "gave the shape (100,)"),
    ("metric", metric(score=lambda totals: totals[0]), "from 0 to 100"),
    ("metric", metric(score_many=lambda totals: totals[:, 0]), "different scores"),
    ("utility", utility(missing=lambda gain: gain["closeness"]), "missing gave -100"),
    ("utility", utility(running=lambda *_: math.inf), "Storm solves"),
    ("utility", utility(prices=lambda: {"cost": "high"}), "'cost' is 'high'"),
    ("feature", odd(measure=lambda it: {"growth": len(it.new) / len(it.old)}), "with nothing tried yet"),
    ("feature", odd(measure=lambda it: [len(it.new)]), "not as the Protocol says"),
    ("predictor", odd(gains=last_gain), "gains answers with no history"),
    ("predictor", odd(gains=lambda it: [{"closeness": Forecast(len(it.impacts), 1, 2)}]), "after 14 runs"),
    ("reader", odd(suffixes=(".CSV",)), "never matches"),
]


@pytest.mark.parametrize(("sort", "part", "fault"), FAULTY, ids=[each[2] for each in FAULTY])
def test_a_faulty_part_fails(site, sort, part, fault):
    assert fault in "\n".join(failures(site, sort, part))


def test_a_check_has_a_time_limit(site):
    site.parts(system_kinds=[Sampled()], metrics=[Closeness()])
    with Kit(settings := Settings()) as kit:
        kit.sample("thermometer")
        settings.plugin_seconds = 0.3
        found = {each.check: each for each in kit.check("tactic", but(Recalibrate(), execute=site.hang))}
    hung = found["it writes a version that loads and predicts (thermometer)"]
    assert (hung.result, hung.detail) == ("failed", "it gave no answer within 0.3 s")


def splitting(split):
    return but(Sampled(), monitor=lambda *_: but(Readings(), split=split))


def newest_are_tests(examples, _):
    return Split({"general": examples[-100:]}, examples[:-100], {}) if examples else Split({}, [], {})


@pytest.mark.parametrize(
    ("kind", "fault"),
    [
        (splitting(lambda found, tests: replace(Readings().split(found, tests), training=found)), "both tests and"),
        (splitting(newest_are_tests), "tried examples are tests"),
        (but(Sampled(), sample=lambda: {"examples": [("warm", 1)]}), "refuses one of its own examples"),
        (but(Sampled(), sample=lambda: {"examples": [(1, 1)]}), "no test set"),
        (but(Sampled(), metrics=lambda _: ["warmth"]), "no metric 'warmth'"),
    ],
)
def test_a_faulty_kind_fails(site, kind, fault):
    assert fault in "\n".join(failures(site, "system kind", kind, kind))
