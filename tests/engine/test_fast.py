import gc
import random
import shutil
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file, save_file
from transformers import T5Config, T5ForConditionalGeneration

from tests.support import toy_language as toy
from tests.support.processes import eventually
from tunegate.engine.checkpoints import fetch
from tunegate.engine.codec import Codec
from tunegate.engine.fast.batch import Sentence
from tunegate.engine.fast.blueprint import read_blueprint
from tunegate.engine.fast.devices import PlainBackEnd
from tunegate.engine.fast.generator import FastGenerator
from tunegate.engine.fast.search import Search
from tunegate.engine.int8 import back_end
from tunegate.engine.network import has_int8_products, load_network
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
        self.network, self.codec = load_network(fetch(name)), Codec(fetch(name), "en", "fr")
        self.sources = [self.codec.encode(text) for text in texts]
        self.adapters = [folder / "all", folder / "few"]
        for seed, (place, layers) in enumerate(zip(self.adapters, ("all-linear", few_layers), strict=True)):
            torch.manual_seed(seed)
            shape = LoraConfig(task_type="SEQ_2_SEQ_LM", r=4, lora_alpha=8, target_modules=layers)
            model = get_peft_model(load_network(fetch(name)), shape)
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


def generate(generator, sources, beam_size=1):
    return [best for best, *_ in generator.submit(sources, beam_size).result()]


def outputs(subject, generator, beam_size=1):
    return [generate(version, subject.sources, beam_size) for version in subject.versions(generator)]


def agreement(first, second):
    pairs = [pair for versions in zip(first, second, strict=True) for pair in zip(*versions, strict=True)]
    return sum(a == b for a, b in pairs) / len(pairs)


def mixed_traffic(subject, generator, seed):
    """What requests of all versions and beam sizes get together, and what their sentences get alone."""
    chance, versions = random.Random(seed), subject.versions(generator)
    most = min(30, len(subject.sources))
    jobs = [
        (chance.choice(versions), chance.sample(subject.sources, chance.randint(1, most)), chance.choice([1, 1, 3]))
        for _ in range(10)
    ]
    with ThreadPoolExecutor(len(jobs)) as pool:
        together = list(pool.map(lambda job: generate(*job), jobs))
    return together, [[generate(version, [each], beams)[0] for each in some] for version, some, beams in jobs]


def bulk_job(subject, fast):
    bulk = [Sentence(source, None, Search(fast._vocabulary, 1, 30)) for source in subject.sources * 3000]
    job = fast._scheduler.submit(bulk)
    eventually(lambda: any(sentence.output for sentence in bulk))
    return bulk, job


@pytest.mark.parametrize("beam_size", [1, 4])
def test_in_full_precision_the_tokens_are_the_references(subject, beam_size):
    found = outputs(subject, subject.fast(only=PlainBackEnd()), beam_size)
    assert found == outputs(subject, ReferenceGenerator(subject.network, subject.codec), beam_size)
    assert found[0] != found[1]


@pytest.mark.parametrize("beam_size", [1, 4])
def test_the_default_back_end_mostly_agrees_with_full_precision(small, beam_size):
    exact = outputs(small, small.fast(only=PlainBackEnd()), beam_size)
    assert agreement(outputs(small, small.fast(), beam_size), exact) >= 0.85


@pytest.mark.skipif(torch.cuda.is_available() or not has_int8_products(), reason="needs AVX2 and no GPU")
class TestInt8:
    def test_it_is_the_default(self, subject):
        assert isinstance(subject.fast().model.back_end, back_end.Int8BackEnd)

    @pytest.mark.parametrize("seed", range(2))
    def test_a_translation_does_not_depend_on_what_shares_its_batch(self, subject, seed):
        together, alone = mixed_traffic(subject, subject.fast(threads=2 + seed), seed)
        assert together == alone

    def test_it_is_not_used_if_it_computes_wrongly(self, small, monkeypatch):
        monkeypatch.setattr(back_end.Int8BackEnd, "weights", lambda self, *pair: self.screen(pair[0], -1, pair[1]))
        assert isinstance(small.fast().model.back_end, PlainBackEnd)


