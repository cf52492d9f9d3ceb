"""Installs plugins for one test, and runs systems that use them without Ray."""

import csv
import itertools
import sys
import tempfile
import textwrap
import threading
import types
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from tunegate.cli.fraud_stream import transactions
from tunegate.controller.knowledge import Knowledge
from tunegate.controller.loop import run_pass
from tunegate.controller.records import Decision
from tunegate.controller.registration import register_systems
from tunegate.controller.workspace import Workspace
from tunegate.core import Job, Settings, hookimpl
from tunegate.core.home import Home
from tunegate.core.readers import placed
from tunegate.core.snapshot import version_folder

EXAMPLES = Path(__file__).parents[2] / "examples"
FRAUD = {"kind": "classifier", "label": "fraud", "time": "time", "step": "7d"}

_numbers = itertools.count()


def declare(site, name, module):
    """Makes `module` an installed plugin for a Python that has `site` on its path."""
    (metadata := site / f"{name.replace('-', '_')}-1.dist-info").mkdir()
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(f"[tunegate]\n{name} = {module}\n")


class Site(ExitStack):
    def __init__(self, folder, monkeypatch):
        super().__init__()
        self.folder, self._monkeypatch = folder, monkeypatch
        self.released = threading.Event()
        self.callback(self.released.set)

    def hang(self, *_):
        """Until the test ends, or sets `released`."""
        self.released.wait()

    def install(self, name, module):
        site = Path(tempfile.mkdtemp(dir=self.folder))
        declare(site, name, module)
        self._monkeypatch.syspath_prepend(site)
        return site

    def example(self, folder, module):
        self._monkeypatch.syspath_prepend(EXAMPLES / folder)
        self.install(folder, module)

    def source(self, name, text):
        module = f"plugin_{next(_numbers)}"
        (self.install(name, module) / f"{module}.py").write_text(textwrap.dedent(text))

    def parts(self, name="third-party", **by_hook):
        module = types.ModuleType(f"plugin_{next(_numbers)}")
        for hook, parts in by_hook.items():
            setattr(module, hook, _hook(parts))
        self._monkeypatch.setitem(sys.modules, module.__name__, module)
        self.install(name, module.__name__)

    def start(self, systems, **changes):
        """A controller's parts in a new home, whose tactics run in this process."""
        self._monkeypatch.setattr("tunegate.controller.adaptation.execute", _execute)
        loop = {"cards": False, "threads": 1, "settle_seconds": 0, "budget": 100} | changes.pop("loop", {})
        settings = Settings(home=tempfile.mkdtemp(dir=self.folder), systems=systems, loop=loop, **changes)
        register_systems(
            settings.systems, settings, self.enter_context(closing(Knowledge(Home(settings).knowledge)))
        )
        workspace = Workspace(settings)
        self.callback(workspace.knowledge.close)
        self.callback(workspace.log.close)
        return workspace

    def classifier(self, weeks, options=None, **changes):
        """Founded on the first three weeks, and told the others."""
        table = write_table(self.folder / "fraud.csv", weeks[:3])
        workspace = self.start({"fraud": {**FRAUD, "table": str(table), **(options or {})}}, **changes)
        label(workspace, "fraud", [row for week in weeks[3:] for row in week])
        return workspace


def _hook(parts):
    return hookimpl(lambda: parts)


def _execute(workspace, system, tactic, start, version, seed):
    """In this process, where the loop uses a Ray task."""
    name = system.spec.name
    with version_folder(workspace.store, name, start.parent) as parent, tempfile.TemporaryDirectory() as output:
        recipe = tactic.execute(Job(start.situation, parent, Path(output), 1, seed, lambda _: None, start.note))
        workspace.store.put_version(name, version, Path(output))
    return recipe


def label(workspace, name, rows):
    system = workspace.system(name)
    units = placed(system.kind.rows(system.spec).units(rows), None)
    workspace.knowledge.ledger.add_import(name, units, "", test=False, preview=False)


def write_table(path, weeks):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, [*weeks[0][0]])
        writer.writeheader()
        writer.writerows(row for week in weeks for row in week)
    return path


def dearer_weeks(count, rise, rows_a_week=3000):
    """Fraud stays as it is. After three weeks, honest amounts are `rise` times what they were."""
    weeks = transactions([("electronics", "gift cards")] * count, rows_a_week, seed=1)
    for row in (row for week in weeks[3:] for row in week if not row["fraud"]):
        row["amount"] = round(row["amount"] * rise, 2)
    return weeks


@pytest.fixture
def site(tmp_path, monkeypatch):
    with Site(tmp_path, monkeypatch) as site:
        yield site


def a_pass(workspace, name):
    run_pass(workspace, workspace.system(name), decision := Decision(system=name, trigger="request"))
    return decision
