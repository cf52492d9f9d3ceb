"""Keys, the tenants that they belong to, and glossaries."""

from tunegate.core.access import Key
from tunegate.core.database import Database
from tunegate.core.glossaries import StoredGlossary


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def by_hash(self) -> dict[str, Key]:
        rows = self._database.rows("SELECT hash, record FROM keys ORDER BY rowid")
        return {hash: Key.model_validate_json(record) for hash, record in rows}

    def tenants(self) -> list[str]:
        """A tenant outlives its keys."""
        return [name for (name,) in self._database.rows("SELECT name FROM tenants ORDER BY name")]

    def add(self, hash: str, key: Key) -> None:
        with self._database.transaction() as sql:
            sql.execute("INSERT INTO keys VALUES (?, ?, ?)", (hash, key.id, key.model_dump_json()))
            if key.tenant:
                sql.execute("INSERT OR IGNORE INTO tenants VALUES (?)", (key.tenant,))

    def remove(self, id: str) -> None:
        self._database.rows("DELETE FROM keys WHERE id=?", id)


class Glossaries:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[StoredGlossary]:
        rows = self._database.rows("SELECT record FROM glossaries")
        return [StoredGlossary.model_validate_json(record) for (record,) in rows]

    def save(self, glossary: StoredGlossary) -> None:
        self._database.rows(
            "INSERT OR REPLACE INTO glossaries VALUES (?, ?)", glossary.id, glossary.model_dump_json()
        )

    def remove(self, id: str) -> None:
        self._database.rows("DELETE FROM glossaries WHERE id=?", id)
