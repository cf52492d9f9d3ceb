import pytest
from sacrebleu import corpus_bleu, corpus_chrf
from sentence_transformers import SentenceTransformer

from tests.support import toy_language as toy
from tunegate.core import Example, Settings, TunegateError
from tunegate.core.registry import Registry
from tunegate.engine import checkpoints
from tunegate.plugins.translation.kind import Translation
from tunegate.plugins.translation.monitor import TranslationMonitor
from tunegate.plugins.translation.sketches import Sketcher

COOKING = ["Stir the soup gently.", "Bake the bread for an hour.", "Add salt to the sauce."]
MORE_COOKING = ["Stir the sauce gently.", "Bake the cake for an hour."]
LAW = ["The court dismissed the appeal.", "No person shall contravene this Act."]


def examples(pairs):
    return [Example(0, "any", *([pair, "x"] if isinstance(pair, str) else pair)) for pair in pairs]


@pytest.fixture
def sketcher(marian, tmp_path):
    options = Translation(Settings()).prepare("en-fr", {"model": str(marian)}, None).options
    return lambda: Sketcher(options["embedder"], options["embedder_revision"], tmp_path)


def test_features_tell_a_near_domain_from_a_far_one(sketcher):
    tests = {"cooking": examples(MORE_COOKING), "law": examples(LAW)}
    found = TranslationMonitor(sketcher(), "en").features([], examples(COOKING), tests)
    for name in ("js_2gram", "js_3gram", "embedding_cosine", "embedding_euclidean"):
        assert found["cooking"][f"test_vs_new.{name}"] < found["law"][f"test_vs_new.{name}"]
    assert found["law"]["count.new_words"] == 15


def test_a_sentence_is_embedded_once_and_traffic_stays_off_the_disk(sketcher, monkeypatch):
    embedded, encode = [], SentenceTransformer.encode
    monkeypatch.setattr(
        SentenceTransformer,
        "encode",
        lambda self, texts, **rest: embedded.extend(texts) or encode(self, texts, **rest),
    )
    monitor = TranslationMonitor(sketcher(), "en")
    for _ in range(2):
        monitor.drift(LAW + COOKING, examples(COOKING))
    assert sorted(embedded) == sorted(LAW + COOKING)
    embedded.clear()
    sketcher().profile(COOKING + LAW)  # as after a restart
    assert sorted(embedded) == sorted(LAW)


def test_misaligned_references_cannot_promote_a_version(sketcher):
    monitor, pairs = TranslationMonitor(sketcher(), "en"), toy.pairs(100, seed=0)
    outputs = [target for _, target in pairs]
    assert monitor.objection(outputs, examples(pairs)) is None
    assert monitor.objection(outputs, examples(toy.shuffled(pairs)))
    assert monitor.objection([outputs[0]] * 100, examples(pairs))


@pytest.mark.parametrize(("name", "reference"), [("chrf", corpus_chrf), ("bleu", corpus_bleu)])
def test_summed_statistics_give_sacrebleus_score(name, reference):
    metric, pairs = Registry(Settings()).metrics[name], toy.pairs(50, seed=0)
    outputs = [toy.translate(source, jargon=True) for source, _ in pairs]
    score = metric.score(metric.statistics(outputs, examples(pairs)).sum(axis=0))
    assert score == pytest.approx(reference(outputs, [[target for _, target in pairs]]).score)


def test_a_pair_keeps_its_model_until_another_is_named(marian):
    kind = Translation(Settings())
    first = kind.prepare("en-fr", {"model": str(marian)}, None)
    assert kind.prepare("en-fr", {}, first) == first
    assert kind.prepare("en-fr", {"model": "google-t5/t5-small"}, first).base != first.base
    with pytest.raises(TunegateError, match=r"systems\.en-fr\.modle: unknown name"):
        kind.prepare("en-fr", {"modle": "x"}, first)


def test_a_pair_serves_without_its_embedder(marian):
    spec = Translation(Settings()).prepare("en-fr", {"model": str(marian), "embedder": "./absent"}, None)
    assert "no such folder" in spec.cannot_learn


def test_the_fallback_is_announced_at_each_start_and_only_where_it_is_allowed(marian, monkeypatch, caplog):
    monkeypatch.setattr(checkpoints, "opus_model", lambda *pair: "./refused")
    kind, options = Translation(Settings()), {"fallback_model": str(marian)}
    first = kind.prepare("en-fr", options, None)
    assert kind.prepare("en-fr", options, first) == first
    assert [str(marian) in message for message in caplog.messages] == [True, True]
    with pytest.raises(TunegateError, match="refused"):
        kind.prepare("en-fr", {}, first)
