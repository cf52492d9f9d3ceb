"""The script that runs in COMET's environment: a line of JSON in, a line out. It cannot import tunegate."""

import argparse
import json
import logging
import math
import os
import pickle
import queue
import re
import sys
import threading
import warnings
from typing import Any

_MISSING_WEIGHTS = "Found keys that are in the model state dict but not in the checkpoint"


class Unusable(Exception):
    """A fault of the model, in words for the user."""


def main() -> None:
    sys.addaudithook(_refuse_sockets)
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # what a library prints must not pass for an answer
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    import comet  # noqa: F401  # a broken environment ends the worker, and is not blamed on a model

    models: dict[str, tuple[Any, Any]] = {}
    while True:
        answer: dict[str, Any]
        try:
            answer = {"scores": _score(json.loads(requests.get()), models)}
        except Unusable as error:
            answer = {"error": f"{error}."}
        except Exception as error:
            answer = {"error": f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"}
        print(json.dumps(answer), file=answers, flush=True)


def _refuse_sockets(event: str, arguments: Any) -> None:
    if event in ("socket.__new__", "socket.getaddrinfo", "socket.gethostbyname"):
        raise PermissionError("COMET's worker may not use the network")


def _listen(requests: queue.SimpleQueue[str]) -> None:
    """The pipe closes however the parent ends. A thread sees that even in the middle of a long request."""
    with os.fdopen(os.dup(0)) as pipe:  # Python aborts if it exits while a thread holds sys.stdin
        for line in pipe:
            requests.put(line)
    os._exit(0)


def _score(request: dict[str, Any], models: dict[str, tuple[Any, Any]]) -> list[float]:
    import torch

    torch.set_num_threads(request["threads"])
    metric, wanted, segments = request["metric"], request["model"], request["segments"]
    if metric in models and models[metric][0] != wanted:
        del models[metric]
    if metric not in models:
        models[metric] = wanted, _load(wanted["weights"], wanted["encoder"], wanted["hparams"])
    model = models[metric][1]
    if model.requires_references() and "ref" not in segments[0]:
        raise Unusable("that model needs references")
    scores = model.predict(segments, request["batch_size"], gpus=0, progress_bar=False, num_workers=0).scores
    if not all(map(math.isfinite, scores)):
        raise Unusable("it gave a score that is not a number")
    return list(scores)


def _load(weights: str, encoder: str, hparams: dict[str, str]) -> Any:
    """As `comet.load_from_checkpoint`, which can be told neither where the encoder is nor to load safely."""
    import torch
    from comet.models import str2model
    from pytorch_lightning.callbacks import EarlyStopping, ModelCheckpoint

    if not (kind := str2model.get(hparams["class_identifier"])):
        raise Unusable(f"unbabel-comet has no model of the class {hparams['class_identifier']!r}")
    # The library reads this value as a mark for models that were really trained with softmax.
    patch = {"layer_transformation": "softmax"} if hparams["layer_transformation"] == "sparsemax_patch" else {}
    # Early releases of Lightning filed the state of each callback under its class.
    harmless: list[Any] = [EarlyStopping, ModelCheckpoint, argparse.Namespace]
    try:
        with torch.serialization.safe_globals(harmless), warnings.catch_warnings():
            # Older checkpoints hold a buffer too many, so loading cannot be strict. One too few is an error.
            warnings.filterwarnings("error", _MISSING_WEIGHTS)
            return kind.load_from_checkpoint(
                weights,
                map_location="cpu",
                strict=False,
                weights_only=True,
                pretrained_model=encoder,
                load_pretrained_weights=False,
                local_files_only=True,
                **patch,
            )
    except UserWarning as warning:
        raise Unusable(f"the checkpoint lacks weights{str(warning).removeprefix(_MISSING_WEIGHTS)[:200]}") from None
    except pickle.UnpicklingError as error:
        named = re.search(r"GLOBAL (\S+)", str(error))
        fault = f"holds {named[1]}, and loading that could run code" if named else "is damaged"
        raise Unusable(f"the checkpoint {fault}") from None


if __name__ == "__main__":
    main()
