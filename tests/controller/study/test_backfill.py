import pytest

from tests.support.studies import STEP, begin, complete, history
from tunegate.controller.study.backfill import remaining
from tunegate.controller.study.outcomes import finished_outcomes
from tunegate.core import TunegateError
from tunegate.core.registry import Registry

STEPS = [("kitchen", 2), ("cellar", -3), ("kitchen", 4), ("kitchen", -20), ("kitchen", 5), ("cellar", -5)]


@pytest.fixture
def study(tmp_path, settings):
    return begin(tmp_path / "study", settings, history(STEPS))


def test_each_domain_has_a_chain_that_passes_over_harmful_data(study, settings):
    complete(study, settings)
    trials = [study.trial(link.name) for link in study.design.links]
    assert [each.parent for each in trials] == ["base", "base", "step-1", "step-3", "step-3", "step-2"]
    assert [each.harmful for each in trials] == [False, False, False, True, False, False]
    assert float(trials[4].recipe["from"]) == pytest.approx(4)
    assert [len(part) for part in study.data(4, study.links[5])] == [STEP, 2 * STEP]


def test_the_fid_has_every_span_that_its_chain_really_learned(study, settings):
    rows = finished_outcomes(complete(study, settings), Registry(settings)).fid()
    own = {(row.began, row.decision): row for row in rows if row.domain == row.trained_domain}
    assert list(own) == [(1, 1), (2, 2), (1, 3), (3, 3), (4, 4), (5, 5), (2, 6), (6, 6)]
    assert len(rows) == 2 * len(own)
    assert (own[1, 3].runs, own[1, 3].parent, own[1, 3].features["count.new"]) == (2, "base", 2 * STEP)
    assert [own[span].gains["closeness"] for span in ((1, 3), (3, 3))] == pytest.approx([4, 2])
    assert [row.promoted for row in rows if row.decision == 1] == [False, True]


def test_checks_show_that_a_chain_is_not_one_jump(tmp_path, settings):
    study = complete(begin(tmp_path, settings, history([("kitchen", 2), ("kitchen", 4)])), settings, checks=1)
    checks = finished_outcomes(study, Registry(settings)).checks()
    assert checks["spans"]["own_domain_lead"] == pytest.approx(-1)  # the mean of both steps, not the last one's
    assert checks["seeds"]["own_domain_distance"] == 0


def test_a_study_that_was_stopped_goes_on_where_it_was(study, settings):
    everything, done = [task.name for task in remaining(study, 1)], []

    def stop_after_five(task):
        done.append(task.name)
        if len(done) == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        complete(study, settings, 1, stop_after_five)
    with pytest.raises(TunegateError, match="not finished"):
        finished_outcomes(study, Registry(settings))
    again = begin(study.path, settings, history(STEPS))
    left = [task.name for task in remaining(again, 1)]
    assert left and set(left) <= set(everything) - set(done)
    assert not remaining(complete(again, settings, 1), 1)


def test_other_data_is_not_mixed_into_a_study(study, settings):
    with pytest.raises(TunegateError, match="a study of other data"):
        begin(study.path, settings, history([*STEPS[:-1], ("cellar", -4)]))


def test_a_row_that_says_the_same_again_is_not_new_but_a_correction_is(tmp_path, settings):
    first = history([("kitchen", 2)])
    corrected = [unit._replace(label=unit.label + 1) for unit in first]
    study = complete(begin(tmp_path, settings, first + first + corrected), settings)
    assert [link.step for link in study.design.links] == [1, 3]
    new, old = study.data(1, study.links[3])
    assert ([each.label for each in new], old) == ([each.label for each in corrected], [])


@pytest.mark.parametrize(
    ("steps", "cause"), [([("attic", 1)], "too little"), ([("kitchen", 1)] * 201, "--step 31")]
)
def test_a_history_that_cannot_be_studied_says_why(tmp_path, settings, steps, cause):
    with pytest.raises(TunegateError, match=cause):
        begin(tmp_path, settings, history(steps))
