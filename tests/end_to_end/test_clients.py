"""Real clients and real files against one server: t5-small, two replicas and Redis."""

import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import deepl
import pytest
from deepl.api_data import MultilingualGlossaryDictionaryEntries
from libretranslatepy import LibreTranslateAPI

from tests.support.processes import TUNEGATE, Redis, Tunegate, eventually

HOUSE, MAISON = "The house is small.", "La maison est petite."
CATALOG = 'msgid ""\nmsgstr "Language: {}\\n"\n\nmsgid "Push me"\nmsgstr "{}"\n\nmsgid "Pull me"\nmsgstr "Tirez"\n'


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    redis = Redis(tmp_path_factory.mktemp("redis"))
    try:
        config = 'replicas = 2\nmode = "advise"\n[loop]\nsettle_seconds = 3600'
        with Tunegate(tmp_path_factory.mktemp("server"), config, TUNEGATE_REDIS_URL=redis.url) as server:
            server.serve("--pair", "en-fr", "--pair", "en-de", "--model", "google-t5/t5-small")
            eventually(lambda: len(server.request("GET", "/admin/status").json()["replicas"]) == 2)
            server.key = server.json("keys", "create", "clients", "--scope", "translate,feedback")["key"]
            yield server
        assert "Traceback" not in server.log.read_text()
    finally:
        redis.stop()


@pytest.fixture
def client(server):
    client = deepl.DeepLClient(server.key, server_url=server.url, send_platform_info=False)
    yield client
    client.close()


def everywhere(server, text, **fields):
    """What enough requests to reach both replicas get."""
    ask = {"q": text, "source": "en", "target": "fr"} | fields
    return {server.http.post(f"{server.url}/translate", json=ask).json()["translatedText"] for _ in range(10)}


def test_the_deepl_package(server, client):
    [result] = client.translate_text(
        [HOUSE], target_lang="FR", formality="prefer_more", model_type="latency_optimized"
    )
    assert (result.text, result.detected_source_lang, result.billed_characters) == (MAISON, "EN", len(HOUSE))
    assert client.translate_text(HOUSE, target_lang="EN-US").text == HOUSE
    tagged = client.translate_text("<p>The <b>house</b> is small.</p>", target_lang="FR", tag_handling="html")
    assert tagged.text == "<p>La <b>maison</b> est petite.</p>"
    assert [each.code for each in client.get_source_languages()] == ["EN"]
    assert [each.code for each in client.get_target_languages()] == ["DE", "FR"]
    assert [each.target_lang for each in client.get_glossary_languages()] == ["de", "fr"]
    assert not client.get_usage().any_limit_reached
    with pytest.raises(deepl.DeepLException, match="en-it is not served"):
        client.translate_text(HOUSE, source_lang="EN", target_lang="IT")
    with pytest.raises(deepl.AuthorizationException):
        deepl.DeepLClient("wrong", server_url=server.url).get_usage()
    translated = io.BytesIO()
    client.translate_document(f"# {HOUSE}\n".encode(), translated, filename="a.md", target_lang="FR")
    assert translated.getvalue().decode() == f"# {MAISON}\n"


