import pytest
import torch
from peft import LoraConfig, get_peft_model

from tests.support import toy_language as toy
from tunegate.core import Example, Job, Probe, Settings, Situation, TunegateError
from tunegate.engine.checkpoints import fetch
from tunegate.engine.codec import Codec
from tunegate.engine.network import encoder_inputs, has_int8_products, load_network, padded
from tunegate.plugins.finetune import Finetune, learner
from tunegate.plugins.finetune.options import FinetuneOptions
from tunegate.plugins.translation.kind import Translation

JARGON = toy.pairs(450, seed=1, jargon=True)


@pytest.fixture
def spec(marian):
    return Translation(Settings()).prepare("en-fr", {"model": str(marian)}, None)


@pytest.fixture
def train(spec, tmp_path_factory):
    def train(new, old=(), parent=None, cap=300, **options):
        sets = ([Example(0, "shop", *pair) for pair in pairs] for pairs in (new, old))
        output, reports = tmp_path_factory.mktemp("adapter"), []
        job = Job(Situation(spec, "shop", *sets, cap), parent, output, torch.get_num_threads(), 0, reports.append)
        return output, Finetune(FinetuneOptions(**options)).execute(job), reports

    return train


def test_a_fine_tune_continues_from_its_parent_and_leaves_the_base_alone(train, spec):
    first, _, reports = train(JARGON[:400], learning_rate=0.004, epochs=4)
    assert reports == sorted(reports)
    second, recipe, _ = train(JARGON[:8], JARGON[8:400], parent=first, learning_rate=1e-5, rank=4)
    assert (recipe["replayed_pairs"], recipe["rank"]) == (4, 16)

    base, sources = Translation(Settings()).load(spec, 1), [source for source, _ in JARGON[400:]]
    before = base.predict(sources)
    outputs = base.with_version(second).predict(sources)
    assert sum(output == target for output, (_, target) in zip(outputs, JARGON[400:], strict=True)) > 35
    assert base.predict(sources) == before != outputs


@pytest.mark.parametrize("int8", [True, False])
def test_a_step_follows_the_gradient_of_the_usual_loss(marian, int8, monkeypatch):
    monkeypatch.setattr(learner, "has_int8_products", lambda: int8 and has_int8_products())
    codec, gradients = Codec(fetch(str(marian)), "en", "fr"), []
    batch = [lesson for pair in JARGON[:16] for lesson in codec.lessons(*pair)]
    torch.manual_seed(0)
    model = get_peft_model(load_network(fetch(str(marian))), LoraConfig(target_modules="all-linear")).eval()
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    sources, targets = zip(*batch, strict=True)
    loss = model(**encoder_inputs(model, sources), labels=padded(model, targets, -100)).loss
    expected = torch.cat([each.flatten() for each in torch.autograd.grad(loss, weights)])

    def keep(*_):
        gradients.extend(weight.grad.flatten() for weight in weights)
        return torch.tensor(1.0)

    monkeypatch.setattr(torch.nn.utils, "clip_grad_norm_", keep)
    learner.Learner(model, 2).step(batch, 0)
    assert (torch.cat(gradients) - expected).norm() < (0.15 if int8 else 1e-3) * expected.norm()


def test_probes_tell_jargon_from_what_the_model_knows_and_from_noise(spec):
    def examples(pairs):
        return [Example(number, "shop", *pair) for number, pair in enumerate(pairs)]

    def probe(pairs, **options):
        tests = {"shop": examples(JARGON[300:]), "plain": examples(toy.pairs(100, seed=2))}
        situation = Situation(spec, "shop", examples(pairs), [], 300)
        return Finetune(FinetuneOptions(**options)).probe(Probe(situation, None, tests, 1))

    jargon, known, noise = map(probe, (JARGON[:300], toy.pairs(300, seed=5), toy.shuffled(JARGON[:300])))
    assert known["shop"]["probe.loss.new"] < jargon["shop"]["probe.loss.new"] < noise["shop"]["probe.loss.new"]
    assert jargon["shop"]["probe.curve.2"] > jargon["shop"]["probe.curve.1"] > 0
    alignments = [each["probe.gradient.alignment"] for each in (jargon["shop"], jargon["plain"], known["shop"])]
    assert alignments[0] > max(alignments[1:])
    assert probe(JARGON[:300], learning_rate=1e30) == {"shop": {}, "plain": {}}
    assert probe(JARGON[:300]) == jargon, "a probe must leave the model as it was"
    assert probe([("cat.", "猫")] * 9) == {"shop": {}, "plain": {}}


def test_training_that_diverges_is_an_error(train):
    with pytest.raises(TunegateError, match="diverged"):
        train(JARGON, learning_rate=1e30)


def test_a_huge_import_is_sampled_to_fit_the_cap(train):
    folder, recipe, _ = train(JARGON * 1000, cap=2)
    assert recipe["sampled_to_fit_time_cap"]
    assert 0 < recipe["sentences_seen"] < 450_000
    assert (folder / "adapter_model.safetensors").exists()


def test_pairs_that_cannot_be_learned_are_an_error(train):
    with pytest.raises(TunegateError, match="no pair can be learned"):
        train([("cat.", "猫")])
