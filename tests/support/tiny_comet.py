"""Trains two tiny COMET models with the real library, and lays them out as Unbabel's are.

A script for COMET's own environment: `python tiny_comet.py FOLDER`. It leaves there `encoder`, `da`, `qe`, some
faulty models, and in `expected.json` what the library's own loader makes of a few segments.
"""

import datetime
import json
import random
import runpy
import sys
from pathlib import Path

import torch
import yaml
from comet import load_from_checkpoint
from comet.models import ReferencelessRegression, RegressionMetric
from pytorch_lightning.callbacks import EarlyStopping, ModelCheckpoint
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import XLMRobertaConfig, XLMRobertaTokenizerFast

toy = runpy.run_path(Path(__file__).with_name("toy_language.py"))
STEPS = 200


def build_encoder(folder):
    words = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", ".", *toy["ENGLISH"], *toy["WORDS"]["fr"]]
    words += toy["WORDS"]["de"]
    tokenizer = Tokenizer(models.WordLevel({word: id for id, word in enumerate(words)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    XLMRobertaTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    XLMRobertaConfig(vocab_size=len(words), max_position_embeddings=34, **sizes).save_pretrained(folder)


def lessons(count, seed):
    """Half are right, and half are in the wrong language."""
    chance = random.Random(seed)
    for source, reference in toy["pairs"](count, seed):
        right = chance.random() < 0.5
        output = reference if right else toy["translate"](source, "de")
        yield {"src": source, "mt": output, "ref": reference}, right


def train(kind, encoder, wrong, right, **hparams):
    torch.manual_seed(0)
    model = kind(pretrained_model=str(encoder), load_pretrained_weights=False, hidden_sizes=[16], **hparams)
    optimizer = torch.optim.Adam(model.requires_grad_().parameters(), lr=3e-3)
    for step in range(STEPS):
        batch = [segment | {"score": right if good else wrong} for segment, good in lessons(8, step)]
        inputs, target = model.prepare_sample(batch)
        model.compute_loss(model(**inputs), target).backward()
        optimizer.step()
        optimizer.zero_grad()
    return model


def save(model, folder, hparams=(), **changes):
    (folder / "checkpoints").mkdir(parents=True)
    (folder / "hparams.yaml").write_text(yaml.safe_dump({**model.hparams, **dict(hparams)}))
    checkpoint = {
        "pytorch-lightning_version": "1.8.3",
        "epoch": 1,
        "global_step": STEPS,
        "hyper_parameters": dict(model.hparams),
        # Earlier releases of transformers saved this buffer.
        "state_dict": model.state_dict() | {"encoder.model.embeddings.position_ids": torch.arange(34)[None]},
    }
    torch.save(checkpoint | changes, folder / "checkpoints/model.ckpt")


def main(folder):
    torch.set_num_threads(1)
    build_encoder(folder / "encoder")
    da = train(RegressionMetric, folder / "encoder", 0.2, 0.9, layer_transformation="sparsemax")
    qe = train(ReferencelessRegression, folder / "encoder", -1.5, 1.0)
    save(da, folder / "da")
    save(da, folder / "patched", {"layer_transformation": "sparsemax_patch"})
    save(qe, folder / "qe")
    segments = [segment for segment, _ in lessons(20, seed=-1)]
    expected = {"segments": segments}
    for name in ("da", "patched", "qe"):
        model = load_from_checkpoint(folder / name / "checkpoints/model.ckpt")
        expected[name] = model.predict(segments, gpus=0, progress_bar=False).scores
    (folder / "expected.json").write_text(json.dumps(expected))

    early = {"pytorch-lightning_version": "1.3.5", "callbacks": {EarlyStopping: {}, ModelCheckpoint: {}}}
    save(qe, folder / "early", {"pretrained_model": "../encoder"}, **early)
    save(da, folder / "foreign", made=datetime.date(2022, 1, 1))
    save(da, folder / "partial", state_dict={k: v for k, v in da.state_dict().items() if "estimator" not in k})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
