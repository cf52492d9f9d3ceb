"""Where an installation keeps what."""

import secrets
from pathlib import Path

from tunegate.core.access import new_secret
from tunegate.core.artifacts import ArtifactStore
from tunegate.core.events import EventLog
from tunegate.core.settings import Settings


class Home:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.folder = settings.home
        self.knowledge = self.folder / "knowledge.sqlite"
        self.events = self.folder / "events.sqlite"
        self.cache = self.folder / "cache"
        self.key_file = self.folder / "api-key"
        self.url_file = self.folder / "server-url"
        self.lock_file = self.folder / "server.lock"

    def artifacts(self) -> ArtifactStore:
        return ArtifactStore(str(self.folder / "artifacts"))

    def event_log(self, installation: str) -> EventLog:
        if self._settings.redis_url:
            from tunegate.core.redis_log import RedisLog

            return RedisLog(self._settings.redis_url, installation)
        from tunegate.core.sqlite_log import SqliteLog

        return SqliteLog(self.events)

    def admin_key(self) -> str:
        """The configured key, or else the one made at first start."""
        if self._settings.api_key:
            return self._settings.api_key
        return _kept_secret(self.key_file, new_secret())

    def installation(self) -> str:
        return _kept_secret(self.folder / "installation", secrets.token_hex(8))


def _kept_secret(path: Path, fresh: str) -> str:
    path.touch(mode=0o600)
    if not path.read_text().strip():
        path.write_text(f"{fresh}\n")
    return path.read_text().strip()
