"""Simulated transactions, and a classifier's controller without Ray."""

import csv
from contextlib import closing, contextmanager

from tunegate.cli.fraud_stream import transactions
from tunegate.controller.knowledge import Knowledge
from tunegate.controller.registration import register_systems
from tunegate.controller.workspace import Workspace
from tunegate.core import Example, Settings
from tunegate.core.home import Home
from tunegate.core.readers import placed
from tunegate.plugins.classifier.kinds import ClassifierKind
from tunegate.plugins.classifier.options import Setup

USUAL, LATER = ("electronics", "travel"), ("gift cards", "fuel")
ROLES = {"label": "fraud", "time": "time", "step": "1w"}


def weeks(*spells, seed=0):
    """Such as `(USUAL, 4), (LATER, 2)`."""
    return transactions([merchants for merchants, count in spells for _ in range(count)], seed=seed)


def write(path, *batches):
    rows = [row for batch in batches for row in batch]
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def unlabelled(rows):
    return [{name: cell for name, cell in row.items() if name != "fraud"} for row in rows]


def rates(flags, rows):
    """TPR and FPR, in percent."""
    by_label = ([flag for flag, row in zip(flags, rows, strict=True) if row["fraud"] == label] for label in (1, 0))
    return tuple(100 * sum(each) / len(each) for each in by_label)


def prepared(folder, rows, **options):
    """The setup that these rows give, and a function that makes examples of rows."""
    table = write(folder / "first.csv", rows)
    spec = ClassifierKind().prepare("fraud", ROLES | {"table": table} | options, None)

    def examples(rows):
        return [
            Example(id, "general", *unit[:2]) for id, unit in enumerate(ClassifierKind().rows(spec).units(rows))
        ]

    return Setup.of(spec), examples


@contextmanager
def controller(folder, first, **options):
    table = {"kind": "classifier", "table": str(write(folder / "first.csv", *first))} | ROLES | options
    settings = Settings(home=folder, systems={"fraud": table})
    with closing(Knowledge(Home(settings).knowledge)) as knowledge:
        register_systems(settings.systems, settings, knowledge)
    workspace = Workspace(settings)
    with closing(workspace.knowledge), closing(workspace.log):
        yield workspace, workspace.systems["fraud"]


def label(workspace, system, *batches):
    units = placed(system.kind.rows(system.spec).units([row for batch in batches for row in batch]), None)
    return workspace.knowledge.ledger.add_import(system.spec.name, units, "", test=False, preview=False)
