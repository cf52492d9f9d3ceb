"""The tactics that train a LoRA adapter."""

from pathlib import Path

from tunegate.core import Settings, Tactic, hookimpl
from tunegate.plugins.finetune.options import FinetuneOptions
from tunegate.plugins.finetune.restarts import Retrain, Transfer, Unlearn
from tunegate.plugins.finetune.tactic import Finetune


@hookimpl
def cards() -> list[Path]:
    return [Path(__file__).with_name("cards.json.gz")]


@hookimpl
def tactics(settings: Settings) -> list[Tactic]:
    options = settings.section(Finetune.name, FinetuneOptions)
    return [Finetune(options), Unlearn(options), Transfer(options), Retrain(options)]
