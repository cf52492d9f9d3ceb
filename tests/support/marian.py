"""Trains a small multi-target Marian checkpoint and lays it out as OpusMT's are."""

import io
import json
import random

import sentencepiece
import torch
from transformers import GenerationConfig, MarianConfig, MarianMTModel, MarianTokenizer

from tests.support import toy_language

CODES = {"fr": ">>fra<<", "de": ">>deu<<"}
STEPS = 700


def build(folder):
    tokenizer = _tokenizer(folder)
    pad = tokenizer.pad_token_id
    sizes = {"layers": 2, "attention_heads": 4, "ffn_dim": 128}
    config = MarianConfig(
        vocab_size=pad + 1,
        d_model=64,
        max_position_embeddings=128,
        activation_function="swish",
        scale_embedding=True,
        dropout=0.0,
        init_std=0.06,
        pad_token_id=pad,
        decoder_start_token_id=pad,
        eos_token_id=0,
        forced_eos_token_id=0,
        **{f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()},
    )
    torch.manual_seed(0)
    model = MarianMTModel(config)
    model.final_logits_bias.normal_(std=0.5)
    _train(model, tokenizer)
    # Likely enough to be chosen at every step by a decoder that forgets to suppress it.
    model.final_logits_bias[0, pad] = 18.0
    config.save_pretrained(folder)
    GenerationConfig(
        bad_words_ids=[[pad]],
        decoder_start_token_id=pad,
        pad_token_id=pad,
        eos_token_id=0,
        forced_eos_token_id=0,
        max_length=128,
        num_beams=4,
    ).save_pretrained(folder)
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    return folder


def _tokenizer(folder):
    texts = toy_language.sentences(500, seed=0)
    sides = {"source": texts, "target": [toy_language.translate(text, code) for text in texts for code in CODES]}
    pieces = {"</s>": None, "<unk>": None} | dict.fromkeys(CODES.values())
    for side, lines in sides.items():
        proto = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(lines), model_writer=proto, vocab_size=100, hard_vocab_limit=False, minloglevel=2
        )
        (folder / f"{side}.spm").write_bytes(proto.getvalue())
        splitter = sentencepiece.SentencePieceProcessor(model_proto=proto.getvalue())
        pieces |= dict.fromkeys(splitter.id_to_piece(id) for id in range(3, len(splitter)))
    (folder / "vocab.json").write_text(json.dumps({piece: id for id, piece in enumerate([*pieces, "<pad>"])}))
    (folder / "tokenizer_config.json").write_text(json.dumps({"source_lang": "en", "target_lang": "mul"}))
    return MarianTokenizer.from_pretrained(folder)


def _train(model, tokenizer):
    chance = random.Random(0)
    optimizer = torch.optim.AdamW(model.parameters(), lr=3e-3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, total_steps=STEPS, pct_start=0.1)
    for step in range(STEPS):
        lessons = [(text, chance.choice(list(CODES))) for text in toy_language.sentences(32, seed=10_000 + step)]
        batch = tokenizer(
            [f"{CODES[code]} {text}" for text, code in lessons],
            text_target=[toy_language.translate(text, code) for text, code in lessons],
            padding=True,
            return_tensors="pt",
        )
        batch["labels"][batch["labels"] == tokenizer.pad_token_id] = -100
        model(**batch).loss.backward()
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
