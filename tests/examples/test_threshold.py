import re

from tests.support.plugins import EXAMPLES, a_pass, dearer_weeks
from tests.support.plugins import site as site
from tunegate.cli.kit.conformance import Kit

SOURCE = (EXAMPLES / "threshold/rethreshold.py").read_text()


def test_it_has_under_50_lines():
    assert len(SOURCE.splitlines()) < 50


def test_the_tutorial_builds_it():
    tutorial = (EXAMPLES.parent / "docs/tutorial.md").read_text()
    blocks = re.findall(r"^```python\n(.*?)^```", tutorial, re.MULTILINE | re.DOTALL)
    assert [*filter(None, "".join(blocks).splitlines())] == [*filter(None, SOURCE.splitlines())]
    assert (EXAMPLES / "threshold/pyproject.toml").read_text() in tutorial


def test_it_conforms(site):
    site.example("threshold", "rethreshold")
    with Kit() as kit:
        assert {each.result for each in kit.check_installed("rethreshold")} == {"passed"}


def test_it_brings_the_fpr_back_within_the_sla(site):
    site.example("threshold", "rethreshold")
    decision = a_pass(site.classifier(dearer_weeks(5, rise=2), {"tpr": 50}), "fraud")
    assert (decision.tactic, decision.state) == ("rethreshold", "promoted")
    verdict = decision.outcome.verdicts["general"]
    assert verdict.before["tnr"] < 99 <= verdict.after["tnr"]


def test_it_is_left_alone_while_the_sla_holds(site):
    site.example("threshold", "rethreshold")
    decision = a_pass(site.classifier(dearer_weeks(5, rise=1), {"tpr": 50}), "fraud")
    assert decision.tactic == "nop"
    assert decision.costs["rethreshold"] > decision.costs["nop"]
