"""Refuses at once what a replica could not answer soon."""

from collections.abc import Iterator
from contextlib import contextmanager

from tunegate.core.errors import Busy

MOST_REQUESTS = 512
MOST_CHARACTERS = 4_000_000
_SHORT = 2000


class Admission:
    """For the event loop's thread only."""

    def __init__(self) -> None:
        self._requests = self._characters = 0

    @contextmanager
    def place(self, characters: int) -> Iterator[None]:
        """Bulk jobs that fill the queue do not shut out short requests."""
        if self._requests >= MOST_REQUESTS:
            raise Busy(f"The server is busy with {self._requests:,} requests. Try again shortly.", seconds=1)
        if characters > _SHORT and self._characters + characters > MOST_CHARACTERS:
            raise Busy(f"The server is busy with {self._characters:,} characters. Try again later.", seconds=30)
        self._requests, self._characters = self._requests + 1, self._characters + characters
        try:
            yield
        finally:
            self._requests, self._characters = self._requests - 1, self._characters - characters
