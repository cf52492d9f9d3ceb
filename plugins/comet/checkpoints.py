"""Finds a COMET model's files and its encoder's, so that the worker needs no network."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import quote

import httpx2
import yaml
from filelock import FileLock
from huggingface_hub import snapshot_download

from tunegate.core import TunegateError
from tunegate.core.errors import describe

_HPARAMS, _WEIGHTS = "hparams.yaml", "checkpoints/model.ckpt"
_MODEL_FILES = [_HPARAMS, _WEIGHTS]
# The checkpoint holds the encoder's weights, but not its shape or its vocabulary.
_ENCODER_FILES = ["config.json", "tokenizer*.json", "special_tokens_map.json", "*piece*.model", "vocab.txt"]


@dataclass(frozen=True)
class Checkpoint:
    name: str
    revision: str
    weights: Path
    encoder: Path
    hparams: dict[str, str]


def fetch(name: str, revision: str | None, records: Path) -> Checkpoint:
    """A folder as it is now, or a hub model: without `revision`, at the one last used."""
    if _is_local(name):
        folder = Path(name).expanduser().resolve()
        revision = _digest(folder)
    else:
        folder = _from_hub(name, known_revision(name, revision, records), _MODEL_FILES, _MODEL_FILES)
        revision = folder.name
        _record(_record_of(name, records), revision)
    hparams = _hparams(folder / _HPARAMS)
    return Checkpoint(name, revision, folder / _WEIGHTS, _encoder(hparams["pretrained_model"], folder), hparams)


def known_revision(name: str, revision: str | None, records: Path) -> str | None:
    """Fetches nothing and never fails, since every status asks."""
    with suppress(OSError, TunegateError):
        if _is_local(name):
            return _digest(Path(name).expanduser().resolve())
        return revision or _record_of(name, records).read_text()
    return None


def _is_local(name: str) -> bool:
    return name.startswith((".", "/", "~")) or Path(name).is_dir()


def _record_of(name: str, records: Path) -> Path:
    return records / f"{quote(name, safe='')}.revision"


def _record(path: Path, revision: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name("revisions.lock")):
        if not path.exists() or path.read_text() != revision:
            path.with_suffix(".new").write_text(revision)
            path.with_suffix(".new").replace(path)


def _hparams(path: Path) -> dict[str, str]:
    try:
        # This loader builds nothing but strings, whatever Python tags Lightning wrote.
        written = yaml.load(path.read_bytes(), yaml.BaseLoader)
        needed = {name: str(written[name]) for name in ("class_identifier", "pretrained_model")}
    except (OSError, yaml.YAMLError, KeyError, TypeError) as error:
        raise TunegateError(f"{path} does not describe a COMET model ({describe(error)}).", 503) from None
    return needed | {"layer_transformation": str(written.get("layer_transformation"))}


def _encoder(name: str, model: Path) -> Path:
    if (folder := model / Path(name).expanduser()).is_dir():
        return folder
    if name.startswith((".", "/", "~")):
        raise TunegateError(f"Cannot get the encoder that {model / _HPARAMS} names: {folder} is no folder.", 503)
    return _from_hub(name, None, _ENCODER_FILES, ["config.json", "tokenizer.json"])


def _from_hub(name: str, revision: str | None, wanted: list[str], needed: list[str]) -> Path:
    """What is cached asks nothing of the network."""
    with suppress(OSError, ValueError):
        folder = Path(snapshot_download(name, revision=revision, allow_patterns=wanted, local_files_only=True))
        if all((folder / file).is_file() for file in needed):
            return folder
    try:
        folder = Path(snapshot_download(name, revision=revision, allow_patterns=wanted))
        if lacking := [file for file in needed if not (folder / file).is_file()]:
            raise FileNotFoundError(f"it has no {lacking[0]}")
    except (OSError, ValueError, httpx2.HTTPError) as error:
        cause = str(error).strip().partition("\n")[0].removeprefix("Got: ").rstrip(".")
        raise TunegateError(
            f"Cannot get {name} for COMET from the Hugging Face hub ({cause}). Check its name and the network,"
            " or give a local folder.",
            503,
        ) from None
    return folder


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for file in _MODEL_FILES:
        if not (path := folder / file).is_file():
            raise TunegateError(f"Cannot get the COMET model {folder}: there is no {file} there.", 503)
        digest.update(_file_digest(path, path.stat().st_size, path.stat().st_ctime_ns))
    return digest.hexdigest()[:40]


@cache
def _file_digest(path: Path, size: int, changed: int) -> bytes:
    """Gigabytes are read again only if the file has changed."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
