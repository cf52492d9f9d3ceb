import pytest

from tunegate.core import TunegateError
from tunegate.core.registry import Registry
from tunegate.core.settings import load_settings


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TUNEGATE_HOME", str(tmp_path / "home"))
    return (tmp_path / "tunegate.toml").write_text


def test_flags_beat_the_environment_which_beats_the_file(write, monkeypatch):
    write("port = 1\nreplicas = 2\nbeam_size = 3\n[loop]\nhorizon = 7\nbudget = 1")
    for name, value in {"PORT": "2", "REPLICAS": "4", "LOOP__BUDGET": "9", "PAIRS": "en-fr, en-de"}.items():
        monkeypatch.setenv(f"TUNEGATE_{name}", value)
    settings = load_settings(port=3, host=None)
    assert (settings.port, settings.replicas, settings.beam_size) == (3, 4, 3)
    assert (settings.loop.horizon, settings.loop.budget) == (7, 9)
    assert (settings.pairs, settings.host) == (["en-fr", "en-de"], "127.0.0.1")


def test_the_home_folder_may_hold_the_file(write, tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/tunegate.toml").write_text("port = 8")
    assert load_settings().port == 8


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("prot = 1", "prot: unknown name"),
        ('port = "many"', "port: Input should be a valid integer"),
        ("[loop]\nhorizon = 0", "loop.horizon"),
        ("port = ", "Cannot read tunegate.toml"),
        ("[plugins.finetune]\nrank = -1", "plugins.finetune.rank"),
        ("[plugins.paper]\ncost = nan", "plugins.paper.cost"),
        ("[plugins.fintune]\nrank = 1", "no installed plugin provides 'fintune'"),
        ('[loop]\nutility = "karma"', "no utility 'karma'. Available: money, paper"),
    ],
)
def test_a_bad_setting_is_named(write, text, message):
    write(text)
    with pytest.raises(TunegateError, match=message):
        Registry(load_settings())


def test_an_error_does_not_repeat_a_secret(write):
    write('redis_url = "http://:hunter2@localhost"')
    with pytest.raises(TunegateError, match="redis_url") as caught:
        load_settings()
    assert "hunter2" not in str(caught.value)
