"""A fine-tune beside stock `Seq2SeqTrainer` with peft, from the checkpoint to the saved adapter.

python -m benchmarks.finetune TRAIN.tsv TEST.tsv [--pairs 1000] [--epochs 1 2]

Both have the same rank, layers, learning rate and batch size. The peer also sorts by length, which is not its
default. The engine scores both.
"""

import argparse
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
import transformers
from peft import LoraConfig, get_peft_model

from benchmarks.common import T5, chrf, read, seconds, train
from tunegate.engine import Translator
from tunegate.engine.checkpoints import fetch
from tunegate.engine.prefixes import source_prefix
from tunegate.plugins.finetune.options import FinetuneOptions


def train_stock(model: str, pairs: Sequence[tuple[str, str]], folder: Path, epochs: int) -> None:
    checkpoint, options = fetch(model), FinetuneOptions()
    tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint.folder)
    prefix = source_prefix(checkpoint, "en", "fr")
    data = [dict(tokenizer(prefix + source, text_target=target)) for source, target in pairs]
    shape = LoraConfig(
        task_type="SEQ_2_SEQ_LM", r=options.rank, lora_alpha=2 * options.rank, target_modules="all-linear"
    )
    torch.manual_seed(0)
    network = get_peft_model(transformers.AutoModelForSeq2SeqLM.from_pretrained(checkpoint.folder), shape)
    arguments = transformers.Seq2SeqTrainingArguments(
        str(folder),
        learning_rate=options.learning_rate,
        per_device_train_batch_size=options.batch_size,
        num_train_epochs=epochs,
        train_sampling_strategy="group_by_length",
        save_strategy="no",
        logging_strategy="no",
        disable_tqdm=True,
        report_to=[],
    )
    collator = transformers.DataCollatorForSeq2Seq(tokenizer, network)
    transformers.Seq2SeqTrainer(network, arguments, collator, train_dataset=data).train()
    network.save_pretrained(folder, save_embedding_layers=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--model", default=T5)
    parser.add_argument("--pairs", type=int, default=1000)
    parser.add_argument("--epochs", type=int, nargs="+", default=[1, 2])
    asked = parser.parse_args()
    pairs, test, base = read(asked.train)[: asked.pairs], read(asked.test), Translator.load(asked.model, "en", "fr")
    print(f"base chrF {chrf(base, test):.2f}")
    for epochs in asked.epochs:
        for name, trainer in (("tunegate", train), ("stock", train_stock)):
            with tempfile.TemporaryDirectory() as folder:
                taken = seconds(partial(trainer, asked.model, pairs, Path(folder), epochs=epochs))
                score = chrf(base.with_adapter(folder), test)
            print(f"{name:<9} {epochs} epochs {taken:>5.0f} s  chrF {score:.2f}", flush=True)


if __name__ == "__main__":
    main()
