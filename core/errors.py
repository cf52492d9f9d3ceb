"""Errors that users read as one sentence, never as a traceback."""

from pydantic import ValidationError

_MOST_PROBLEMS_SHOWN = 3


class TunegateError(Exception):
    """A fault that the user can mend. `status` is what HTTP answers."""

    def __init__(self, message: str, status: int = 400) -> None:
        super().__init__(message)
        self.status = status


class Busy(TunegateError):
    """The same request may succeed after so many seconds."""

    def __init__(self, message: str, seconds: int = 1, status: int = 503) -> None:
        super().__init__(message, status)
        self.seconds = seconds


class OtherLanguages(TunegateError):
    """A sound file that holds nothing for the system that it was read for."""


def describe(error: BaseException, *, under: str = "") -> str:
    """One line that names the cause. Validation errors leave out the value, which may be a secret."""
    if isinstance(error, ValidationError):
        problems = []
        for problem in error.errors()[:_MOST_PROBLEMS_SHOWN]:
            place = ".".join(str(part) for part in (under, *problem["loc"]) if part != "")
            unknown = problem["type"] == "extra_forbidden"
            message = "unknown name" if unknown else problem["msg"].removeprefix("Value error, ")
            problems.append(f"{place}: {message}" if place else message)
        return "; ".join(problems)
    text = " ".join(str(error).split())
    return text if isinstance(error, TunegateError) else f"{type(error).__name__}: {text}"
