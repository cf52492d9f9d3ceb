from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.fraud import LATER, USUAL, prepared, weeks
from tunegate.core import Example
from tunegate.plugins.classifier.monitor import ClassifierMonitor

WEEKS = weeks((USUAL, 4), (LATER, 2))


@pytest.fixture(scope="module")
def stream(tmp_path_factory):
    setup, examples = prepared(tmp_path_factory.mktemp("table"), WEEKS[0] + WEEKS[1])
    every = examples([row for week in WEEKS for row in week])
    return setup, every, [sum(map(len, WEEKS[:count])) for count in range(len(WEEKS) + 1)]


def test_steps_are_weeks_and_traffic_says_which_is_in_progress(stream):
    setup, every, ends = stream
    monitor, labelled = ClassifierMonitor(setup), every[: ends[3] + 500]
    quiet = monitor.timeline(labelled, 0, [])
    assert ({number: len(step) for number, step in quiet.steps.items()}, quiet.now) == (
        dict(enumerate(map(len, WEEKS[:3]))),
        3,
    )
    traffic = [each.input for each in every[ends[2] : ends[5] + 900]]
    wrong_clock = traffic[-1] | {"time": 4e9}
    busy = monitor.timeline(labelled, 0, [*traffic, wrong_clock])
    assert busy.now == 5
    assert busy.unlabelled[0]["time"] > labelled[-1].input["time"]
    assert [*monitor.timeline(labelled[10:], 10, []).steps] == [1, 2]


@given(earlier=st.integers(0, 1000), count=st.integers(0, 1000))
def test_a_step_of_rows_is_the_same_rows_whatever_is_in_view(stream, earlier, count):
    monitor = ClassifierMonitor(stream[0].model_copy(update={"step": 100, "rows_a_step": 100, "delay": 2}))
    found = monitor.timeline(stream[1][earlier : earlier + count], earlier, [])
    assert all([it.id for it in step] == [*range(100 * n, 100 * n + 100)] for n, step in found.steps.items())
    assert found.now == (earlier + count) // 100 + 2


@given(tried=st.integers(0, 4000), count=st.integers(0, 4000))
def test_the_test_set_is_newer_than_all_that_was_tried_and_has_both_classes(stream, tried, count):
    examples = [Example(it.id, it.domain, it.input, it.label, tried=it.id < tried) for it in stream[1][:count]]
    split = ClassifierMonitor(stream[0]).split(examples, {})
    tests = [*split.tests.get("general", ())]
    assert [*split.training, *tests] == examples
    assert bool(tests) != bool(split.missing_tests)
    assert not any(each.tried for each in tests)
    assert not tests or 30 <= sum(each.label for each in tests) <= len(tests) - 30


def test_a_tried_row_among_the_newest_leaves_the_test_set_in_force(stream):
    monitor, examples = ClassifierMonitor(stream[0]), stream[1][:5000]
    before = monitor.split(examples, {})
    assert monitor.split([*examples, replace(stream[1][5000], tried=True)], before.tests).tests == before.tests


def test_drift_shows_in_the_column_that_moved(stream):
    setup, every, ends = stream
    known, later = every[: ends[1]], [each.input for each in every[ends[1] : ends[2]]]
    dearer = [row | {"amount": 5 * row["amount"]} for row in later]
    steady, moved = (ClassifierMonitor(setup).drift(rows, known)["js_most"] for rows in (later, dearer))
    assert steady < 0.02
    assert moved > 0.3
