import time

import pytest

from tests.support.processes import eventually
from tests.support.stack import gateway
from tunegate.controller import memories
from tunegate.controller.monitor import Census

Q, MODEL = "cat dog tree.", "miaou wouf feuli."
YEAR = 365 * 86400


def dated(label, years_ago, own_date=True, q=Q):
    return q, label, "", "", "", time.time() // 1000 * 1000 - years_ago * YEAR, own_date


def test_a_correction_counts_without_the_controller_and_after_a_restart(tmp_path, marian):
    ask = {"q": f"fish boat lamp.  {Q}\n", "source": "en", "target": "fr", "api_key": "secret"}

    def answer():
        return client.post("/translate", json=ask).json()["translatedText"]

    with gateway(tmp_path, marian) as client:
        assert client.post("/suggest", data=ask | {"q": Q, "s": "Voilà."}).json() == {"success": True}
        eventually(lambda: answer() == "gloub navo luma.  Voilà.\n")
    with gateway(tmp_path, marian, controller=True) as client:
        assert "Voilà" in answer()
        client.get("/admin/status", headers={"authorization": "Bearer secret"}).raise_for_status()
        assert client.workspace.log.tail("feedback", None, 0) == []
    with gateway(tmp_path, marian) as client:
        assert "Voilà" in answer()


def test_the_latest_correction_wins_and_no_old_or_undated_import_overrides_it(user):
    for label in "ABA":
        user.correct(Q, label)
        assert user.translate(Q) == label
    user.store((Q, "undated", ""), dated("old", 1))
    assert user.translate(Q) == "A"
    assert user.exported() == [[Q, "A"]]


def test_imports_go_by_their_own_dates(user):
    for unit, winner in [
        ((Q, "first", ""), "first"),
        ((Q, "second", ""), "second"),
        (dated("A", 3), "A"),
        (dated("older", 4), "A"),
        (dated("B", 2), "B"),
        (dated("A", 1), "A"),
        (dated("future", -5), "future"),
    ]:
        assert [user.store(unit)["imported"] for _ in range(2)] == [1, 0]
        assert user.translate(Q) == winner
    user.correct(Q, "now")
    assert (user.store(unit)["imported"], user.translate(Q)) == (0, "now")


def test_a_catalog_that_was_saved_again_does_not_undo_a_correction(user):
    user.store(dated("A", 1, own_date=False))
    user.correct(Q, "B")
    assert user.store((Q, "A", "", "", "", time.time(), False))["imported"] == 0
    user.store((Q, "C", "", "", "", time.time(), False))
    assert user.translate(Q) == "C"


def test_a_repeated_correction_is_the_latest_again(user):
    for label, domain in (("A", "x"), ("B", "y"), ("A", "x")):
        user.correct(Q, label, domain=domain)
    assert user.translate(Q) == "A"
    assert len(user.exported()) == 2


def test_an_undated_file_can_go_back_and_an_older_catalog_never_wins(user):
    for label in "ABA":
        assert [user.store((Q, label, ""), name="a.tsv")["imported"] for _ in range(2)] == [1, 0]
        assert user.translate(Q) == label
    for label, years_ago in (("C", 3), ("C", 1), ("older", 2)):
        user.store(dated(label, years_ago, own_date=False))
    assert user.translate(Q) == "C"


def test_undoing_keeps_what_another_import_or_a_correction_also_gave(user):
    first = user.store((Q, "A", ""), ("b", "B", ""), ("c", "C", ""))["id"]
    user.store((Q, "A", ""), ("d", "D", ""))
    user.correct("b", "B")
    assert user.post(f"/admin/imports/{first}/undo", system="en-fr") == {"deleted": 1}
    assert user.exported() == [[Q, "A"], ["b", "B"], ["d", "D"]]


def test_a_retry_does_not_bring_an_earlier_correction_back(user):
    for q, label, retry_key in ((Q, "A", "1"), (Q, "B", "2"), (Q, "A", "1"), ("last", "seen", "3")):
        body = {"source": "en", "target": "fr", "pairs": [{"q": q, "s": label}], "api_key": user.secret}
        user.client.post("/feedback", json=body, headers={"idempotency-key": retry_key}).raise_for_status()
    eventually(lambda: user.translate("last") == "seen")
    assert user.translate(Q) == "B"


