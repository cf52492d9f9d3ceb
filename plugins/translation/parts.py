"""What a translator's version is made of. Each part may be missing, and each tactic changes one."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from tunegate.core import Spec

_MODEL, STYLE, SELECTION = "model.json", "style.json", "selection"


class Pinned(BaseModel, frozen=True):
    name: str
    revision: str

    def files(self) -> dict[str, str]:
        """Of a version that is this model as it is."""
        return {_MODEL: self.model_dump_json()}


@dataclass(frozen=True)
class Parts:
    folder: Path | None
    """None for the base model."""

    def find(self, name: str) -> Path | None:
        return self.folder / name if self.folder and (self.folder / name).exists() else None

    @property
    def adapter(self) -> Path | None:
        return self.folder if self.find("adapter_config.json") else None

    @property
    def other_model(self) -> Pinned | None:
        return Pinned.model_validate_json(path.read_bytes()) if (path := self.find(_MODEL)) else None

    def model(self, spec: Spec) -> Pinned:
        return self.other_model or Pinned(name=spec.options["model"], revision=spec.base)

    def copy_to(self, output: Path, *, leaving: tuple[str, ...] = ()) -> None:
        if self.folder:
            shutil.copytree(self.folder, output, ignore=shutil.ignore_patterns(*leaving), dirs_exist_ok=True)
        (output / "version").write_text("1\n")  # its format; and a copy of the base model would else be empty

    def pass_on(self, output: Path) -> None:
        """To a new adapter. A selection was made among other candidates, and is not kept."""
        for path in filter(None, map(self.find, (_MODEL, STYLE))):
            shutil.copy(path, output)
