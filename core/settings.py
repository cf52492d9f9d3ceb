"""Settings from flags, then `TUNEGATE_*`, then `tunegate.toml`."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import platformdirs
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
)
from pydantic_settings import BaseSettings, EnvSettingsSource, NoDecode, SettingsConfigDict, SettingsError

from tunegate.core.errors import TunegateError, describe

CONFIG_NAME = "tunegate.toml"
MOST_BEAMS = 16

Mode = Literal["automatic", "approve", "advise"]


class BadSetting(TunegateError):
    def __init__(self, fault: str) -> None:
        super().__init__(f"Bad setting: {fault}")


class Section(BaseModel):
    """A table of settings in which a misspelt name is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def read(cls: type["SectionT"], values: Mapping[str, Any], table: str) -> "SectionT":
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise BadSetting(describe(error, under=table)) from None


SectionT = TypeVar("SectionT", bound=Section)


class SystemSettings(Section):
    """One `[systems.NAME]` table. Its kind validates the names that are not listed here."""

    model_config = ConfigDict(extra="allow")

    kind: str = "translation"
    mode: Mode | None = None
    utility: str | None = None
    predictor: str | None = None


class LoopSettings(Section):
    interval_seconds: PositiveFloat = 3600
    feedback_trigger: PositiveInt = 100
    settle_seconds: NonNegativeFloat = 10
    horizon: int = Field(5, ge=1, le=24)
    budget: NonNegativeInt = 12
    time_cap_seconds: PositiveFloat = 900
    threads: PositiveInt | None = None
    utility: str = "paper"
    weights: Literal["steady", "weekly"] = "steady"
    cards: bool = True


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="TUNEGATE_", env_nested_delimiter="__", env_ignore_empty=True, extra="forbid"
    )

    home: Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())] = Field(
        default_factory=lambda: platformdirs.user_data_path("tunegate")
    )
    host: str = "127.0.0.1"
    port: int = Field(5000, ge=0, le=65535)
    url: str | None = Field(None, pattern="^https?://.")
    api_key: str | None = Field(None, pattern=r"^[!-~]+$", repr=False)
    redis_url: str | None = Field(None, pattern="^(rediss?|unix)://", repr=False)
    anonymous_translation: bool = False
    requests_per_minute: PositiveInt = 30_000
    replicas: PositiveInt = 1
    threads: PositiveInt | None = None
    memory_budget_mb: PositiveInt | None = None
    keep_traffic_text: bool = True
    mode: Mode = "automatic"
    pairs: Annotated[list[str], NoDecode] = []
    model: str | None = None
    beam_size: int = Field(1, ge=1, le=MOST_BEAMS)
    systems: dict[str, SystemSettings] = {}
    loop: LoopSettings = LoopSettings()
    plugins: dict[str, dict[str, Any]] = {}
    plugin_seconds: PositiveFloat = 60

    @field_validator("pairs", mode="before")
    @classmethod
    def _split_at_commas(cls, pairs: Any) -> Any:
        return pairs.replace(",", " ").split() if isinstance(pairs, str) else pairs

    def section(self, plugin: str, shape: type[SectionT]) -> SectionT:
        """A plugin's own table, `[plugins.NAME]`, validated."""
        return shape.read(self.plugins.get(plugin, {}), f"plugins.{plugin}")


def load_settings(config: Path | None = None, **flags: Any) -> Settings:
    """Without `config`, the file is looked for in the current folder and then in the home folder."""
    given = {name: value for name, value in flags.items() if value is not None}
    try:
        overrides = _merged(EnvSettingsSource(Settings)(), given)
        if config is None:
            home = Path(overrides.get("home") or platformdirs.user_data_path("tunegate")).expanduser()
            config = next((path for path in (Path(CONFIG_NAME), home / CONFIG_NAME) if path.is_file()), None)
        written = tomllib.loads(config.read_text(encoding="utf-8-sig")) if config else {}
        return Settings.model_validate(_merged(written, overrides))
    except (OSError, UnicodeError, tomllib.TOMLDecodeError) as error:
        raise TunegateError(f"Cannot read {config}: {error}") from None
    except (ValidationError, SettingsError) as error:
        raise BadSetting(describe(error)) from None


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _merged(lower: Mapping[str, Any], upper: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(lower)
    for name, value in upper.items():
        both_tables = isinstance(value, dict) and isinstance(lower.get(name), dict)
        merged[name] = _merged(lower[name], value) if both_tables else value
    return merged
