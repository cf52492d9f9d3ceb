"""CTranslate2 int8, from text to text."""

from pathlib import Path

import ctranslate2
from transformers import AutoTokenizer

from tunegate.core.settings import usable_cores
from tunegate.engine.checkpoints import fetch
from tunegate.engine.prefixes import source_prefix

FORCED_LENGTH = 32


def convert(model: str, folder: Path) -> str:
    return ctranslate2.converters.TransformersConverter(str(fetch(model).folder)).convert(str(folder), force=True)


class Peer:
    def __init__(self, model: str, converted: str, workers: int, forced: bool = False) -> None:
        checkpoint, threads = fetch(model), {"inter_threads": workers, "intra_threads": usable_cores() // workers}
        self._translator = ctranslate2.Translator(converted, compute_type="int8", **threads)
        self._tokenizer = AutoTokenizer.from_pretrained(checkpoint.folder)
        self._prefix, self._forced = source_prefix(checkpoint, "en", "fr"), forced

    def translate(self, texts: list[str], beam_size: int, batch_size: int) -> list[str]:
        encoded = self._tokenizer([self._prefix + text for text in texts]).input_ids
        results = self._translator.translate_batch(
            [self._tokenizer.convert_ids_to_tokens(row) for row in encoded],
            beam_size=beam_size,
            max_batch_size=batch_size,
            max_decoding_length=FORCED_LENGTH if self._forced else 3 * max(map(len, encoded)) + 8,
            disable_unk=True,
        )
        return [self._tokenizer.convert_tokens_to_string(result.hypotheses[0]) for result in results]
