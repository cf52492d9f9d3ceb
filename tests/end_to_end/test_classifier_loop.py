"""A classifier through the real command, server and loop."""

import threading

import pandas as pd

from tests.support.fraud import LATER, USUAL, rates, unlabelled, weeks, write
from tests.support.processes import Tunegate, eventually

WEEKS = weeks((USUAL, 5), (LATER, 3))
DEAR = 'merchant=["gift cards","fuel"],amount={min=95}'
RULES = f"rules=[{{{DEAR},hour={{max=5}}}},{{{DEAR},hour={{min=21}}}}]"


def test_it_is_retrained_swapped_rolled_back_and_replaced_with_no_failed_request(tmp_path, redis_server):
    with Tunegate(tmp_path, "[loop]\nsettle_seconds = 0.5", TUNEGATE_REDIS_URL=redis_server.url) as server:
        first = write(tmp_path / "first.csv", *WEEKS[:4])
        assert "is_fraud" in server.error("systems", "add", "fraud", first, "--label", "is_fraud")
        server.text("systems", "add", "fraud", first, "--label", "fraud", "--time", "time", "--set", "step=1w")
        server.serve()
        assert [*server.json("systems")["systems"]] == ["fraud"]

        def served(week):
            answer = server.request("POST", "/systems/fraud/predict", json={"rows": unlabelled(week)}).json()
            return answer["version"], rates([each["flagged"] for each in answer["predictions"]], week)[0] > 70

        codes, stop = set(), threading.Event()

        def keep_asking():
            while not stop.wait(0.05):
                codes.add(server.request("POST", "/systems/fraud/predict", json=WEEKS[0][0]).status_code)

        (asking := threading.Thread(target=keep_asking)).start()
        try:
            assert (served(WEEKS[4]), served(WEEKS[7])) == (("v1", True), ("v1", False))
            server.request("POST", "/systems/fraud/labels", json=WEEKS[4]).raise_for_status()
            eventually(lambda: server.decisions("declined"))
            pd.DataFrame(WEEKS[5] + WEEKS[6]).to_parquet(tmp_path / "late.parquet")
            assert server.json("import", "late.parquet")["imported"] == len(WEEKS[5] + WEEKS[6])
            [decision] = eventually(lambda: server.decisions("promoted"))
            assert (decision["tactic"], served(WEEKS[7])) == ("retrain", ("v2", True))
            assert "gain of retrain" in server.text("explain", decision["id"])

            server.text("pause")
            server.text("rollback")
            assert served(WEEKS[7]) == ("v1", False)
            assert "no earlier release" in server.error("rollback")

            server.request("POST", "/labels", json=WEEKS[7]).raise_for_status()
            assert "replace" not in server.json("plan")["costs"]  # that would undo the rollback
            server.text("systems", "set", "fraud", RULES)
            assert server.json("plan", "--what-if", "replace.cost=40")["tactic"] == "retrain"
            ruled = server.json("adapt", "--wait")
            assert (ruled["outcome"]["recipe"], served(WEEKS[7])) == ({"copy_of": "rules"}, ("v3", True))
        finally:
            stop.set()
            asking.join()
        assert codes == {200}
        assert "tpr" in server.text("status")


def test_the_demo_recovers_from_its_drift(tmp_path):
    with Tunegate(tmp_path) as command:
        story = command.json("demo", "fraud")["weeks"]
    assert [week["decision"]["tactic"] for week in story[:4]] == ["nop", "nop", "nop", "retrain"]
    assert story[2]["tpr"] < 30 < 70 < story[-1]["tpr"]
