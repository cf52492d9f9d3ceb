"""From a history to a study, its replay and its cards, with real Ray, Storm and fine-tunes."""

import gzip
import subprocess

import psutil

from tests.support import toy_language as toy
from tests.support.processes import TUNEGATE, Tunegate, alive, eventually

CONFIG = "[plugins.finetune]\nlearning_rate = 0.004\nepochs = 4\n"
SHOP, PLAIN = toy.pairs(720, seed=1, jargon=True), toy.pairs(420, seed=2)


def write(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join("\t".join(row) + "\n" for row in rows))


def test_a_history_is_studied_replayed_and_passed_on(tmp_path, marian):
    steps = [(SHOP[120:270], "shop"), (PLAIN[120:270], "plain"), (SHOP[270:420], "shop"), (SHOP[420:570], "shop")]
    rows = [(*pair, domain) for pairs, domain in steps for pair in pairs]
    write(tmp_path / "history.tsv", [("source", "target", "domain"), *rows])
    write(tmp_path / "tests/shop.tsv", SHOP[:120])
    write(tmp_path / "tests/plain.tsv", PLAIN[:120])
    command = f"backfill history.tsv --out study --step 150 --pair en-fr --model {marian} --tests tests --checks 1"
    with Tunegate(tmp_path, CONFIG) as tunegate:
        with subprocess.Popen([TUNEGATE, *command.split()], env=tunegate.environment, cwd=tmp_path) as stopped:
            eventually(lambda: (tmp_path / "study/trials/base.json").exists(), 180)
            family = psutil.Process(stopped.pid).children(recursive=True)
            stopped.terminate()
        assert family and not alive(family)
        assert "not finished" in tunegate.error("simulate", "study")
        made = tunegate.json(*command.split())
        assert (made["steps"], made["adaptations"], made["rows"]) == (4, 4, 14)
        assert set(made["checks"]) == {"seeds", "spans"}

        replay = tunegate.json("simulate", "study")
        costs = {name: policy["cost"] for name, policy in replay["policies"].items()}
        assert costs["optimum"] == min(costs.values()) <= costs["tunegate"] < costs["never"]
        assert replay["predictors"]["generic"]["mae"] > 0
        assert "Cost over time" in (tmp_path / "study/report.html").read_text()
        tunegate.environment["TUNEGATE_LOOP__CARDS"] = "false"
        assert tunegate.json("simulate", "study", "--cost", 1000)["policies"]["tunegate"]["adaptations"] == 0

        assert tunegate.json("cards", "export", "cards.json.gz", "--study", "study")["exported"] == 14
        assert b"shop" not in gzip.decompress((tmp_path / "cards.json.gz").read_bytes())
        assert "is not a study" in tunegate.error("simulate", "tests")
        assert "something else than a study" in tunegate.error(
            *command.replace("--out study", "--out tests").split()
        )
