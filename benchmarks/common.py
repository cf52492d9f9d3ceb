"""What the engine's benchmarks share: text, a model of OpusMT's size, and fair timing."""

import gzip
import json
import random
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from peft import LoraConfig, get_peft_model
from sacrebleu import corpus_chrf

from tunegate.core import Example, Job, Settings, Situation
from tunegate.core.settings import usable_cores
from tunegate.engine import Translator
from tunegate.engine.checkpoints import fetch
from tunegate.engine.network import load_network
from tunegate.engine.segmentation import split_sentences
from tunegate.plugins.finetune.options import FinetuneOptions
from tunegate.plugins.finetune.training import finetune
from tunegate.plugins.translation.kind import Translation

T5 = "google-t5/t5-small"


def read(path: Path) -> list[tuple[str, str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [tuple(line.rstrip("\n").split("\t")[:2]) for line in lines if line.strip()]


def sentences(files: Sequence[Path], count: int) -> list[str]:
    """All different, so that no cache can help."""
    sources = (source for path in files for source, _ in read(path))
    found = {each for source in sources for each in split_sentences(source, "en", lambda text: len(text) < 400)}
    return random.Random(0).sample(sorted(found), count)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def alternate(sides: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    """Each side's median time."""
    times = [[seconds(side) for side in sides] for _ in range(rounds)]
    return [statistics.median(side) for side in zip(*times, strict=True)]


def bare(translator: Translator, texts: Sequence[str], beam_size: int = 1) -> list[str]:
    """The model alone, on the texts' sentences."""
    codec, split = translator._codec, [split_sentences(text, "en", translator._codec.fits) for text in texts]
    distinct = list(dict.fromkeys(sentence for text in split for sentence in text))
    rankings = translator._generator.submit([*map(codec.encode, distinct)], beam_size).result()
    outputs = {sentence: codec.decode(best) for sentence, (best, *_) in zip(distinct, rankings, strict=True)}
    return [" ".join(map(outputs.get, text)) for text in split]


def chrf(translator: Translator, pairs: Sequence[tuple[str, str]], beam_size: int = 1) -> float:
    sources, references = zip(*pairs, strict=True)
    return corpus_chrf(translator.translate(sources, beam_size), [references]).score


def train(model: str, pairs: Sequence[tuple[str, str]], folder: Path, **options: int) -> Path:
    """The product's fine-tune, as its task runs it."""
    spec = Translation(Settings()).prepare("en-fr", {"model": model}, None)
    situation = Situation(spec, "benchmark", [Example(0, "benchmark", *pair) for pair in pairs], [], 3600)
    finetune(Job(situation, None, folder, usable_cores(), 0, lambda _: None), FinetuneOptions(**options))
    return folder


def random_adapter(model: str, folder: Path, seed: int) -> Path:
    """Of the default shape, and too weak to change how long the outputs are."""
    torch.manual_seed(seed)
    shape = LoraConfig(task_type="SEQ_2_SEQ_LM", r=16, lora_alpha=32, target_modules="all-linear")
    adapted = get_peft_model(load_network(fetch(model)), shape)
    for layer in (module for module in adapted.modules() if hasattr(module, "lora_B")):
        layer.lora_B["default"].weight.data.normal_(std=1e-4)
    adapted.save_pretrained(folder, save_embedding_layers=False)
    return folder


def random_marian(folder: Path) -> str:
    """OpusMT's shape with random weights. It borrows T5's pieces, and never ends a sentence by itself."""
    import sentencepiece
    from transformers import GenerationConfig, MarianConfig, MarianMTModel

    words, pieces = 59_514, (fetch(T5).folder / "spiece.model").read_bytes()
    splitter = sentencepiece.SentencePieceProcessor(model_proto=pieces)
    known = ["</s>", "<unk>", *(splitter.id_to_piece(number) for number in range(3, len(splitter)))]
    vocabulary = [*known, *(f"▁w{number}" for number in range(len(known), words - 1)), "<pad>"]
    special = {"pad_token_id": words - 1, "decoder_start_token_id": words - 1, "eos_token_id": 0}
    sizes = {"layers": 6, "attention_heads": 8, "ffn_dim": 2048}
    config = MarianConfig(
        vocab_size=words,
        d_model=512,
        max_position_embeddings=512,
        activation_function="swish",
        scale_embedding=True,
        **special,
        **{f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()},
    )
    torch.manual_seed(0)
    model = MarianMTModel(config)
    model.final_logits_bias[0, 0] = -100
    model.generation_config = GenerationConfig(bad_words_ids=[[words - 1]], **special)
    model.save_pretrained(folder)
    for side in ("source", "target"):
        (folder / f"{side}.spm").write_bytes(pieces)
    (folder / "vocab.json").write_text(json.dumps({word: number for number, word in enumerate(vocabulary)}))
    (folder / "tokenizer_config.json").write_text(json.dumps({"source_lang": "en", "target_lang": "fr"}))
    return str(folder)
