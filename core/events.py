"""The event log: three streams between the gateway and the controller."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from tunegate.core.errors import TunegateError

Stream = Literal["traffic", "feedback", "control"]

TRAFFIC_FLUSH_SECONDS = 1.0
RETENTION_SECONDS = 7 * 24 * 3600
MOST_EVENTS: dict[Stream, int] = {"traffic": 10_000, "control": 1_000}
"""These streams drop their oldest events, by number and by age. Feedback is never dropped."""


class LogUnavailable(TunegateError):
    def __init__(self, cause: Exception) -> None:
        super().__init__(f"The event log cannot be reached: {cause}", 503)


class Delivery(NamedTuple):
    position: str
    payload: str


class EventLog(Protocol):
    """Every method but `close` may raise `LogUnavailable`."""

    def append(self, stream: Stream, payloads: Sequence[str]) -> None:
        """All or none."""

    def consume(self, stream: Stream, limit: int) -> list[Delivery]:
        """The oldest events that are not acknowledged, for the stream's one consumer."""

    def acknowledge(self, stream: Stream, positions: Sequence[str]) -> None:
        """Removes events that are safe elsewhere."""

    def tail(self, stream: Stream, after: str | None, seconds: float) -> list[Delivery]:
        """Events past a position, for any number of readers. Waits up to `seconds` for the first."""

    def scrub(self) -> None:
        """Rewrites its files, so that they keep nothing of the events that have left it."""

    def close(self) -> None: ...


def move_feedback(source: EventLog, destination: EventLog) -> None:
    """For a change of log. If it is cut short and repeated, the events' ids keep them from counting twice."""
    while waiting := source.consume("feedback", 100):
        destination.append("feedback", [delivery.payload for delivery in waiting])
        source.acknowledge("feedback", [delivery.position for delivery in waiting])