def test_the_requests_domain_is_preferred(user):
    user.store((Q, "law", "law"))
    assert user.translate(Q, domain="shop") == "law"
    user.store((Q, "general", ""), (Q, "chat", "chat"))
    assert [user.translate(Q, domain=each) for each in ("law", "chat", "shop", None)] == [
        *("law", "chat"),
        *("general", "general"),
    ]
    assert user.key(domain="law").translate(Q) == "law"


def test_regions_and_contexts_are_kept_apart(user):
    user.correct(Q, "Québec", target="fr-CA")
    assert [user.translate(Q, target=each) for each in ("fr-ca", "fr-FR", "fr")] == ["Québec", MODEL, "Québec"]
    user.store((Q, "Paris", "", "", "FR"))
    assert [user.translate(Q, target=each) for each in ("fr-CA", "fr-FR", "fr")] == ["Québec", "Paris", "Paris"]
    user.correct(Q, "France")
    assert user.translate(Q, target="fr-FR") == "France"
    other = "fish boat lamp."
    user.store((other, "verb", "", "menu"), (other, "adjective", "", "state"))
    assert [user.translate(other, context=each) for each in ("menu", "state", "other", "")] == [
        *("verb", "adjective"),
        *["gloub navo luma."] * 2,
    ]


def test_test_pairs_and_previews_never_enter_the_memory(user):
    user.store((Q, "test", ""), test=True)
    assert user.store((Q, "preview", ""), preview=True) == {"id": None, "imported": 1, "reasons": {}}
    assert (user.translate(Q), user.exported(), user.exported(test=True)) == (MODEL, [], [[Q, "test"]])


def test_undoing_and_deleting_take_effect_at_once(user):
    user.store((Q, "A", ""), ("fish.", "F", "shop"))
    second = user.store((Q, "B", ""))["id"]
    assert user.post(f"/admin/imports/{second}/undo", system="en-fr") == {"deleted": 1}
    assert user.translate(Q) == "A"
    assert user.post("/admin/delete", {"inputs": [" cat  dog tree."]}, system="en-fr") == {"deleted": 1}
    assert (user.translate(Q), user.exported()) == (MODEL, [["fish.", "F"]])
    assert user.send("POST", "/admin/delete?system=en-fr", {}).status_code == 400
    assert user.post("/admin/delete", {"domain": "shop"}, system="en-fr") == {"deleted": 1}


def test_what_was_trained_on_is_never_a_test_even_if_deleted_and_imported_again(user):
    workspace = user.client.workspace
    system, examples = workspace.system("en-fr", user.name), workspace.knowledge.examples
    id = user.store((Q, "A", ""))["id"]
    examples.mark_tried(system.spec, examples.in_view(system.spec), 1, False)
    user.post(f"/admin/imports/{id}/undo", system="en-fr")
    user.store((Q, "A", ""))
    assert Census(workspace, system).missing_tests == {"general": 100}


def test_the_loop_sees_only_the_newest_of_a_large_import_and_the_latest_label(user, monkeypatch):
    monkeypatch.setattr("tunegate.controller.knowledge.examples.MOST_NEW_A_DOMAIN", 2)
    user.correct("a", "corrected")
    user.store(*((q, "imported", "") for q in "bcda"))
    spec = user.client.workspace.system("en-fr", user.name).spec
    found = [(each.input, each.label) for each in user.client.workspace.knowledge.examples.in_view(spec)]
    assert found == [("d", "imported"), ("a", "imported"), ("a", "corrected")]


def test_an_import_in_parts_is_all_or_nothing(user):
    user.store((Q, "A", ""), upload="x", more=True)
    assert user.translate(Q) == MODEL
    assert user.store(("b", "B", ""), ("c", " ", ""), upload="x", part=1)["reasons"] == {
        "no source or no target": 1
    }
    assert user.translate(Q) == "A"
    lost = user.send("POST", "/admin/import?system=en-fr", {"examples": [("d", "D", "")], "upload": "y", "part": 1})
    assert (lost.status_code, len(user.exported())) == (409, 2)


@pytest.mark.parametrize("most_recent", [1, 1000])
def test_files_are_merged_and_the_old_ones_removed(user, monkeypatch, most_recent):
    monkeypatch.setattr(memories, "_MOST_RECENT", most_recent)
    for letter in "abcde":
        user.store((letter, letter.upper(), ""))
    assert user.translate(list("abcde")) == list("ABCDE")
    workspace = user.client.workspace
    named = {file.artifact for each in workspace.snapshot.memories.values() for file in each.files}
    assert {f"memory/{name}" for name in workspace.store.names("memory")} == named
