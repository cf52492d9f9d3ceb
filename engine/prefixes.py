"""How a checkpoint is told which language to write."""

import json
from pathlib import Path
from typing import Any

from tunegate.core.errors import TunegateError
from tunegate.engine.checkpoints import Checkpoint
from tunegate.engine.languages import language_name, primary_language

# Where a model has several tokens for one language, these are the ones that the tags mean.
_PREFERRED_TOKENS = {
    "zh": "cmn_Hans",
    "zh-Hans": "cmn_Hans",
    "zh-Hant": "cmn_Hant",
    "pt-BR": "pob",
    "ar": "ara",
}


def source_prefix(checkpoint: Checkpoint, source: str, target: str) -> str:
    """The text to put before each sentence. Refuses a pair that the model is known not to translate."""
    try:
        config = _read(checkpoint.folder / "config.json")
        architecture = config.get("model_type")
        if architecture == "marian":
            return _marian_prefix(checkpoint.folder, source, target)
        if architecture in ("t5", "mt5"):
            return _t5_prefix(config, source, target)
        raise ValueError(f"its architecture is {architecture}, not Marian or T5")
    except (OSError, ValueError) as error:
        raise TunegateError(f"The model {checkpoint.name} cannot serve {source}-{target}: {error}.", 503) from None


def _t5_prefix(config: dict[str, Any], source: str, target: str) -> str:
    source, target = primary_language(source), primary_language(target)
    tasks = {
        task.removeprefix("translation_").replace("_to_", "-"): str(parameters["prefix"])
        for task, parameters in (config.get("task_specific_params") or {}).items()
        if task.startswith("translation_")
    }
    if not tasks:
        return f"translate {language_name(source)} to {language_name(target)}: "
    if f"{source}-{target}" not in tasks:
        raise ValueError(f"it translates only {', '.join(tasks)}")
    return tasks[f"{source}-{target}"]


def _marian_prefix(folder: Path, source: str, target: str) -> str:
    codes = [word[2:-2] for word in _read(folder / "vocab.json") if word[:2] == ">>" and word[-2:] == "<<"]
    declared = _read(folder / "tokenizer_config.json")
    for side, wanted in [("source", source)] if codes else [("source", source), ("target", target)]:
        # Longer codes may name a family of languages, such as `roa` or `ROMANCE`.
        actual = declared.get(f"{side}_lang") or ""
        if len(actual) == 2 and actual != primary_language(wanted):
            raise ValueError(f"its {side} language is {actual}")
    if not codes:
        return ""
    same_language = sorted((code for code in codes if primary_language(code) == primary_language(target)), key=len)
    same_script = [code for code in same_language if code.partition("_")[2] == target.partition("-")[2]]
    for code in (_PREFERRED_TOKENS.get(target), *same_script, *same_language):
        if code in codes:
            return f">>{code}<< "
    raise ValueError(f"its targets are {', '.join(sorted(codes))}")


def _read(path: Path) -> dict[str, Any]:
    content: dict[str, Any] = json.loads(path.read_bytes())
    return content
