import numpy as np
import pytest

from tests.support.planning import store
from tests.support.thermometer import Closeness, readings
from tunegate.controller import gate
from tunegate.controller.monitor import Observation
from tunegate.core.records import Release


@pytest.fixture
def observe(workspace, tmp_path_factory):
    """Takes the true offset of each domain. The versions v2 and v6 add 2 and 6 degrees."""
    for degrees in (2, 6):
        folder = tmp_path_factory.mktemp("version")
        (folder / "offset").write_text(str(degrees))
        workspace.store.put_version("probe", f"v{degrees}", folder)

    def observe(**offsets):
        for domain, offset in offsets.items():
            store(workspace, readings(120, offset, domain), test=True)
        return Observation(workspace, workspace.system(None))

    return observe


def test_an_equal_candidate_passes_about_one_time_in_twenty():
    chance, passes = np.random.default_rng(1), 0
    for _ in range(500):
        first, second = (np.column_stack([chance.exponential(size=100), np.ones(100)]) for _ in range(2))
        passes += gate.gain_bounds(Closeness(), first, second, gate.ALPHA)[0] > 0
    assert 0.02 <= passes / 500 <= 0.085


def test_a_candidate_takes_only_the_domains_where_it_is_better(observe):
    verdicts, release = gate.admit(observe(oven=6, cellar=0), "v6", Release(number=0))
    assert verdicts["cellar"].worse
    assert (release.domains, release.default) == ({"oven": "v6"}, "base")


def test_a_winner_in_general_becomes_the_default_and_a_tie_keeps_its_version(observe):
    _, release = gate.admit(observe(oven=6, porch=3), "v6", Release(number=0))
    assert (release.domains, release.default) == ({"oven": "v6", "porch": "base"}, "v6")


def test_a_candidate_must_beat_the_served_version_not_the_base(observe):
    served = Release(number=1, domains={"oven": "v6"}, default="v6")
    assert gate.admit(observe(oven=6), "v2", served)[1] == served


def test_a_later_test_set_can_withdraw_the_default(observe):
    served = Release(number=1, domains={"oven": "v6"}, default="v6")
    assert gate.review(observe(oven=6), served) == served
    reviewed = gate.review(observe(cellar=0), served)
    assert (reviewed.domains, reviewed.default) == ({"oven": "v6", "cellar": "base"}, "base")
