"""The whole product on a small Marian model: real Ray, Redis, Storm and fine-tunes."""

import ipaddress
from contextlib import suppress

import psutil
import pytest
from sacrebleu import corpus_chrf

from tests.support import toy_language as toy
from tests.support.processes import SteadyClient, Tunegate, alive, eventually, running, sockets

CONFIG = """
[loop]
settle_seconds = 2
[plugins.finetune]
learning_rate = 0.004
epochs = 4
"""
SHOP = toy.pairs(1300, seed=1, jargon=True)
SHOP_TEST, SHOP_TRAIN, SHOP_LATER = SHOP[:150], SHOP[150:650], SHOP[650:]


def chrf(server, pairs, domain):
    outputs = server.translate([source for source, _ in pairs], domain)["translatedText"]
    return corpus_chrf(outputs, [[target for _, target in pairs]]).score


@pytest.mark.parametrize("log", ["sqlite", "redis"])
def test_feedback_leads_to_a_swap_that_survives_a_restart(tmp_path, marian, log, request):
    environment = {"TUNEGATE_REDIS_URL": request.getfixturevalue("redis_server").url} if log == "redis" else {}
    environment["TUNEGATE_LOOP__CARDS"] = str(log == "sqlite")
    with Tunegate(tmp_path, CONFIG, **environment) as server:
        server.serve("--pair", "en-fr", "--pair", "en-de", "--model", marian)
        assert server.json("status")["event_log"] == log
        assert server.translate("cat dog tree.", target="de")["translatedText"] == "mauz wauz baumi."
        assert server.import_pairs(toy.pairs(150, seed=2), "plain", "--test")["imported"] == 150
        server.import_pairs(SHOP_TEST, "shop", "--test")
        before = chrf(server, SHOP_TEST, "shop")

        texts = ["cat dog tree.", "fish boat lamp."]
        with SteadyClient(server, texts, "shop") as client:
            for _ in range(2):  # the second is a retry
                assert server.feedback(SHOP_TRAIN, "shop").status_code == 200
            [decision] = eventually(lambda: server.decisions("promoted", "rejected", "failed"), 180)
            eventually(lambda: client.answers[-1]["version"] == "v1")
        assert not client.failures
        assert {(each["version"], *each["translatedText"]) for each in client.answers} == {
            ("base", *map(toy.translate, texts)),
            ("v1", *(toy.translate(text, jargon=True) for text in texts)),
        }
        assert decision["promoted"] == ["shop"]
        assert decision["costs"]["finetune"] < decision["costs"]["nop"]
        after = chrf(server, SHOP_TEST, "shop")
        assert after > before + 15
        assert server.translate("cat dog tree.", "plain") == {
            "translatedText": "miaou wouf feuli.",
            "version": "base",
        }
        assert server.translate("cat dog tree.")["version"] == "base"

        system = server.system()
        assert system["pairs"] == 800
        assert system["quality"]["chrf"]["shop"] == pytest.approx(after, abs=0.01)
        assert system["domains"]["shop"]["weight"] > system["domains"]["plain"]["weight"]
        eventually(lambda: server.system()["domains"]["shop"]["drift"])
        explanation = server.text("explain", decision["id"])
        basis = "unlike any of them" if log == "sqlite" else "data doubles"
        for words in (basis, "Assumed prices: cost 1", "promoted", "keeps base: worse"):
            assert words in explanation

        assert server.stop(ctrl_c=log == "redis") == []
        server.serve()
        assert server.translate("cat dog tree.", "shop") == {
            "translatedText": "gloub hihan feuli.",
            "version": "v1",
        }
        assert server.system()["pairs"] == 800
        assert decision in server.json("history")["decisions"]
        assert "v1" in server.text("versions", "--system", "en-fr")

        server.json("rollback", "--system", "en-fr")
        assert server.translate("cat dog tree.", "shop") == {
            "translatedText": "miaou wouf feuli.",
            "version": "base",
        }
        assert "no earlier release" in server.error("rollback", "--system", "en-fr")
    assert "Traceback" not in server.log.read_text()


def test_shuffled_feedback_is_rejected_until_the_planner_stops_paying(tmp_path, marian):
    with Tunegate(tmp_path, CONFIG).serve("--pair", "en-fr", "--model", marian) as server:
        server.json("pause")
        noise = toy.shuffled(toy.pairs(1000, seed=3))
        # With no test set supplied, the first gate has only shuffled references to judge by.
        for number, batch in enumerate((noise[:400], noise[400:600], noise[600:800])):
            server.import_pairs(batch, "shop")
            decision = server.json("adapt", "--tactic", "finetune", "--wait")
            assert (decision["state"], decision["promoted"]) == ("rejected", [])
            assert decision["outcome"]["recipe"]["replayed_pairs"] == 0
            if number == 0:
                server.import_pairs(toy.pairs(300, seed=4), "shop", "--test")
        server.import_pairs(noise[800:], "shop")
        plan = server.json("plan")
        assert plan["tactic"] == "nop"
        assert plan["costs"]["nop"] < plan["costs"]["finetune"]
        assert plan["prospects"][0]["basis"] == {"shop": "generic"}
        assert "Predicted for finetune" in server.text("plan")
        assert server.json("cards", "export", "own.json")["exported"] == 3
        assert server.json("cards", "import", "own.json")["imported"] == 3
        *_, imported = server.json("cards", "list")["decks"]
        assert imported["origin"] == "file"
        server.json("cards", "remove", imported["id"])
        assert server.translate("cat dog tree.", "shop")["version"] == "base"


