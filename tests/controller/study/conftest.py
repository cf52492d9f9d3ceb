import pytest

from tunegate.core import Settings


@pytest.fixture
def settings(tmp_path, monkeypatch, thermometer_site):
    monkeypatch.syspath_prepend(thermometer_site)
    return Settings(home=tmp_path / "home")
