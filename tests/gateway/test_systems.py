import json

import pytest

from tests.support.fraud import ROLES, USUAL, rates, unlabelled, weeks, write
from tests.support.processes import eventually

WEEKS = [[row | {"tx": f"{n}-{m}"} for m, row in enumerate(week)] for n, week in enumerate(weeks((USUAL, 4)))]
ROW = unlabelled(WEEKS[2])[0]


def add(caller, folder, name, rows=WEEKS[0] + WEEKS[1], **options):
    query = {"name": name, "file": "my table.csv", "settings": json.dumps({"kind": "classifier"} | ROLES | options)}
    return caller.send("POST", "/admin/systems", params=query, content=write(folder / "t.csv", rows).read_bytes())


@pytest.fixture(scope="module")
def fraud(owner, tmp_path_factory):
    add(owner, tmp_path_factory.mktemp("table"), "fraud", id="tx").raise_for_status()
    yield owner
    owner.post("/admin/systems/remove", system="fraud")


def status(caller, name="fraud"):
    return caller.get("/admin/status")["systems"][name]


def test_rows_are_scored_one_at_a_time_or_many(fraud):
    many = fraud.post("/systems/fraud/predict", {"rows": unlabelled(WEEKS[2])})
    tpr, fpr = rates([each["flagged"] for each in many["predictions"]], WEEKS[2])
    assert (many["version"], tpr > 70, fpr < 1.5) == ("v1", True, True)
    assert many["predictions"][0]["id"] == "2-0"
    for body in (ROW, [ROW], {name.upper(): cell for name, cell in ROW.items()}):
        assert fraud.post("/systems/fraud/predict", body)["predictions"] == many["predictions"][:1]
    odd = {"merchant": "a casino", "amount": None, "hour": "3", "km_from_home": ""}
    assert 0 <= fraud.post("/systems/fraud/predict", odd)["predictions"][0]["score"] <= 1


@pytest.mark.parametrize(
    ("path", "body", "code", "fault"),
    [
        ("fraud/predict", [ROW, {"amount": 1}], 400, "hour"),
        ("fraud/predict", ROW | {"amount": "much"}, 400, "amount"),
        ("fraud/predict", [], 400, "1 to 10,000"),
        ("fraud/predict", [{}] * 10_001, 413, "1 to 10,000"),
        ("fraud/predict", 7, 400, "ow"),
        ("fraud/labels", [WEEKS[3][0], ROW | {"fraud": "maybe"}], 400, "maybe"),
        ("fraud/labels", ROW | {"label": 1}, 400, "no label"),
        ("en-fr/predict", ROW, 404, "Served: fraud"),
    ],
)
def test_a_bad_request_names_its_fault_and_stores_nothing(fraud, path, body, code, fault):
    before = status(fraud)["pairs"]
    answer = fraud.send("POST", f"/systems/{path}", body)
    assert (answer.status_code, fault in answer.json()["error"], status(fraud)["pairs"]) == (code, True, before)


def test_labels_come_as_rows_or_by_id_in_either_order_and_count_once(fraud):
    before, (whole, scored, early) = status(fraud)["pairs"], WEEKS[3][10:13]
    fraud.post("/systems/fraud/predict", unlabelled([scored]))
    fraud.client.service.traffic.flush()
    for _ in range(2):
        by_id = [{"tx": row["tx"], "fraud": row["fraud"]} for row in (scored, early)]
        assert fraud.post("/labels", [whole, *by_id]) == {"accepted": 3}
        eventually(lambda: status(fraud)["unmatched"]["labels"] == 1)
        assert status(fraud)["pairs"] == before + 2
    fraud.post("/systems/fraud/scores", unlabelled([early]))
    assert (status(fraud)["pairs"], status(fraud)["unmatched"]["labels"]) == (before + 3, 0)

    fraud.post("/systems/fraud/labels", {"tx": whole["tx"], "fraud": 1 - whole["fraud"]})
    status(fraud)
    workspace = fraud.client.workspace
    newest, _ = workspace.knowledge.examples.newest(workspace.systems["fraud"].spec, 10)
    assert [(it.input["tx"], it.label) for it in newest[-3:]] == [
        (row["tx"], row["fraud"] ^ (row is whole)) for row in (whole, scored, early)
    ]


