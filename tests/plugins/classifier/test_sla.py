import numpy as np
import pytest

from tunegate.core import Forecast, Outlook, Spec, Terms
from tunegate.plugins.classifier.confusion import KeptSla
from tunegate.plugins.classifier.sla import SlaUtility

NOTHING = {"tpr": 0, "tnr": 0}


def utility(tpr, tnr, **options):
    quality = {name: Forecast(*np.broadcast_to(it, 3)) for name, it in (("tpr", tpr), ("tnr", tnr))}
    return SlaUtility().within(
        Outlook(0, 1, Spec(name="s", kind="classifier", base="", options=options), [quality])
    )


@pytest.mark.parametrize(("tpr", "tnr", "cost"), [(70, 99, 0), (69.9, 99, 10), (70, 98.9, 3), (0, 0, 13)])
def test_each_broken_threshold_has_its_penalty(tpr, tnr, cost):
    assert utility(tpr, tnr, fpr_penalty=3).running(0, NOTHING) == cost


def test_an_uncertain_rate_is_charged_by_its_chance_of_breaking():
    assert utility((60, 70, 79), 100).running(0, NOTHING) == pytest.approx(5)
    assert utility((70, 80, 88.4), 100).running(0, NOTHING) == pytest.approx(0.5, abs=0.05)
    assert utility((50, 60, 69.6), 100).running(0, NOTHING | {"tpr": 10}) == pytest.approx(5)


def test_a_tactic_costs_its_share_of_a_retrain():
    assert utility(70, 99, cost=16).price(Terms(1, price=0.25)) == 4


def test_the_gate_ranks_models_as_the_sla_does_and_else_by_their_rates():
    def score(tpr, fpr):
        return KeptSla().score(np.array([100 - fpr, fpr, 100 - tpr, tpr]))

    assert score(90, 0.5) > score(80, 0.5) > score(95, 2) > score(50, 2)
    assert score(80, 0.5) > score(50, 0.5) > score(10, 0.5)