@pytest.fixture(scope="module")
def default_server(tmp_path_factory, marian):
    config = '[loop]\ncards = false\n[systems.en-es]\nmodel = "./nowhere"\n[systems.en-fr]\n'
    config += CONFIG[CONFIG.index("[plugins.finetune]") :]
    with Tunegate(tmp_path_factory.mktemp("server"), config).serve("--model", marian) as server:
        yield server


def test_a_tenants_fine_tune_opens_no_outside_socket_and_reaches_nobody_else(default_server):
    keys = [default_server.json("keys", "create", "--tenant", name)["key"] for name in ("acme", "rival")]
    default_server.import_pairs(SHOP_LATER, "shop", "--system", "acme/en-fr")
    default_server.json("adapt", "--tactic", "finetune", "--system", "acme/en-fr")
    eventually(lambda: "finetune" in str(default_server.system("acme/en-fr")["activity"]))
    [trainer] = eventually(lambda: running(default_server.family(), "ray::_work"))
    eventually(lambda: trainer.nice() > psutil.Process().nice())
    family = default_server.family()
    opened = sockets(family)
    listening = [each.laddr.ip for each in opened if each.status in (psutil.CONN_LISTEN, psutil.CONN_NONE)]
    assert len(listening) > 5
    for ip in listening + [each.raddr.ip for each in opened if each.raddr]:
        assert ipaddress.ip_address(ip.removeprefix("::ffff:")).is_loopback
    assert not running(family, "dashboard.py")
    assert eventually(lambda: default_server.decisions("promoted", "rejected"))[0]["promoted"] == ["shop"]
    ask = {"q": "cat dog tree.", "source": "en", "target": "fr", "domain": "shop"}
    answers = [
        default_server.http.post(f"{default_server.url}/translate", json=ask | {"api_key": key})
        for key in (*keys, None)
    ]
    assert [tuple(each.json().values()) for each in answers] == [
        ("gloub hihan feuli.", "v1"),
        *[("miaou wouf feuli.", "base")] * 2,
    ]


def test_the_command_line_translates_text_input_and_files(default_server):
    assert default_server.text("translate", "tree", "boat", "lamp.") == "feuli navo luma.\n"
    text, translated = "tree boat lamp.\n\n  door road house.\n", "feuli navo luma.\n\n  pordo voya kaza.\n"
    assert default_server.text("translate", "--target", "FR", input=text) == translated
    (default_server.folder / "note.txt").write_text(text)
    assert default_server.json("translate", "note.txt")["translatedText"] == translated


def test_mistakes_get_one_clear_line(default_server):
    error = default_server.error
    assert "There is no system 'en-it'. Served: en-fr" in error("plan", "--system", "en-it")
    assert "no such folder" in error("plan", "--system", "en-es")
    assert "not served" in error("translate", "--system", "en-it", "cat")
    assert "Available: finetune" in error("adapt", "--tactic", "pray")
    assert "There is no decision 999" in error("explain", 999)
    assert "not one of the translation formats: .tmx" in error("import", "memory.pdf")
    assert "No such file" in error("import", "absent.tsv")
    assert "Nothing awaits approval" in error("approve")
    assert "already running" in error("serve")
    assert "en-es is not available" in default_server.text("status")


def test_translation_outlives_the_controller_and_redis(tmp_path, marian, redis_server):
    with Tunegate(tmp_path, "replicas = 2", TUNEGATE_REDIS_URL=redis_server.url) as server:
        server.serve("--pair", "en-fr", "--model", marian)
        eventually(lambda: len(server.json("status")["replicas"]) == 2)
        with SteadyClient(server, "cat dog tree.", "shop") as client:
            [controller] = running(server.family(), "tunegate.cli.sidecar")
            controller.kill()
            assert server.feedback(SHOP_TRAIN[:5], "shop").status_code == 200
            redis_server.stop()
            assert server.feedback(SHOP_TRAIN[5:10], "shop").status_code == 503
            eventually(lambda: server.request("GET", "/admin/status").is_success)
            redis_server.start()
            eventually(lambda: server.system()["pairs"] == 5)
            eventually(lambda: server.feedback(SHOP_TRAIN[5:10], "shop").is_success)
            assert server.system()["pairs"] == 10
        assert client.answers
        assert not client.failures

        family = server.family()
        server.process.kill()
        server.process.wait()
        # Ray's two agents spend a minute trying to report their raylet's death.
        eventually(lambda: set(alive(family)) <= set(running(family, "Agent")))
        for agent in alive(family):
            with suppress(psutil.NoSuchProcess):
                agent.kill()
