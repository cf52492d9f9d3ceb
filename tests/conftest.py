import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.processes import Redis

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith("TUNEGATE_")]:
    del os.environ[name]


@pytest.fixture(scope="session")
def marian(tmp_path_factory):
    from tests.support import marian

    return marian.build(tmp_path_factory.mktemp("marian"))


@pytest.fixture
def redis_server(tmp_path_factory):
    server = Redis(tmp_path_factory.mktemp("redis"))
    yield server
    server.stop()


@pytest.fixture(scope="session")
def shared_pairs():
    folder = Path(__file__).parents[2] / "shared/data/mt/en-fr"
    if not folder.is_dir():
        pytest.skip("the shared translations are not beside the checkout")
    return lambda name: [tuple(line.split("\t")) for line in (folder / name).read_text().split("\n") if line]


@pytest.fixture(scope="session")
def thermometer_site(tmp_path_factory):
    """A folder that, on Python's path, makes the thermometer an installed package."""
    site = tmp_path_factory.mktemp("site")
    shutil.copy(Path(__file__).parent / "support/thermometer.py", site)
    (metadata := site / "thermometer-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: thermometer\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[tunegate]\nthermometer = thermometer\n")
    return site
