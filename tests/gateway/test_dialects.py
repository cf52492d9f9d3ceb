import time

import pytest

from tests.support.processes import eventually
from tunegate.gateway import downloads

PO = 'msgctxt "menu"\nmsgid "cat dog tree."\nmsgstr ""\n\nmsgid "fish boat lamp."\nmsgstr ""\n'


def test_a_multipart_form_a_query_and_cors(owner):
    ask, client = {"q": "cat dog tree.", "source": "en", "target": "fr"}, owner.client
    for parts in ({"files": {name: (None, value) for name, value in ask.items()}}, {"params": ask}):
        assert client.post("/translate", **parts).json()["translatedText"] == "miaou wouf feuli."
    asked = {"origin": "https://a.example", "access-control-request-method": "POST"}
    assert client.options("/translate", headers=asked).headers["access-control-allow-origin"] == "*"


def test_alternatives(owner):
    ask = {"q": ["cat dog tree."], "source": "en", "target": "fr", "alternatives": 2}
    answer = owner.post("/translate", ask)
    assert len({*answer["alternatives"][0], *answer["translatedText"]}) == 3
    assert owner.post("/translate", ask | {"format": "html"})["alternatives"] == [[]]
    assert "alternatives" not in owner.post("/translate", ask | {"alternatives": -1})


@pytest.mark.parametrize(
    ("changes", "status", "words"),
    [
        ({"formality": "more"}, 400, "formality"),
        ({"glossary_id": "x", "source_lang": None}, 400, "needs source_lang"),
        ({"glossary_id": "x"}, 404, "no glossary"),
        ({"target_lang": "IT"}, 400, "not served"),
        ({"ignore_tags": [1] * 100_000}, 400, "ignore_tags"),
        ({"source_lang": "XX", "target_lang": "XX"}, 400, "not served"),
        ({"text": "cat"}, 400, "text"),
    ],
)
def test_deepl_errors_have_its_shape(owner, changes, status, words):
    answer = owner.send(
        "POST", "/v2/translate", {"text": ["cat"], "source_lang": "EN", "target_lang": "FR"} | changes
    )
    assert (answer.status_code, list(answer.json())) == (status, ["message"])
    assert words in answer.json()["message"]


@pytest.mark.parametrize(
    ("entries", "words"), [("a\tb\nc", "line 2"), ("a\tb\na\tc", "repeats"), (" ", "none"), ("a\0\tb", "entries")]
)
def test_a_bad_glossary_is_refused(user, entries, words):
    body = {"name": "x", "source_lang": "en", "target_lang": "fr", "entries": entries}
    assert words in user.send("POST", "/v2/glossaries", body).json()["message"]
    assert user.get("/v2/glossaries") == {"glossaries": []}


def test_a_file_is_translated_with_the_memory_and_kept_for_a_while(user, monkeypatch):
    user.store(("cat dog tree.", "Menu", "", "menu"), ("cat dog tree.", "Autre", "", "other"))
    fields = {"data": {"source": "en", "target": "fr"}, "files": {"file": ('../a"\r\n.po', PO)}}
    url = user.send("POST", "/translate_file", **fields).json()["translatedFileUrl"]
    answer = user.client.get(url)
    assert 'msgstr "Menu"' in answer.text
    assert 'msgstr "gloub navo luma."' in answer.text
    assert "/" not in answer.headers["content-disposition"]
    now = time.time()
    with monkeypatch.context() as patch:
        patch.setattr(downloads.time, "time", lambda: now + downloads.KEPT_SECONDS + 1)
        user.client.service.downloads.sweep()
    assert user.client.get(url).status_code == 404


def test_a_catalog_gets_its_own_regions_memory(user):
    user.store(("fish boat lamp.", "Québec", "", "", "CA"), ("fish boat lamp.", "Paris", "", "", "FR"))
    file = "a.po", f'msgid ""\nmsgstr "Language: fr_CA\\n"\n\n{PO}'
    answer = user.send("POST", "/translate_file", data={"source": "en", "target": "fr"}, files={"file": file})
    assert "Québec" in user.client.get(answer.json()["translatedFileUrl"]).text


def test_a_document_needs_its_key_and_its_tenant(user, new_tenant):
    fields = {"data": {"source_lang": "EN", "target_lang": "FR"}, "files": {"file": ("a.txt", "cat dog tree.")}}
    made = user.send("POST", "/v2/document", **fields).json()
    path = f"/v2/document/{made['document_id']}"
    eventually(lambda: user.post(path, made)["status"] == "done")
    assert user.send("POST", f"{path}/result", made).text == "miaou wouf feuli."
    assert user.send("POST", f"{path}/result", {"document_key": "é"}).status_code == 404
    assert new_tenant().send("POST", f"{path}/result", made).status_code == 404
    assert user.client.get(f"/download_file/{made['document_id']}").status_code == 404
    fields["files"] = {"file": ("a.exe", "x")}
    assert ".docx" in user.send("POST", "/v2/document", **fields).json()["message"]


def test_a_document_whose_replica_died_is_an_error(owner):
    store, lost = owner.client.service.store, downloads.Download(name="a.txt", tenant=None, characters=1, key="k")
    downloads.Downloads(store, "gone").begin(lost)
    assert owner.post(f"/v2/document/{lost.id}", {"document_key": "k"})["status"] == "error"
