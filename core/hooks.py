"""The hooks of the `tunegate` entry-point group. Each returns a list and may leave out `settings`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pluggy

from tunegate.core.predictors import FeatureSource, Predictor
from tunegate.core.readers import Reader
from tunegate.core.settings import Settings
from tunegate.core.systems import Metric, SystemKind
from tunegate.core.tactics import Tactic, Utility
from tunegate.core.writers import Writer

if TYPE_CHECKING:
    import typer

GROUP = "tunegate"

hookspec = pluggy.HookspecMarker(GROUP)
hookimpl = pluggy.HookimplMarker(GROUP)


@hookspec
def system_kinds(settings: Settings) -> Sequence[SystemKind]:
    raise NotImplementedError


@hookspec
def tactics(settings: Settings) -> Sequence[Tactic]:
    raise NotImplementedError


@hookspec
def metrics(settings: Settings) -> Sequence[Metric]:
    raise NotImplementedError


@hookspec
def features(settings: Settings) -> Sequence[FeatureSource]:
    raise NotImplementedError


@hookspec
def predictors(settings: Settings) -> Sequence[Predictor]:
    raise NotImplementedError


@hookspec
def utilities(settings: Settings) -> Sequence[Utility]:
    raise NotImplementedError


@hookspec
def cards(settings: Settings) -> Sequence[Path]:
    """Files that `tunegate cards export` wrote, which every system of their kind starts from."""
    raise NotImplementedError


@hookspec
def readers(settings: Settings) -> Sequence[Reader]:
    raise NotImplementedError


@hookspec
def writers(settings: Settings) -> Sequence[Writer]:
    raise NotImplementedError


@hookspec
def commands() -> Sequence["typer.Typer"]:
    """Their commands join `tunegate`'s own. There are no settings yet, since a command may name their file."""
    raise NotImplementedError
