from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from scipy.stats import kendalltau

from tunegate.plugins.ranking import evaluation
from tunegate.plugins.ranking.evaluation import BASELINE, Trial, cross_validate, summary
from tunegate.plugins.ranking.features import Extractor
from tunegate.plugins.ranking.measures import by_chance, gap_closed, measure
from tunegate.plugins.ranking.segments import Segment


def test_measures_of_one_segment():
    scores, merits = np.array([3.0, 2, 2, 0]), np.array([1.0, 2, 1, 0])
    assert measure(scores, merits) == pytest.approx([2, kendalltau(scores, merits).statistic, 3.5 / 5, 3 / 6, 0])
    assert measure(np.ones(2), np.arange(2.0)) == pytest.approx([1, np.nan, np.nan, 0, 1], nan_ok=True)
    every_order = [measure(scores, np.array(order)) for order in permutations(range(4))]
    assert by_chance(scores) == pytest.approx(np.mean(every_order, 0))


def test_copies_of_a_source_do_not_narrow_the_interval():
    gains, gaps = np.tile([0.0, 1], 50), np.ones(100)
    once = gap_closed(gains, gaps, range(100))
    assert once == pytest.approx({"gap_closed": 0.5, "low": 0.4, "high": 0.6}, abs=0.011)
    assert gap_closed(np.tile(gains, 4), np.tile(gaps, 4), [*range(100)] * 4) == once
    assert gap_closed(gains, 0 * gaps, range(100))["gap_closed"] is None


def test_the_gap_runs_from_the_best_system_in_training_to_the_oracle():
    merits = {BASELINE: np.array([1.0, 0, 2]), "mine": np.array([0.0, 1, 2])}
    scores = [[0, 8, np.nan], [4, 2, np.nan]]
    found = [Trial(Segment(str(each), "xyz", systems="abc"), np.array(each), merits) for each in scores]
    rows = summary(found)["selectors"]
    assert {name: (row["score"], row["gap_closed"]) for name, row in rows.items()} == {
        "random": (3.5, 0.375),
        "best system": (2, 0),
        "best system, hindsight": (5, 0.75),
        "mine": (5, 0.75),
        "oracle": (6, 1),
    }


def test_no_source_is_on_both_sides(made_up, monkeypatch):
    def shared_sources(lessons, tested, scores):
        trained = {each.source.lower() for each in lessons.segments}
        return [each.source.lower() in trained for each in tested]

    monkeypatch.setattr(evaluation, "trials", shared_sources)
    segments = made_up(10, 0)
    segments += [replace(each, source=each.source.upper()) for each in segments]
    assert cross_validate(segments, Extractor(), 3) == [False] * 20