def test_the_deepl_packages_glossaries(client):
    def translated(glossary):
        return client.translate_text(HOUSE, source_lang="EN", target_lang="FR", glossary=glossary).text

    old = client.create_glossary_from_csv("v2", "EN", "FR", 'house,villa\n"a, b",c\nx,y,en,de')
    assert client.get_glossary_entries(old) == {"house": "villa", "a, b": "c"}
    assert [each.entry_count for each in client.list_glossaries()] == [2]
    assert translated(client.get_glossary(old.glossary_id)) == "La villa est petite."
    client.delete_glossary(old)
    with pytest.raises(deepl.GlossaryNotFoundException):
        client.get_glossary(old.glossary_id)

    def terms(target, **entries):
        return MultilingualGlossaryDictionaryEntries("en", target, entries)

    new = client.create_multilingual_glossary("v3", [terms("fr", house="villa"), terms("de", house="Hütte")])
    client.update_multilingual_glossary_dictionary(new, terms("fr", cat="matou"))
    [french] = client.get_multilingual_glossary_entries(new, "en", "fr").dictionaries
    assert french.entries == "house\tvilla\ncat\tmatou"
    assert client.replace_multilingual_glossary_dictionary(new, terms("fr", house="cabane")).entry_count == 1
    assert "cabane" in translated(new)
    client.delete_multilingual_glossary_dictionary(new, source_lang="en", target_lang="de")
    client.update_multilingual_glossary_name(new, "renamed")
    assert [(it.name, len(it.dictionaries)) for it in client.list_multilingual_glossaries()] == [("renamed", 1)]
    client.delete_multilingual_glossary(new)


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_the_libretranslatepy_package(server):
    client = LibreTranslateAPI(server.url, server.key)
    assert client.translate(HOUSE, "auto", "fr") == MAISON
    assert client.detect(MAISON)[0]["language"] == "fr"
    assert {"code": "en", "name": "English", "targets": ["de", "fr"]} in client.languages()


def test_requests_shaped_like_weblates(server):
    body = {"q": ["The house of %(name)s is small."], "source": "en", "target": "fr", "api_key": ""}
    answer = server.http.post(f"{server.url}/translate", json=body).json()
    assert answer["translatedText"] == ["La maison de %(name)s est petite."]
    key = {"authorization": f"DeepL-Auth-Key {server.key}"}
    listed = server.http.get(f"{server.url}/v3/languages?resource=translate_text", headers=key).json()
    assert [each["lang"] for each in listed if each["usable_as_target"]] == ["de", "fr"]
    body = {"source_lang": "EN", "target_lang": "FR", "tag_handling": "xml", "formality": "default"}
    body |= {"text": ['The house of <x id="7"></x> is small &amp; red.'], "ignore_tags": ["x"]}
    for encoding in ("json", "data"):
        [answer] = server.http.post(f"{server.url}/v2/translate", headers=key, **{encoding: body}).json()[
            "translations"
        ]
        assert answer["text"].startswith('La maison de <x id="7"></x> est petite')


def test_requests_shaped_like_mastodons(server):
    assert server.http.get(f"{server.url}/languages", headers={"content-type": "application/json"}).json()[1][
        "targets"
    ]
    mention = '<span class="h-card" translate="no"><a href="https://x.org/@the">@<span>house</span></a></span>'
    body = {"q": [f"<p>{mention} {HOUSE}<br />:smile: {HOUSE}</p>", ""], "format": "html", "api_key": None}
    answer = server.http.post(f"{server.url}/translate", json=body | {"source": "auto", "target": "fr"}).json()
    assert answer["translatedText"] == [f"<p>{mention} {MAISON}<br />:smile: {MAISON}</p>", ""]
    assert answer["detectedLanguage"][0]["language"] == "en"


def test_a_correction_reaches_every_replica(server):
    body = {"q": "See you soon.", "s": "À la revoyure.", "source": "en", "target": "fr", "api_key": server.key}
    assert server.http.post(f"{server.url}/suggest", data=body).json() == {"success": True}
    eventually(lambda: everywhere(server, f"{HOUSE} See you soon.") == {f"{MAISON} À la revoyure."})


