"""Quality estimation and system selection."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tunegate.core import Settings, Tactic, hookimpl
from tunegate.plugins.ranking.selecting import Select, SelectOptions

if TYPE_CHECKING:
    import typer


@hookimpl
def tactics(settings: Settings) -> list[Tactic]:
    return [Select(settings.section(Select.name, SelectOptions))]


@hookimpl
def commands() -> list[typer.Typer]:
    from tunegate.plugins.ranking.command import app

    return [app]
