import pytest

from tests.support.plugins import site as site
from tests.support.thermometer import Closeness, Recalibrate
from tunegate.core import Forecast, Settings, TunegateError
from tunegate.core.registry import Registry, plugin_commands

BROKEN = {
    "import": ("import a_library_that_is_missing", "No module named 'a_library_that_is_missing'"),
    "syntax": ("def tactics(:", "SyntaxError"),
    "exit": ("import sys; sys.exit(3)", "SystemExit(3)"),
    "hook": ("@hookimpl\ndef tactics(): raise ValueError('no licence')", "ValueError: no licence"),
    "misspelt hook": ("@hookimpl\ndef tactic(): return []", "unknown hook 'tactic'"),
    "argument": ("@hookimpl\ndef tactics(config): return []", "config"),
    "no list": ("@hookimpl\ndef tactics(): return 7", "TypeError"),
}

WITH_SETTINGS = """
    from pydantic import Field
    from tests.support.thermometer import Recalibrate
    from tunegate.core import Section, hookimpl

    class Options(Section):
        price: float = Field(1, ge=0)

    @hookimpl
    def tactics(settings):
        tactic = Recalibrate()
        tactic.options = settings.section("recalibrate", Options)
        return [tactic]
"""


def with_members(part, **members):
    vars(part).update(members)
    return part


@pytest.mark.parametrize(("source", "reason"), BROKEN.values(), ids=BROKEN)
def test_a_broken_plugin_is_set_aside_and_the_others_load(site, source, reason):
    site.parts("sound", metrics=[Closeness()])
    site.source("broken", f"from tunegate.core import hookimpl\n{source}")
    registry = Registry(Settings())
    assert [*registry.set_aside] == ["broken"]
    assert reason in registry.set_aside["broken"]
    assert {"closeness", "chrf"} <= registry.metrics.keys()
    with pytest.raises(TunegateError, match=r"no thermometer tactic 'its-own'.*The plugin broken is set aside"):
        registry.tactics_for("thermometer")["its-own"]


def test_one_that_hangs_at_import_is_waited_for_once(site, monkeypatch):
    Registry(Settings())  # so that the built-in ones need not be imported within the limit
    entered = []
    monkeypatch.setattr("builtins.licence_server", lambda: entered.append(1) or site.hang(), raising=False)
    site.parts("sound", metrics=[Closeness()])
    site.source("slow", "licence_server()")
    for limit in (0.5, 1000):
        registry = Registry(Settings(plugin_seconds=limit))
        assert registry.set_aside == {"slow": "it gave no answer within 0.5 s"}
        assert "closeness" in registry.metrics
    assert plugin_commands(lambda app: app)[1] == registry.set_aside
    assert entered == [1]


class Idle:
    name = "idle"
    kinds = ("classifier",)


@pytest.mark.parametrize(
    ("tactics", "reason"),
    [
        ([Idle()], "its tactic Idle lacks execute, prior, terms"),
        (
            [with_members(Recalibrate(), name="retrain", kinds=["classifier"])],
            "there is a tactic 'retrain' already",
        ),
        ([with_members(Recalibrate(), name="nop")], "there is a tactic 'nop' already"),
        ([Recalibrate(), Recalibrate()], "there is a tactic 'recalibrate' already"),
        ([with_members(Recalibrate(), prior=Forecast(3, 2, 1))], "its prior is not as the Protocol says"),
        ([with_members(Recalibrate(), kinds=None)], "kinds"),
        ([with_members(Recalibrate(), name=None)], "name"),
    ],
    ids=["members", "built-in name", "nop", "name twice", "prior", "kinds", "no name"],
)
def test_one_unsound_part_sets_its_whole_plugin_aside(site, tactics, reason):
    site.parts("aaa", tactics=tactics, metrics=[Closeness()])
    registry = Registry(Settings())
    assert reason in registry.set_aside["aaa"]
    assert "closeness" not in registry.metrics
    assert type(registry.tactics_for("classifier")["retrain"]).__name__ == "Retrain"
    assert {part["package"] for part in registry.listing} == {"tunegate"}


def test_a_plugin_gets_its_own_settings(site):
    site.source("priced", WITH_SETTINGS)
    assert Registry(Settings()).tactics_for("thermometer")["recalibrate"].options.price == 1
    assert (
        Registry(Settings(plugins={"recalibrate": {"price": 3}}))
        .tactics_for("thermometer")["recalibrate"]
        .options.price
        == 3
    )


@pytest.mark.parametrize(
    ("tables", "fault"),
    [
        ({"recalibrate": {"price": -1}}, "plugins.recalibrate.price: Input should be greater"),
        ({"recalibrate": {"prize": 1}}, "plugins.recalibrate.prize: unknown name"),
        ({"recalibrat": {}}, "no installed plugin provides 'recalibrat'"),
    ],
)
def test_a_bad_setting_is_an_error_and_not_the_plugins_fault(site, tables, fault):
    site.source("priced", WITH_SETTINGS)
    with pytest.raises(TunegateError, match=fault):
        Registry(Settings(plugins=tables))


def test_the_settings_of_a_broken_plugin_do_not_stop_the_start(site):
    site.source("broken", "raise OSError")
    assert [*Registry(Settings(plugins={"its-tactic": {"price": 1}})).set_aside] == ["broken"]
