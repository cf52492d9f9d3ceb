import pytest

from tunegate.core import Impact
from tunegate.fip.durations import expected_seconds

ROW = {
    "tactic": "t",
    "parent": "base",
    "recipe": {},
    "trained_domain": "a",
    "domain": "a",
    "gains": {},
    "margin": 0,
}


@pytest.mark.parametrize(
    ("runs", "new", "seconds"),
    [
        ([], 100, 900),
        ([(100, 20)], 50, 20),
        ([(100, 20), (100, 20)], 300, 60),
        ([(100, 20), (200, 30), (300, 400), (400, 50), (500, 60)], 1000, 110),
        ([(100, 20), (200, 30)], 10**6, 900),
    ],
)
def test_the_time_is_learned_despite_a_slow_run(runs, new, seconds):
    impacts = [
        Impact(**ROW, decision=number, promoted=True, features={"count.new": size}, seconds=taken)
        for number, (size, taken) in enumerate(runs)
    ]
    assert expected_seconds(impacts, new, cap=900) == pytest.approx(seconds)
