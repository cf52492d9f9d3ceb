import json

import pytest

from tunegate.core import TunegateError
from tunegate.engine.checkpoints import Checkpoint, fetch, opus_model
from tunegate.engine.languages import parse_pair
from tunegate.engine.prefixes import source_prefix


def marian_files(folder, codes=(), **declared):
    files = {
        "config": {"model_type": "marian"},
        "vocab": {f">>{code}<<": id for id, code in enumerate(codes)},
        "tokenizer_config": declared,
    }
    for name, content in files.items():
        (folder / f"{name}.json").write_text(json.dumps(content))
    return Checkpoint("toy", "0", folder)


def test_pairs_and_their_models():
    assert parse_pair("zh-Hans-en") == ("zh-Hans", "en")
    assert opus_model(*parse_pair("de-fr-CA")) == "Helsinki-NLP/opus-mt-de-fr"
    assert opus_model(*parse_pair("en-pt-BR")) == "Helsinki-NLP/opus-mt-tc-big-en-pt"
    for name in ("english", "en-en", "en_fr", "en-fr-de", "../x"):
        with pytest.raises(TunegateError, match="not a language pair"):
            parse_pair(name)


@pytest.mark.parametrize(
    ("codes", "target", "code"),
    [
        (["deu", "fra", "frm_Latn"], "fr", "fra"),
        (["fr_CA", "fr", "es"], "fr", "fr"),
        (["fr_CA", "fr", "es"], "fr-CA", "fr_CA"),
        (["pob", "por"], "pt", "por"),
        (["pob", "por"], "pt-BR", "pob"),
        (["cmn", "cmn_Hans", "cmn_Hant", "yue"], "zh", "cmn_Hans"),
        (["srp_Cyrl", "srp_Latn"], "sr-Latn", "srp_Latn"),
    ],
)
def test_a_multi_target_model_gets_the_right_token(tmp_path, codes, target, code):
    assert source_prefix(marian_files(tmp_path, codes), "en", target) == f">>{code}<< "


def test_a_model_for_other_languages_is_refused(tmp_path):
    assert source_prefix(marian_files(tmp_path, source_lang="eng", target_lang="fr"), "en", "fr") == ""
    with pytest.raises(TunegateError, match="its target language is fr"):
        source_prefix(marian_files(tmp_path, source_lang="en", target_lang="fr"), "en", "de")
    with pytest.raises(TunegateError, match="its targets are deu, fra"):
        source_prefix(marian_files(tmp_path, ["fra", "deu"]), "en", "es")
    with pytest.raises(TunegateError, match="it translates only en-de, en-fr, en-ro"):
        source_prefix(fetch("google-t5/t5-small"), "fr", "en")


def test_a_folder_is_known_by_its_weights(tmp_path):
    with pytest.raises(TunegateError, match="holds no weights"):
        fetch(str(tmp_path))
    (tmp_path / "model.safetensors").write_text("one")
    revision = fetch(str(tmp_path)).revision
    assert fetch(str(tmp_path), revision).revision == revision
    (tmp_path / "model.safetensors").write_text("two")
    with pytest.raises(TunegateError, match="have changed"):
        fetch(str(tmp_path), revision)
