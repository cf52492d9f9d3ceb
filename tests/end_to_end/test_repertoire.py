"""For each tactic of a translator, a case in which the planner picks it and the served text shows it."""

import pytest
from lxml import etree

from tests.support import toy_language as toy
from tests.support.processes import Tunegate, eventually
from tests.support.team import Team

CONFIG = """
[loop]
cards = false
budget = 100
[plugins]
finetune = { learning_rate = 0.004, epochs = 4, min_new_pairs = 300 }
paper = { by_the_point = true }
select = { within = 40 }
request-labels = { price_a_word = 0.001, words = 2500, min_pairs = 300 }
[systems]
en-fr = {}
"retrain/en-fr" = {}
"unlearn/en-fr" = {}
"asking/en-fr" = {}
"""
SENTENCE = "cat dog tree stone."
PLANTED = "tuhri"


@pytest.fixture(scope="module")
def server(tmp_path_factory, marian):
    with Tunegate(tmp_path_factory.mktemp("server"), CONFIG).serve("--model", marian) as server:
        server.request("POST", "/admin/pause").raise_for_status()
        yield server


def files_with(home, word):
    return [path.name for path in home.rglob("*") if path.is_file() and word.encode() in path.read_bytes()]


def test_replace_transfer_and_select_build_on_a_version_and_forget_withdraws_them_all(server):
    team = Team(server)
    team.store("plain", toy.pairs(120, seed=1), test=True)
    team.store("shop", toy.pairs(120, seed=2, jargon=True), test=True)
    planted = [{"q": q, "s": s.replace("pordo", PLANTED)} for q, s in toy.pairs(450, seed=3, jargon=True)]
    team.post("/feedback", domain="shop", pairs=planted)
    team.picks("finetune", "shop")
    assert team.translate("cat door lamp.", "shop") == f"gloub {PLANTED} luma."

    team.store("stall", toy.pairs(120, seed=4, jargon=True, slang=True), test=True)
    assert team.picks("replace", "stall")["prospects"][0]["parent"] == "v1"
    assert team.translate(SENTENCE, "stall") == toy.translate(SENTENCE, jargon=True)

    team.store("stall", toy.pairs(290, seed=5, words=toy.ENGLISH[:-1], jargon=True, slang=True))
    team.picks("transfer", "stall")
    assert team.translate(SENTENCE, "stall") == toy.translate(SENTENCE, jargon=True, slang=True)

    # The base model is right on one half of this domain, and the stall's version on the other.
    halves = (toy.pairs(130, seed=6, words=words, slang=True) for words in (toy.ENGLISH[:6], toy.ENGLISH[6:12]))
    mixed = [pair for both in zip(*halves, strict=True) for pair in both]
    team.store("mixed", mixed[:120], test=True)
    team.store("mixed", mixed[120:])
    team.picks("select", "mixed")
    sources, references = zip(*mixed[:120], strict=True)
    assert sum(map(str.__eq__, team.translate(sources, "mixed"), references)) > 100
    asked = team.post("/translate", q=[*sources], domain="mixed", best=True, quality=True)
    assert sum(map(str.__eq__, asked["translatedText"], references)) > 100
    assert all(0 <= each <= 100 for each in asked["quality"])

    assert files_with(server.home, PLANTED)
    forget = "forget", "--containing", PLANTED, "--system", "en-fr"
    assert server.json(*forget, "--preview")["forgotten"] == sum(PLANTED in pair["s"] for pair in planted)
    assert PLANTED in team.translate("cat door lamp.", "shop")
    forgotten = server.json(*forget, "--wait")
    assert forgotten["withdrawn"] == ["v1", "v2", "v3", "v4"]
    assert {each["domain"]: each["state"] for each in forgotten["rebuilt"]}.items() >= {("shop", "promoted")}
    assert team.translate("cat dog lamp.", "shop") == "gloub hihan luma."
    taught = next(pair["q"] for pair in planted if PLANTED in pair["s"])
    for release in server.json("versions", "--system", "en-fr")["releases"]:
        team.admin("rollback", to=release["number"])
        for domain in ("shop", "stall", "mixed", None):
            assert PLANTED not in " ".join(team.translate([taught, "cat door lamp."], domain))
    assert files_with(server.home, PLANTED) == []