def test_padding_to_the_shapes_of_graphs_changes_nothing(small):
    shapes = {}

    def replay_the_first(key, run, values):
        return shapes.setdefault(key, run)(values)

    padding = replace(PlainBackEnd.on_gpu(torch.float32), device="cpu", graphs=lambda: replay_the_first)
    fast = small.fast(threads=1, only=padding)
    together, alone = mixed_traffic(small, fast, seed=0)
    assert together == alone == mixed_traffic(small, small.fast(only=PlainBackEnd()), seed=0)[0]
    generate(fast, small.sources)
    captured = len(shapes)
    generate(fast, small.sources)
    assert len(shapes) == captured


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_mostly_agrees_with_full(small, dtype):
    exact = outputs(small, small.fast(only=PlainBackEnd()))
    assert agreement(outputs(small, small.fast(only=PlainBackEnd(dtype=dtype))), exact) >= 0.85


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("beam_size", [1, 4])
def test_cuda_graphs_give_the_tokens_of_the_cpu(subject, beam_size):
    on_gpu = subject.fast(only=PlainBackEnd.on_gpu(torch.float32))
    assert outputs(subject, on_gpu, beam_size) == outputs(subject, subject.fast(only=PlainBackEnd()), beam_size)


def test_a_short_request_overtakes_a_bulk_job(small):
    fast = small.fast(threads=1)
    _, job = bulk_job(small, fast)
    generate(fast, small.sources[:1])
    assert job.cancel()


def test_a_cancelled_request_frees_its_places_and_harms_no_other(small):
    fast = small.fast()
    expected = generate(fast, small.sources)
    bulk, job = bulk_job(small, fast)
    other = fast.submit(small.sources, 1)
    job.cancel()
    assert [best for [best] in other.result()] == expected
    eventually(lambda: not fast._scheduler._running_rows)
    assert fast._scheduler._waiting_rows == 0
    assert not any(sentence.source_slots for sentence in bulk)
    assert not all(sentence.output for sentence in bulk)


def test_the_reference_stops_when_cancelled_and_reports_a_failure(small):
    reference = ReferenceGenerator(small.network, small.codec)
    assert reference.submit(small.sources * 10_000, 1).cancel()
    with pytest.raises(IndexError):
        generate(reference, [[10**6]])
    assert generate(reference, []) == []
    assert reference._worker._work_queue.empty()


def test_a_failed_step_reaches_its_caller_and_the_engine_goes_on(small):
    fast = small.fast(threads=1)
    expected = generate(fast, small.sources)
    with pytest.raises(ValueError, match="words that the model lacks"):
        generate(fast, [[10**6]])
    with pytest.raises(AttributeError):
        generate(replace(fast, _adapter="broken"), small.sources)
    assert generate(fast, small.sources) == expected


def test_another_models_adapter_is_refused(small, t5, tmp_path):
    wider = shutil.copytree(small.adapters[0], tmp_path / "wider") / "adapter_model.safetensors"
    save_file(
        {name: each.repeat(2, 1) if "lora_B" in name else each.clone() for name, each in load_file(wider).items()},
        wider,
    )
    for folder in (t5.adapters[0], wider.parent):
        with pytest.raises(ValueError, match="not a plain LoRA adapter of this model"):
            small.fast().with_adapter(folder)


def test_an_adapter_that_would_spoil_its_batch_is_refused(small, tmp_path):
    weights = shutil.copytree(small.adapters[0], tmp_path / "broken") / "adapter_model.safetensors"
    save_file({name: each / 0 for name, each in load_file(weights).items()}, weights)
    with pytest.raises(ValueError, match="not numbers"):
        small.fast().with_adapter(weights.parent)


@pytest.mark.parametrize("only", [None, PlainBackEnd()])
def test_a_model_is_freed_without_the_garbage_collector(small, only, request):
    gc.disable()
    request.addfinalizer(gc.enable)
    fast = small.fast(only=only)
    generate(fast, small.sources)
    model = weakref.ref(fast.model)
    del fast
    eventually(lambda: model() is None, 10)


def test_gated_t5_is_left_to_the_reference():
    config = T5Config(vocab_size=8, d_model=8, d_kv=4, d_ff=8, num_layers=1, feed_forward_proj="gated-gelu")
    assert read_blueprint(T5ForConditionalGeneration(config)) is None
