"""The knowledge store: one SQLite file, in parts that share its transactions."""

from pathlib import Path

from tunegate.controller.knowledge.access import Glossaries, Keys
from tunegate.controller.knowledge.decks import Decks
from tunegate.controller.knowledge.examples import Examples
from tunegate.controller.knowledge.history import History
from tunegate.controller.knowledge.inventory import Inventory
from tunegate.controller.knowledge.ledger import Ledger
from tunegate.controller.knowledge.purge import Purge
from tunegate.controller.knowledge.schema import MIGRATIONS
from tunegate.controller.knowledge.scores import Scores
from tunegate.controller.knowledge.steps import Steps
from tunegate.controller.knowledge.traffic import TrafficRecords
from tunegate.core.database import Database


class Knowledge:
    def __init__(self, path: Path) -> None:
        database = Database(path, MIGRATIONS)
        self.transaction = database.transaction
        self.scrub = database.scrub
        self.close = database.close
        self.inventory = Inventory(database)
        self.examples = Examples(database)
        self.ledger = Ledger(database, path)
        self.purge = Purge(database)
        self.keys = Keys(database)
        self.glossaries = Glossaries(database)
        self.scores = Scores(database)
        self.steps = Steps(database)
        self.history = History(database)
        self.decks = Decks(database)
        self.traffic = TrafficRecords(database)