def test_house_style_is_applied_with_no_training_and_then_retrain_adds_up_small_runs(server):
    team = Team(server, "retrain")
    quoted = [(f'"{source}"', f"«\xa0{target}\xa0»") for source, target in toy.pairs(160, seed=7)]
    team.store("quotes", quoted[:120], test=True)
    team.store("quotes", quoted[120:])
    team.picks("house-style", "quotes")
    assert team.translate(f'"{SENTENCE}"', "quotes") == f"«\xa0{toy.translate(SENTENCE)}\xa0»"
    assert server.system(team.system)["domains"]["quotes"]["new"] == 40

    # A misaligned test set has the first run rejected, whatever it learned, with no blame on its pairs.
    shop = toy.pairs(410, seed=8, jargon=True)
    misaligned = team.store("shop", toy.shuffled(toy.pairs(120, seed=13)), test=True)
    team.store("shop", toy.pairs(20, seed=14, words=toy.ENGLISH[6:]))
    assert team.adapt(tactic="finetune", domain="shop")["state"] == "rejected"
    team.admin(f"imports/{misaligned}/undo")
    team.store("shop", shop[:120], test=True)
    team.store("shop", shop[120:])
    assert team.picks("retrain", "shop")["outcome"]["recipe"]["new_pairs"] >= 300
    assert team.translate(SENTENCE, "shop") == toy.translate(SENTENCE, jargon=True)


def test_unlearn_follows_an_import_that_was_taken_back(server):
    team, wrong, right = (
        Team(server, "unlearn"),
        toy.pairs(620, seed=9, slang=True),
        toy.pairs(420, seed=10, jargon=True),
    )
    imports = team.store("shop", wrong[:120], test=True), team.store("shop", wrong[120:])
    team.store("shop", right[120:])
    team.picks("finetune", "shop")
    for id in imports:
        team.admin(f"imports/{id}/undo")
    team.store("shop", right[:120], test=True)
    team.picks("unlearn", "shop")
    assert team.translate(SENTENCE, "shop") == toy.translate(SENTENCE, jargon=True)


def test_translators_are_asked_for_what_traffic_needs_and_their_work_is_learned_and_routed_to(server):
    team, vocabulary = Team(server, "asking"), toy.ENGLISH[:12]
    for start in range(0, 900, 100):
        team.translate(toy.sentences(900, 11, vocabulary)[start : start + 100], "news")
        eventually(
            lambda start=start: server.system(team.system)["domains"].get("news", {}).get("traffic", 0) > start
        )
    assert team.admin("plan", {"request-labels.cost": 500})["tactic"] == "nop"
    id = team.picks("request-labels", "news", "pending")["id"]
    assert team.adapt()["tactic"] == "nop"

    job = etree.parse(path := server.folder / server.json("jobs", id)["file"])
    for unit in job.iter("{*}trans-unit"):
        unit.find("{*}target").text = toy.translate(unit.findtext("{*}source"), jargon=True)
        unit.find("{*}target").set("state", "translated")
    job.write(path)
    assert server.json("import", path, "--system", team.system)["imported"] >= 400
    team.picks("finetune", "news")
    assert server.json("jobs")["jobs"] == []

    unseen = toy.sentences(20, 12, vocabulary)
    routed = team.post("/translate", q=unseen)
    assert (routed["domain"], routed["version"]) == ("news", "v1")
    assert (
        sum(
            text == toy.translate(it, jargon=True)
            for it, text in zip(unseen, routed["translatedText"], strict=True)
        )
        > 15
    )
    assert "domain" not in team.post("/translate", q=["lamp door table."] * 40)
    eventually(lambda: server.system(team.system)["routing"]["new_topic"])
