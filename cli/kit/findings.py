"""What a check is, and what it finds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from tunegate.core import TunegateError
from tunegate.core.errors import describe
from tunegate.core.patience import within

Result = Literal["passed", "failed", "skipped"]
Checks = Iterator[tuple[str, Callable[[], object]]]
"""Each with what it claims. It fails by raising."""


class CannotRun(Exception):
    """Nothing is learned about the part, so it neither passes nor fails."""


@dataclass(frozen=True)
class Finding:
    sort: str
    name: str
    check: str
    result: Result
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.result}: {self.sort} {self.name}: {self.check}" + f": {self.detail}" * bool(self.detail)


def expect(holds: object, fault: str) -> None:
    if not holds:
        raise TunegateError(fault)


def outcome(check: Callable[[], object], seconds: float) -> tuple[Result, str]:
    try:
        within(seconds, check)
    except CannotRun as reason:
        return "skipped", str(reason)
    except Exception as error:
        return "failed", describe(error)
    return "passed", ""