def test_teaching_needs_its_scope_and_a_tenant_sees_only_its_own(fraud, user, tmp_path):
    scorer = fraud.key(scopes=["translate"])
    assert scorer.post("/systems/fraud/predict", ROW)["version"] == "v1"
    for path in ("/labels", "/systems/fraud/labels", "/systems/fraud/scores", "/admin/systems"):
        assert (scorer.send("POST", path, ROW).status_code, fraud.client.post(path, json=ROW).status_code) == (
            403,
            401,
        )
    assert user.send("POST", "/systems/fraud/predict", ROW).status_code == 404
    assert add(user, tmp_path, f"{user.name}/fraud").status_code == 403
    add(fraud, tmp_path, f"{user.name}/fraud").raise_for_status()
    assert "id" not in user.post("/systems/fraud/predict", ROW)["predictions"][0]


def test_a_system_is_changed_removed_and_added_again(fraud, tmp_path):
    assert add(fraud, tmp_path, "fraud").status_code == 409
    assert "my table.csv" in add(fraud, tmp_path, "cards", label="stolen").json()["error"]
    add(fraud, tmp_path, "cards").raise_for_status()
    fraud.post("/systems/cards/predict", ROW)
    fraud.post("/admin/systems/set", {"tpr": 85, "mode": "advise"}, system="cards")
    assert (status(fraud, "cards")["options"]["tpr"], status(fraud, "cards")["mode"]) == (85, "advise")
    fraud.post("/admin/systems/remove", system="cards")
    assert fraud.send("POST", "/systems/cards/predict", ROW).status_code == 404

    assert "ignore cannot change" in add(fraud, tmp_path, "cards", ignore=["hour"]).json()["error"]
    add(fraud, tmp_path, "cards", WEEKS[1] + WEEKS[2]).raise_for_status()
    assert (status(fraud, "cards")["pairs"], status(fraud, "cards")["options"]["tpr"]) == (
        sum(map(len, WEEKS[:3])),
        85,
    )
    assert fraud.post("/systems/cards/predict", ROW)["version"] == "v1"
    fraud.post("/admin/systems/remove", system="cards")


def test_an_external_system_takes_scores_and_refuses_to_predict_or_be_adapted(fraud, tmp_path):
    log = [
        [{it: row[it] for it in ("tx", "time", "fraud")} | {"p": row["amount"]} for row in week] for week in WEEKS
    ]
    add(fraud, tmp_path, "theirs", log[0], kind="external", score="p", id="tx", threshold=400).raise_for_status()
    assert fraud.post("/systems/theirs/scores", unlabelled(log[1]))["accepted"] == len(log[1])
    assert status(fraud, "theirs")["unmatched"] == {"rows": len(log[1]), "labels": 0}
    fraud.post("/systems/theirs/labels", [{"tx": row["tx"], "fraud": row["fraud"]} for row in log[1]])
    tpr, _ = rates([row["p"] >= 400 for row in log[1]], log[1])
    assert fraud.get("/admin/plan", system="theirs")["served_elsewhere"]
    assert status(fraud, "theirs")["steps"]["1"]["tpr"] == pytest.approx(tpr)
    for path in (
        "/systems/theirs/predict",
        "/admin/adapt?system=theirs&tactic=retrain",
        "/admin/rollback?system=theirs",
    ):
        assert (
            fraud.client.post(path, json=log[2][0], headers={"authorization": "Bearer secret"}).status_code == 409
        )
    assert fraud.post("/admin/report", system="theirs", tactic="retrain")["state"] == "reported"
    fraud.post("/admin/systems/remove", system="theirs")
