"""A second configured model takes over a domain, and is then fine-tuned."""

import json
import shutil

from tests.support import toy_language as toy
from tests.support.processes import Tunegate
from tests.support.team import Team

CONFIG = """
[loop]
cards = false
[plugins]
finetune = {{ learning_rate = 0.004, epochs = 4 }}
[systems]
en-fr = {{ other_models = ["{other}"] }}
"""
SENTENCE = "cat dog tree stone."


def confused(marian, folder):
    """It takes French for German."""
    vocabulary = json.loads((shutil.copytree(marian, folder) / "vocab.json").read_text())
    vocabulary[">>fra<<"], vocabulary[">>deu<<"] = vocabulary[">>deu<<"], vocabulary[">>fra<<"]
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    return folder


def test_a_better_model_replaces_the_first_in_its_domain_and_learns_from_there(tmp_path, marian):
    first = confused(marian, tmp_path / "first")
    with Tunegate(tmp_path, CONFIG.format(other=marian)).serve("--model", first) as server:
        server.request("POST", "/admin/pause").raise_for_status()
        team = Team(server)
        team.store("shop", toy.pairs(120, seed=1, jargon=True), test=True)
        team.store("elsewhere", toy.pairs(120, seed=3, target="de"), test=True)
        team.picks("replace", "shop")
        assert team.translate(SENTENCE, "shop") == toy.translate(SENTENCE)
        assert team.translate(SENTENCE, "elsewhere") == toy.translate(SENTENCE, "de")

        team.store("shop", toy.pairs(400, seed=2, jargon=True))
        team.picks("finetune", "shop")
        assert team.translate(SENTENCE, "shop") == toy.translate(SENTENCE, jargon=True)
        team.admin("rollback")
        assert team.translate(SENTENCE, "shop") == toy.translate(SENTENCE)
