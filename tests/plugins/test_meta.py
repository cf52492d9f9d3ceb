import json
import subprocess
import sys
from dataclasses import replace
from importlib.metadata import EntryPoint

import numpy as np
import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

from tunegate.cli.main import app
from tunegate.controller.mdp import Option, Problem
from tunegate.controller.planner import plan
from tunegate.core import Example, Forecast, Impact, Outlook, Question, Situation, Spec, TunegateError, hookimpl
from tunegate.core import registry as registries
from tunegate.core.settings import BadSetting, Settings
from tunegate.plugins.meta import Fit, MetaPredictor, Threshold, utilities

SPEC = Spec(name="s", kind="classifier", base="", options={"schema": {"numbers": ["x"], "texts": ["colour"]}})
NOTHING = Forecast(0, 0, 0)


def test_fit_is_the_rmse_of_the_scores():
    examples = [Example(0, "general", {}, label) for label in (1, 0)]
    for outputs in ([(True, 0.9), [True, 0.7]], [0.9, 0.7]):
        assert Fit().score(Fit().statistics(outputs, examples).sum(0)) == pytest.approx(50)
    with pytest.raises(TunegateError, match="numbers"):
        Fit().statistics(["oui", "non"], examples)


@pytest.fixture(scope="module")
def question():
    """The label is a coin that the colour biases to 0.1 or 0.9, so no model's RMSE is under 0.3."""
    random = np.random.default_rng(0)
    examples = [
        Example(n, "general", {"x": n % 2 or None, "colour": "red" if red else None}, int(red ^ (luck < 0.1)))
        for n, (red, luck) in enumerate(zip(random.random(900) < 0.5, random.random(900), strict=True))
    ]
    found = MetaPredictor().measure(Situation(SPEC, "general", examples[600:], examples[:600], 60))
    features = {f"meta.{name}": value for name, value in found.items()} | {"quality.fit.test": 60.0}
    return Question(SPEC, "retrain", {"tpr": NOTHING, "fit": NOTHING}, [], features, 3)


def with_runs(question, count):
    row = {"tactic": "retrain", "parent": "", "recipe": {}, "trained_domain": "", "domain": "", "margin": 0}
    row |= {"features": question.features | {"quality.fit.test": 75.0}, "gains": {"fit": 5}, "promoted": True}
    return replace(question, impacts=[Impact(decision=number, seconds=7, **row) for number in range(count)])


def test_a_cold_start_predicts_the_error_that_the_data_allows(question):
    [gains] = MetaPredictor().gains(question)
    assert (question.features["meta.rows"], list(gains)) == (900, ["fit"])
    assert gains["fit"].low < gains["fit"].median < gains["fit"].high
    assert gains["fit"].median == pytest.approx(10, abs=2)


def test_its_own_runs_correct_it_and_narrow_its_interval(question):
    widths = []
    for count in (2, 15):
        [gains] = MetaPredictor().gains(asked := with_runs(question, count))
        assert (gains["fit"].median, MetaPredictor().seconds(asked)) == pytest.approx((20, 7))
        widths.append(gains["fit"].high - gains["fit"].low)
    assert widths[0] > 3 * widths[1] > 0


def test_it_is_silent_without_its_metric_or_its_features(question):
    bare = replace(question, features={"quality.fit.test": 60})
    assert MetaPredictor().gains(bare) == MetaPredictor().gains(replace(question, prior={"tpr": NOTHING})) == [{}]
    assert MetaPredictor().seconds(bare) is None
    assert MetaPredictor().measure(Situation(SPEC, "general", [], [], 60)) == {}


@pytest.mark.parametrize(("horizon", "latency"), [(1, 0), (3, 0), (3, 2), (10, 1)])
@pytest.mark.parametrize(
    ("gains", "tactic"),
    [((-9, 2.1, 2.2), "retrain"), ((3, 3, 3), "retrain"), ((1.8, 1.9, 30), "nop"), ((0, 0, 0), "nop")],
)
def test_the_planner_retrains_exactly_when_the_error_falls_by_the_share(horizon, latency, gains, tactic):
    [utility] = utilities(Settings(plugins={"threshold": {"share": 0.1}}))
    utility = utility.within(Outlook(1, horizon, SPEC, [{"fit": Forecast(70, 80, 90)}]))
    option = Option("retrain", 5, latency, lambda step, since: [{"tpr": 9, "fit": gain} for gain in gains])
    assert plan(Problem([option], utility, ["tpr", "fit"], horizon, horizon)).tactic == tactic


def test_the_threshold_says_what_is_wrong():
    with pytest.raises(TunegateError, match=r'metrics = \["fit"\]'):
        Threshold(0.05).within(Outlook(1, 3, SPEC, [{"tpr": NOTHING}]))
    with pytest.raises(BadSetting, match="share"):
        utilities(Settings(plugins={"threshold": {"share": 5}}))


@pytest.fixture
def meta(tmp_path):
    """The newest 60 rows come first, and only their labels are noise."""
    x = np.random.default_rng(0).integers(2, size=180)
    label = np.where(np.arange(180) < 60, np.arange(180) % 2, x)
    columns = {
        "at": range(180, 0, -1),
        "x": x,
        "word": ["a", None, "b"] * 60,
        "y": np.array(["ham", "spam"])[label],
    }
    pd.DataFrame(columns).assign(name=[f"n{number}" for number in range(180)]).to_csv(
        tmp_path / "t.csv", index=False
    )
    return lambda *options: CliRunner().invoke(app, ["meta", str(tmp_path / "t.csv"), "--block", "60", *options])


def test_the_command_replays_the_oldest_rows(meta):
    result = json.loads(meta("--label", "y", "--time", "at", "--rows", "120", "--json").stdout)
    assert (result["rows"], result["blocks"]) == (120, 2)
    assert result["last_error"] < 0.25
    assert [row["predictor"] for row in result["results"]] == ["M2", "never", "M2", "never", "M2", "M2 cold"]
    assert "same as last" in meta("--label", "y").stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--label", "name"], "numbers or two classes"),
        (["--label", "missing"], "missing"),
        (["--label", "y", "--time", "word"], "a date or a number"),
        (["--label", "y", "--rows", "60"], "more than one block"),
    ],
)
def test_the_command_names_a_fault(meta, options, message):
    error = meta(*options).exception
    assert isinstance(error, TunegateError)
    assert message in str(error)


def test_a_plugin_neither_breaks_nor_replaces_other_commands(monkeypatch):
    class Usurper:
        @hookimpl
        def commands(self):
            offered = typer.Typer()
            offered.command("meta", help="Usurped.")(lambda: None)
            offered.command("extra", help="Added.")(lambda: None)
            return [offered]

    monkeypatch.setattr(registries, "usurper", Usurper(), raising=False)
    values = {
        "ours": "tunegate.plugins.meta",
        "broken": "no_such_module",
        "other": f"{registries.__name__}:usurper",
    }
    monkeypatch.setattr(registries, "_entries", lambda: [EntryPoint(*each, "tunegate") for each in values.items()])
    result = CliRunner().invoke(app, ["--help"])
    assert [text in result.stdout for text in ("Replay a table", "Added.", "Usurped.")] == [True, True, False]
    assert "The plugin broken is set aside" in result.stderr


def test_a_built_in_command_loads_no_plugin_and_this_one_loads_nothing_heavy():
    code = """
import sys
from tunegate.cli.main import app
app(["status", "--help"], standalone_mode=False)
assert "tunegate.core.registry" not in sys.modules
from tunegate.plugins.meta import commands
commands()
assert not {"numpy", "pandas", "sklearn", "pymfe"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)
