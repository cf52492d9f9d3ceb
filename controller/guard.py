"""Keeps a plugin that raises, hangs or answers nonsense from stopping the loop."""

import logging
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn, TypeVar

from tunegate.core import TunegateError
from tunegate.core.answers import checked_answer
from tunegate.core.errors import describe
from tunegate.core.patience import Hung, within

_FIRST_REST_SECONDS = 3600
_LONGEST_REST_SECONDS = 24 * 3600

ResultT = TypeVar("ResultT")

logger = logging.getLogger(__name__)


class SetAside(TunegateError):
    pass


class Interrupted(TunegateError):
    """No plugin's fault."""


class Broken:
    """Stands in for a monitor that could not be made."""

    def __init__(self, fault: str) -> None:
        self._fault = fault

    def split(self, *_: object) -> NoReturn:
        raise SetAside(self._fault, 503)

    drift = split


class Guarded:
    """Stands in for a tactic, a feature or a predictor of one system. After each fault it rests twice as long."""

    def __init__(self, part: Any, sort: str, seconds: float, longer: float) -> None:
        """`longer` is the limit for all but `terms`, which does no work."""
        self.part, self.title, self._seconds, self._longer = (
            part,
            f"{sort} {part.name}",
            seconds,
            max(seconds, longer),
        )
        self._cause: Exception | None = None
        self._until = self._rest = 0.0

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.part, name)
        return partial(self._call, name, found) if callable(found) else found

    @property
    def fault(self) -> str | None:
        hangs = isinstance(self._cause, Hung) and not self._cause.ended()
        return describe(self._cause) if self._cause and (hangs or time.monotonic() < self._until) else None

    def attempt(self, work: Callable[[], ResultT], seconds: float | None = None) -> ResultT:
        if not self.fault:
            try:
                return within(seconds or self._longer, work)
            except Interrupted:
                raise
            except Exception as error:
                self.set_aside(error)
        raise SetAside(f"The {self.title} is set aside: {self.fault}.", 503)

    def set_aside(self, cause: Exception) -> None:
        self._rest = min(_LONGEST_REST_SECONDS, 2 * self._rest or _FIRST_REST_SECONDS)
        self._cause, self._until = cause, time.monotonic() + self._rest
        logger.error("The %s is set aside for %g h: %s", self.title, self._rest / 3600, describe(cause))

    def take_back(self) -> None:
        self._cause, self._rest = None, 0.0

    def _call(self, name: str, method: Callable[..., Any], *arguments: Any) -> Any:
        return self.attempt(lambda: checked_answer(name, method(*arguments)), self._seconds * (name == "terms"))
