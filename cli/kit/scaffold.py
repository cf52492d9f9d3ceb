"""Writes a new plugin from the templates."""

import keyword
import re
from importlib.metadata import entry_points
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from string import Template

from tunegate.core import NOP, TunegateError
from tunegate.core.hooks import GROUP
from tunegate.core.registry import Registry

_NAME = re.compile(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*")
_LONGEST_NAME = 40
_FILES = {
    "pyproject.toml": "pyproject",
    "README.md": "readme",
    "$module.py": "module",
    "tests/test_$module.py": "test",
}


def write_plugin(name: str, folder: Path | None, registry: Registry) -> tuple[Path, list[str]]:
    """Returns its folder, and the files in it."""
    module = name.replace("-", "_")
    _check_name(name, module, registry)
    folder = folder or Path(name)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise TunegateError(f"{folder} exists already. Name a new or empty folder with --out.", 409)
    # The ending keeps the class apart from the names that the module imports.
    words = {"name": name, "module": module, "Class": module.title().replace("_", "") + "Tactic"}
    written = {Template(path).substitute(words): template for path, template in _FILES.items()}
    for path, template in written.items():
        text = files(__package__).joinpath(f"{template}.template").read_text(encoding="utf-8")
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(Template(text).substitute(words), encoding="utf-8")
    return folder, [*written]


def _check_name(name: str, module: str, registry: Registry) -> None:
    if not _NAME.fullmatch(name) or len(name) > _LONGEST_NAME:
        raise TunegateError(
            f"A plugin's name has up to {_LONGEST_NAME} small letters and digits, and starts with a letter."
            " Single hyphens or underscores may part them, as in recent-only."
        )
    # Parts of different sorts may share a name, but would then share their table of settings too.
    taken = {entry.name: "an installed plugin" for entry in entry_points(group=GROUP)}
    taken |= {part["name"]: f"a {part['sort']} of {part['package']}" for part in registry.listing}
    taken[NOP] = "the choice to do nothing"
    if name in taken:
        raise TunegateError(f"{name!r} is the name of {taken[name]}. Take another.", 409)
    if keyword.iskeyword(module):
        raise TunegateError(f"{name!r} is a Python keyword, so no module can have that name. Take another.")
    found = find_spec(module)
    # A bare folder on the path, such as the one to be written to, gives way to a module.
    if (found and found.origin) or module in (GROUP, "tests"):
        raise TunegateError(f"A module {module!r} can be imported already, and one would hide the other.", 409)
