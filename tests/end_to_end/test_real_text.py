"""t5-small on human translations."""

import json

import pytest
from sacrebleu import corpus_chrf

from tests.support.processes import SteadyClient, Tunegate, eventually


@pytest.mark.timeout(900)
def test_a_thousand_corrections_are_worth_five_points(tmp_path, shared_pairs):
    test = shared_pairs("support-chat.test.tsv")
    with Tunegate(tmp_path).serve("--pair", "en-fr", "--model", "google-t5/t5-small") as server:

        def chrf():
            outputs = server.translate([source for source, _ in test], "support-chat")["translatedText"]
            return corpus_chrf(outputs, [[target for _, target in test]]).score

        before = chrf()
        with SteadyClient(server, "Thank you.", "support-chat", pause=3) as client:
            server.import_pairs(test, "support-chat", "--test")
            server.import_pairs(shared_pairs("support-chat.train.tsv")[:1000], "support-chat")
            [decision] = eventually(lambda: server.decisions("promoted", "rejected", "failed"), 700)
        assert decision["promoted"] == ["support-chat"]
        assert not client.failures
        assert chrf() >= before + 5


def test_the_demo_takes_one_fine_tune_and_declines_another(tmp_path):
    with Tunegate(tmp_path) as command:
        story = json.loads(command.text("demo", "--model", "google-t5/t5-small", "--json"))
        assert not command.home.exists()
    assert [(each["tactic"], each["state"]) for each in story["decisions"]] == [
        ("finetune", "promoted"),
        ("nop", "declined"),
    ]
    assert any(each["before"] != each["after"] for each in story["sentences"])
