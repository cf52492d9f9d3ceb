"""The worker's virtual environment: unbabel-comet needs an older transformers and NumPy than tunegate's."""

import hashlib
import logging
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib.metadata import Distribution, distribution
from pathlib import Path

from filelock import FileLock
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tunegate.core import TunegateError
from tunegate.plugins.comet.metric import LIBRARY_VERSION

# All that scoring imports, besides PyTorch and what comes with it. pip resolves nothing, or it would fetch PyTorch.
PINS = {
    "certifi": "2026.10.19.post1",
    "charset-normalizer": "3.5.3",
    "entmax": "1.3",
    "huggingface-hub": "0.36.2",
    "idna": "3.22",
    "lightning-utilities": "0.15.3",
    "numpy": "1.26.4",
    "packaging": "26.4",
    "pandas": "3.0.6",
    "protobuf": "4.25.9",
    "python-dateutil": "4.0.0",
    "pytorch-lightning": "2.6.6",
    "pyyaml": "6.0.5",
    "regex": "2026.12.32",
    "requests": "2.34.2",
    "safetensors": "0.8.0",
    "scipy": "1.17.1",
    "sentencepiece": "0.2.3",
    "setuptools": "80.9.0",  # torchmetrics imports pkg_resources, which later releases dropped
    "tokenizers": "0.22.2",
    "torchmetrics": "0.10.3",
    "tqdm": "4.70.2",
    "transformers": "4.57.6",
    "tzdata": "2026.6",
    "unbabel-comet": LIBRARY_VERSION,
    "urllib3": "2.8.1",
}
_NEWEST_PYTHON = (3, 12)  # for which NumPy 1 has wheels
_MOST_SECONDS = 1800

logger = logging.getLogger(__name__)


def interpreter(folder: Path) -> Path:
    """The environment's Python. The first call makes it, and so does one after Python or PyTorch has changed."""
    borrowed = _torch_and_its_needs()
    places = [(name, each.version, str(each.locate_file(""))) for name, each in sorted(borrowed.items())]
    identity = hashlib.sha256(repr([PINS, sys.version, sys.base_prefix, places]).encode()).hexdigest()[:16]
    environment = folder / f"environment-{identity}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "environment.lock"):
            if not environment.is_dir():
                for stale in folder.glob("environment-*"):
                    shutil.rmtree(stale, ignore_errors=True)
                # It takes its name last, so one that was left half made is never found.
                with tempfile.TemporaryDirectory(prefix="environment-unfinished-", dir=folder) as scratch:
                    _make(Path(scratch, "venv"), list(borrowed.values()))
                    Path(scratch, "venv").rename(environment)
    except (OSError, subprocess.TimeoutExpired) as error:
        cause = "it took too long" if isinstance(error, subprocess.TimeoutExpired) else str(error).rstrip(".")
        raise TunegateError(f"Cannot set up COMET's environment in {folder}: {cause}.", 503) from None
    return environment / "bin/python"


def _make(environment: Path, borrowed: list[Distribution]) -> None:
    if sys.version_info[:2] > _NEWEST_PYTHON:
        raise OSError("unbabel-comet needs NumPy 1, and so Python 3.11 or 3.12")
    logger.info("Installing unbabel-comet %s into an environment of its own. This happens once.", LIBRARY_VERSION)
    _run(sys.executable, "venv", str(environment))
    pins = [f"{name}=={version}" for name, version in PINS.items()]
    flags = ["--no-deps", "--only-binary=:all:", "--no-compile", "--no-input", "--quiet"]
    _run(str(environment / "bin/python"), "pip", "install", *flags, *pins)
    # Links come after pip, which could otherwise change tunegate's own packages through them.
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(environment)}))
    for package in borrowed:
        if not package.files:
            raise OSError(f"the installed {package.name} does not list its files")
        for entry in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (site / entry).is_symlink():  # NVIDIA's packages share a folder
                (site / entry).symlink_to(str(package.locate_file(entry)))


def _run(python: str, module: str, *arguments: str) -> None:
    command = [python, "-I", "-m", module, *arguments]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=_MOST_SECONDS)
    if done.returncode:
        said = [line for line in done.stdout.decode(errors="replace").splitlines() if line.strip()]
        errors = [line.removeprefix("ERROR: ") for line in said if line.startswith("ERROR: ")]
        raise OSError(f"{module} failed ({' '.join(' '.join(errors[-1:] or said).split())[:500]})")


def _torch_and_its_needs() -> dict[str, Distribution]:
    """They take gigabytes and work with either NumPy, so the worker borrows tunegate's, and sees nothing else."""
    found, seen, waiting = {}, set(), [("torch", "")]
    while waiting:
        name, extra = waiting.pop()
        if name in PINS or (name, extra) in seen:
            continue
        seen.add((name, extra))
        found[name] = distribution(name)
        for need in map(Requirement, found[name].requires or []):
            if not need.marker or need.marker.evaluate({"extra": extra}):
                waiting += [(canonicalize_name(need.name), each) for each in ("", *need.extras)]
    return found
