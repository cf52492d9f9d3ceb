"""Finds a model's files, in a local folder or on the Hugging Face hub."""

import hashlib
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import httpx2
from huggingface_hub import snapshot_download

from tunegate.core.errors import TunegateError
from tunegate.engine.languages import primary_language

_OTHER_NAMES = {
    ("en", "pt"): "opus-mt-tc-big-en-pt",
    ("pt", "en"): "opus-mt-ROMANCE-en",
    ("en", "pl"): "opus-mt-en-zlw",
    ("en", "tr"): "opus-mt-tc-big-en-tr",
    ("en", "lt"): "opus-mt-tc-big-en-lt",
    ("en", "lv"): "opus-mt-tc-big-en-lv",
    ("el", "en"): "opus-mt-tc-big-el-en",
    ("ro", "en"): "opus-mt-ROMANCE-en",
}
_SMALL_FILES = ["*.json", "*.spm", "*.model", "*.txt"]
# Repositories hold the same weights in up to five formats, and older OpusMT ones have no safetensors.
_WEIGHT_FORMATS = ["model*.safetensors", "pytorch_model*.bin"]

loading = threading.RLock()
"""Held while importing or loading with `transformers`, neither of which is safe in two threads at once."""


@dataclass(frozen=True)
class Checkpoint:
    name: str
    revision: str
    folder: Path


def opus_model(source: str, target: str) -> str:
    pair = primary_language(source), primary_language(target)
    return f"Helsinki-NLP/{_OTHER_NAMES.get(pair, 'opus-mt-{}-{}'.format(*pair))}"


def fetch(name: str, revision: str | None = None) -> Checkpoint:
    """A local folder, or the hub's model at `revision`. A cached model asks nothing of the network."""
    if (folder := Path(name).expanduser()).is_dir():
        digest = _digest(folder.resolve())
        if revision not in (None, digest):
            raise TunegateError(f"The weights in {folder} have changed. Restart the server to use them.", 503)
        return Checkpoint(str(folder.resolve()), digest, folder)
    if name.startswith((".", "/", "~")):
        raise TunegateError(f"Cannot get the model {name}: there is no such folder.", 503)
    with suppress(OSError, ValueError):
        return _from_hub(name, revision, cache_only=True)
    try:
        return _from_hub(name, revision, cache_only=False)
    except (OSError, ValueError, httpx2.HTTPError) as error:
        cause = str(error).strip().splitlines()[0].removeprefix("Got: ").rstrip(".")
        raise TunegateError(
            f"Cannot get the model {name} from the Hugging Face hub ({cause}). Check its name and the network,"
            " or give a local folder.",
            503,
        ) from None


def _from_hub(name: str, revision: str | None, *, cache_only: bool) -> Checkpoint:
    for weights in _WEIGHT_FORMATS:
        patterns = [*_SMALL_FILES, weights]
        folder = Path(
            snapshot_download(name, revision=revision, allow_patterns=patterns, local_files_only=cache_only)
        )
        if any(folder.glob(weights)):
            return Checkpoint(name, folder.name, folder)
    raise FileNotFoundError("it has no PyTorch weights")


def _digest(folder: Path) -> str:
    weights = next((found for pattern in _WEIGHT_FORMATS if (found := sorted(folder.glob(pattern)))), None)
    if not weights:
        raise TunegateError(f"Cannot get the model {folder}: the folder holds no weights.", 503)
    digest = hashlib.sha256()
    for path in weights:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]
