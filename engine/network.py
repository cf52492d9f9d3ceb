"""A checkpoint's weights in `transformers`, and batches for them."""

import ctypes
import gc
import platform
from collections.abc import Iterator, Sequence
from typing import Any

import torch
import transformers
from torch.nn.utils.rnn import pad_sequence

from tunegate.engine.checkpoints import Checkpoint, loading
from tunegate.engine.codec import Tokens


def load_network(checkpoint: Checkpoint) -> Any:
    with loading:
        transformers.logging.disable_progress_bar()
        network: Any = transformers.AutoModelForSeq2SeqLM.from_pretrained(checkpoint.folder, dtype=torch.float32)
    network.generation_config.max_length = None  # each batch sets its own limit
    return network.eval()


def has_int8_products() -> bool:
    from tunegate.engine.int8.layout import INSTRUCTIONS  # Numba is slow to import

    return INSTRUCTIONS is not None


def has_fast_bfloat16() -> bool:
    """Only of a GPU: a processor that has it multiplies bytes faster still."""
    return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)


def give_back_memory() -> None:
    """glibc would keep what the full-precision weights took, which is more than the packed ones need."""
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def best_device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def batches(lengths: Sequence[int], most_rows: int, most_tokens: int) -> Iterator[list[int]]:
    """Indices grouped by length, so that little is spent on padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) == most_rows or (len(batch) + 1) * lengths[index] > most_tokens):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def padded(network: Any, rows: Sequence[Tokens], filler: int) -> torch.Tensor:
    tensors = [torch.tensor(row) for row in rows]
    return pad_sequence(tensors, batch_first=True, padding_value=filler).to(network.device)


def encoder_inputs(network: Any, sources: Sequence[Tokens]) -> dict[str, torch.Tensor]:
    return {
        "input_ids": padded(network, sources, network.config.pad_token_id),
        "attention_mask": padded(network, [[1] * len(source) for source in sources], 0),
    }
