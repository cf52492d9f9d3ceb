"""Trains a LoRA adapter within a time cap."""

import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model

from tunegate.core import Example, Job, Recipe, TunegateError
from tunegate.engine.checkpoints import fetch
from tunegate.engine.codec import Codec
from tunegate.engine.network import batches, best_device, load_network
from tunegate.plugins.finetune.learner import Learner, Lesson
from tunegate.plugins.finetune.options import FinetuneOptions
from tunegate.plugins.translation.parts import Parts

_PAIRS_SORTED_TOGETHER = 256
_MOST_TOKENS_A_BATCH = 1536
_WARM_UP_STEPS = 5


def finetune(job: Job, options: FinetuneOptions) -> Recipe:
    """Pairs come in random order, so a run that meets its cap has trained on a fair sample of them."""
    deadline = time.monotonic() + job.situation.time_cap_seconds
    spec, new, old = job.situation.spec, job.situation.new, job.situation.old
    assert spec.languages
    torch.set_num_threads(job.threads)
    torch.manual_seed(job.seed)
    chance = random.Random(job.seed)
    replayed = chance.sample(old, min(len(old), round(options.replay * len(new))))
    parent = Parts(job.parent)
    checkpoint = fetch(parent.model(spec).name, parent.model(spec).revision)
    network, codec = load_network(checkpoint), Codec(checkpoint, *spec.languages)
    model = trainable(network.to(best_device()), parent.adapter, options)
    learner = Learner(model, job.threads)

    started, steps, sentences, done, finished = time.monotonic(), 0, 0, 0.0, True
    for batch, share_of_data in _lessons([*new, *replayed], codec, options, chance):
        share_of_time = (time.monotonic() - started) / max(deadline - started, 1e-9)
        if share_of_time >= 1 and steps:
            finished = False
            break
        done = min(1.0, max(share_of_data, share_of_time))
        steps, sentences = steps + 1, sentences + len(batch)
        # Constant for the first half, then down to zero at the end of the data or of the time.
        rate = options.learning_rate * min(1, steps / _WARM_UP_STEPS, 2 * (1 - done))
        learner.step(batch, rate)
        job.report(done)
    if not steps:
        raise TunegateError("no pair can be learned: each is too long or has letters that the model lacks")
    model.save_pretrained(job.output, save_embedding_layers=False)
    parent.pass_on(job.output)
    return options.model_dump(exclude={"min_new_pairs"}) | {
        "rank": model.peft_config["default"].r,
        "new_pairs": len(new),
        "replayed_pairs": len(replayed),
        "sentences_seen": sentences,
        "steps": steps,
        "sampled_to_fit_time_cap": not finished,
        "seed": job.seed,
    }


def trainable(network: Any, parent: Path | None, options: FinetuneOptions) -> Any:
    if parent:
        model: Any = PeftModel.from_pretrained(network, parent, is_trainable=True)
    else:
        shape = LoraConfig(
            task_type="SEQ_2_SEQ_LM", r=options.rank, lora_alpha=2 * options.rank, target_modules="all-linear"
        )
        model = get_peft_model(network, shape)
    return model.eval()  # over so few steps, dropout costs both time and quality


def _lessons(
    pairs: list[Example], codec: Codec, options: FinetuneOptions, chance: random.Random
) -> Iterator[tuple[list[Lesson], float]]:
    """Batches, each with the share of the run that lies before it. Pairs are tokenised only when reached."""
    for epoch in range(options.epochs):
        chance.shuffle(pairs)
        for start in range(0, len(pairs), _PAIRS_SORTED_TOGETHER):
            chunk = pairs[start : start + _PAIRS_SORTED_TOGETHER]
            lessons = [lesson for pair in chunk for lesson in codec.lessons(pair.input, pair.label)]
            lengths = [max(map(len, lesson)) for lesson in lessons]
            groups = list(batches(lengths, options.batch_size, _MOST_TOKENS_A_BATCH))
            chance.shuffle(groups)
            for number, group in enumerate(groups):
                passed = start + len(chunk) * number / len(groups)
                yield [lessons[index] for index in group], (epoch + passed / len(pairs)) / options.epochs
