from dataclasses import replace

import pytest

from tests.support import scripted
from tests.support.stack import gateway
from tunegate.core import Spec
from tunegate.plugins.translation.kind import Translation

ENGLISH, GERMAN = "Please close the door when you leave.", "Bitte schließen Sie die Tür, wenn Sie gehen."


class Signing:
    """Stands for a pair's model, and says which."""

    def __init__(self, spec):
        self._name = spec.name

    async def translate_async(self, texts, options):
        details = vars(replace(options, recall=None))
        return [scripted.translate(text, lambda it: f"{it} {self._name}", **details) for text in texts]


@pytest.fixture(scope="module")
def polyglot(tmp_path_factory):
    def prepare(_, name, *__):
        pair = {"en-zh-Hant": ("en", "zh-Hant"), "en-pt-BR": ("en", "pt-BR")}.get(name) or tuple(name.split("-"))
        options = {"metrics": ["chrf"], "embedder": "none", "embedder_revision": None}
        return Spec(name=name, kind="translation", base="0", languages=pair, options=options)

    systems = {name: {} for name in ("de-en", "en-fr", "en-zh-Hant", "en-pt-BR")}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Translation, "prepare", prepare)
        patch.setattr(Translation, "load", lambda _, spec, threads: Signing(spec))
        with gateway(tmp_path_factory.mktemp("home"), "none", controller=True, systems=systems) as client:
            client.ask = lambda **fields: client.post("/translate", json={"q": "Hello", "source": "en"} | fields)
            yield client


def test_a_pair_with_no_model_pivots_through_english_with_its_glossary(polyglot):
    assert polyglot.ask(source="de", target="fr").json()["translatedText"] == "Hello de-en en-fr"
    assert polyglot.get("/languages").json()[0]["targets"] == ["en", "fr", "pt-BR", "zh-Hant"]
    terms = {"name": "x", "source_lang": "de", "target_lang": "fr", "entries": "hello\tSalut", "auth_key": "secret"}
    polyglot.post("/v2/glossaries", data=terms).raise_for_status()
    answer = polyglot.ask(q="Say hello", source="de", target="fr", glossary="x", api_key="secret").json()
    assert answer["translatedText"] == "Say Salut de-en en-fr"


@pytest.mark.parametrize(
    ("target", "system"),
    [("FR-ca", "en-fr"), ("zt", "en-zh-Hant"), ("zh_TW", "en-zh-Hant"), ("pb", "en-pt-BR"), ("zh", None)],
)
def test_other_spellings_of_a_language(polyglot, target, system):
    assert polyglot.ask(target=target).json().get("translatedText") == (system and f"Hello {system}")


def test_detection(polyglot):
    answer = polyglot.ask(
        q=[f"<p class='the text'>{GERMAN}</p>", "42"], source="auto", target="en", format="html"
    ).json()
    assert [each["language"] for each in answer["detectedLanguage"]] == ["de", "de"]
    assert polyglot.ask(q=ENGLISH, source="auto", target="en").json()["translatedText"] == ENGLISH
    spanish = polyglot.ask(q="Por favor, cierre la puerta cuando salga de la casa.", source="auto", target="fr")
    assert "es-fr is not served" in spanish.json()["error"]
    assert polyglot.post("/detect", data={"q": GERMAN}).json()[0]["confidence"] > 90
    assert polyglot.post("/detect", data={"q": "42"}).json() == [{"language": "en", "confidence": 0}]
    each_alone = polyglot.post("/v2/translate", data={"text": [GERMAN, ENGLISH], "target_lang": "FR"}).json()
    assert [each["detected_source_language"] for each in each_alone["translations"]] == ["DE", "EN"]
