import random
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file, save_file
from transformers import T5Config, T5ForConditionalGeneration

from tests.support import toy_language as toy
from tests.support.processes import eventually
from tunegate.engine.checkpoints import fetch
from tunegate.engine.fast import int8
from tunegate.engine.fast.batch import Sentence
from tunegate.engine.fast.blueprint import read_blueprint
from tunegate.engine.fast.generator import FastGenerator
from tunegate.engine.fast.plain import PlainOperations
from tunegate.engine.fast.search import Search
from tunegate.engine.network import load_network
from tunegate.engine.reference import ReferenceGenerator

ENGLISH = [
    "Thank you.",
    "Could you send me the number of your order?",
    "The committee will publish its report on the state of the rivers next spring.",
    "Nobody had expected the old bridge to outlast the new one.",
]


class Subject:
    """A model with some sources, and two random adapters: one of every layer, one of a few."""

    def __init__(self, name, texts, few_layers, folder):
        self.network, self.codec = load_network(fetch(name), "en", "fr")
        self.sources = [self.codec.encode(text) for text in texts]
        self.adapters = [folder / "all", folder / "few"]
        for seed, (place, layers) in enumerate(zip(self.adapters, ("all-linear", few_layers), strict=True)):
            torch.manual_seed(seed)
            shape = LoraConfig(task_type="SEQ_2_SEQ_LM", r=4, lora_alpha=8, target_modules=layers)
            model = get_peft_model(load_network(fetch(name), "en", "fr")[0], shape)
            for layer in (module for module in model.modules() if hasattr(module, "lora_B")):
                layer.lora_B["default"].weight.data.normal_(std=2 * layer.weight.std().item())
            model.save_pretrained(place, save_embedding_layers=False)

    def versions(self, generator):
        return [generator, *map(generator.with_adapter, self.adapters)]

    def fast(self, threads=2, **options):
        return FastGenerator.build(self.network, self.codec, threads, **options)


@pytest.fixture(scope="module")
def small(marian, tmp_path_factory):
    return Subject(str(marian), toy.sentences(40, seed=7), ["q_proj", "v_proj"], tmp_path_factory.mktemp("lora"))


@pytest.fixture(scope="module")
def t5(tmp_path_factory):
    return Subject("google-t5/t5-small", ENGLISH, ["q", "v"], tmp_path_factory.mktemp("lora"))


@pytest.fixture(params=["small", "t5"])
def subject(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("beam_size", [1, 4])
def test_in_full_precision_the_tokens_are_the_references(subject, beam_size):
    expected, found = (
        [version.generate(subject.sources, beam_size) for version in subject.versions(generator)]
        for generator in (ReferenceGenerator(subject.network, subject.codec), subject.fast(int8=False))
    )
    assert found == expected
    assert found[0] != found[1]


def test_int8_mostly_agrees_with_full_precision(small):
    for rough, exact in zip(small.versions(small.fast()), small.versions(small.fast(int8=False)), strict=True):
        outputs = zip(rough.generate(small.sources, 1), exact.generate(small.sources, 1), strict=True)
        assert sum(first == second for first, second in outputs) >= 0.85 * len(small.sources)


@pytest.mark.parametrize("seed", range(2))
def test_a_translation_does_not_depend_on_what_shares_its_batch(subject, seed):
    chance, versions = random.Random(seed), subject.versions(subject.fast())
    jobs = [
        (chance.choice(versions), chance.sample(subject.sources, 2), chance.choice([1, 1, 3])) for _ in range(10)
    ]
    with ThreadPoolExecutor(len(jobs)) as pool:
        together = list(pool.map(lambda job: job[0].generate(*job[1:]), jobs))
    assert together == [
        [version.generate([each], beams)[0] for each in sources] for version, sources, beams in jobs
    ]


def test_a_short_request_overtakes_a_bulk_job(small):
    fast = small.fast(threads=1)
    bulk = [Sentence(source, None, Search(fast._vocabulary, 1, 30)) for source in small.sources * 500]
    job = threading.Thread(target=fast._scheduler.run, args=(bulk,))
    job.start()
    eventually(lambda: any(sentence.result.done() for sentence in bulk))
    fast.generate(small.sources[:1], 1)
    assert not all(sentence.result.done() for sentence in bulk)
    job.join()


def test_a_failed_step_reaches_its_caller_and_the_engine_goes_on(small):
    fast = small.fast(threads=1)
    expected = fast.generate(small.sources, 1)
    with pytest.raises(IndexError):
        fast.generate([[10**6]], 1)
    assert fast.generate(small.sources, 1) == expected


def test_an_int8_path_that_computes_wrongly_is_not_used(small, monkeypatch):
    monkeypatch.setattr(int8.kernels, "dequantise", lambda *_: None)
    assert isinstance(small.fast().model.operations, PlainOperations)


def test_another_models_adapter_is_refused(small, t5, tmp_path):
    wider = shutil.copytree(small.adapters[0], tmp_path / "wider") / "adapter_model.safetensors"
    save_file(
        {name: each.repeat(2, 1) if "lora_B" in name else each.clone() for name, each in load_file(wider).items()},
        wider,
    )
    for folder in (t5.adapters[0], wider.parent):
        with pytest.raises(ValueError, match="not a plain LoRA adapter of this model"):
            small.fast().with_adapter(folder)


def test_gated_t5_is_left_to_the_reference():
    config = T5Config(vocab_size=8, d_model=8, d_kv=4, d_ff=8, num_layers=1, feed_forward_proj="gated-gelu")
    assert read_blueprint(T5ForConditionalGeneration(config)) is None