def test_import_export_and_undo(server):
    (server.folder / "a.en").write_text("Good luck.\nBad luck.\n\nNo luck.\n")
    (server.folder / "a.fr").write_text("Merde !\n=Guigne\n\n\n")
    arguments = "import", "a.en", "a.fr", "--system", "en-fr", "--domain", "stage"
    assert "Would import 2, skipped" in server.text(*arguments, "--preview")
    imported = server.json(*arguments)
    assert (imported["imported"], everywhere(server, "Good luck.")) == (2, {"Merde !"})
    for name in ("out.tmx", "out.tsv"):
        assert server.json("export", name, "--system", "en-fr", "--domain", "stage")["exported"] == 2
        assert server.json("import", name, "--system", "en-fr")["reasons"] == {"already stored": 2}
    assert server.json("delete", "Bad luck.", "--system", "en-fr") == {"deleted": 1}
    assert [each["pairs"] for each in server.json("imports", "--system", "en-fr")["imports"]] == [1]
    assert server.json("import", "--undo", imported["id"], "--system", "en-fr") == {"deleted": 1}
    assert everywhere(server, "Good luck.") == {"Bonne chance."}

    units = "".join(
        f'<tu><tuv xml:lang="en"><seg>Unit {n}</seg></tuv><tuv xml:lang="fr"><seg>U {n}</seg></tuv></tu>'
        for n in range(9000)
    )
    (server.folder / "cut.tmx").write_text(f"<tmx><body>{units}<tu>")
    assert "cut.tmx" in server.error("import", "cut.tmx", "--system", "en-fr")
    assert server.json("imports", "--system", "en-fr") == {"imports": []}


def test_a_watched_folder(server):
    (folder := server.folder / "checkout/po").mkdir(parents=True)
    (folder / "de.po").write_text(CATALOG.format("de", "Drück"))
    (folder / "nl.po").write_text(CATALOG.format("", "Duw"))
    (folder / "users.csv").write_text("alice,secret\nbob,other\n")
    server.feedback([("Push me", "Corrigé"), ("Pull me", "Corrigé")], None).raise_for_status()
    command = [TUNEGATE, "import", "--watch", "checkout", "--system", "en-fr"]
    for label, served in (("Poussez", "Corrigé"), ("Appuyez", "Appuyez")):
        (folder / "fr.po").write_text(CATALOG.format("fr", label))
        with subprocess.Popen(
            command, env=server.environment, cwd=server.folder, stdout=subprocess.PIPE
        ) as watcher:
            report = watcher.stdout.readline()
            watcher.terminate()
        assert (watcher.returncode, report[:10]) == (0, b"Imported 2" if label == "Poussez" else b"Imported 1")
        assert everywhere(server, "Push me\nPull me") == {f"{served}\nCorrigé"}


def test_files_and_glossaries_on_the_command_line(server):
    (server.folder / "terms.csv").write_text("English;French\nhouse;villa\n")
    assert server.json("glossaries", "add", "terms.csv", "--system", "en-fr")["entries"] == {"en-fr": 1}
    cue = "1\r\n00:00:01,000 --> 00:00:02,000\r\n{}\r\n"
    (server.folder / "film.srt").write_bytes(cue.format("<i>The house\r\nis small.</i>").encode())
    server.text("translate", "film.srt", "--target", "fr", "--glossary", "terms", "-o", "film.fr.srt")
    assert (server.folder / "film.fr.srt").read_bytes().decode() == cue.format("<i>La villa est\r\npetite.</i>")
    server.text("glossaries", "delete", "terms")
    assert server.json("glossaries") == {"glossaries": []}
    key = json.loads(server.text("keys", "create", "old", "--adopt", "-", "--json", input="an-old-key\n"))
    assert everywhere(server, HOUSE, api_key="an-old-key") == {MAISON}
    assert key["id"] in server.text("keys", "list")
    server.text("keys", "revoke", "old")


def test_schemathesis_finds_no_server_error(server):
    key = server.json("keys", "create", "--tenant", "fuzz", "--scope", "translate,feedback")["key"]
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    options = "--checks not_a_server_error --max-examples 15 --seed 1 --phases examples,coverage,fuzzing".split()
    done = subprocess.run(
        [*command, *options, "--header", f"Authorization: Bearer {key}"],
        cwd=server.folder,
        env=os.environ | {"NO_PROXY": "*", "PYTHONIOENCODING": "utf-8"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout[-5000:]
    assert int(re.search(r"(\d+) generated", done.stdout)[1]) > 500
