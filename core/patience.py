"""Calls a plugin's code without waiting for it for ever."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from tunegate.core.errors import TunegateError

ResultT = TypeVar("ResultT")


class Hung(TunegateError):
    def __init__(self, seconds: float, ended: Callable[[], bool]) -> None:
        super().__init__(f"it gave no answer within {seconds:g} s", 503)
        self.ended = ended


def started(work: Callable[[], ResultT]) -> Future[ResultT]:
    """Python cannot stop a thread, so this is one that the process does not wait for."""
    future: Future[ResultT] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)
        except BaseException as error:  # such as a plugin's sys.exit()
            future.set_exception(RuntimeError(f"it raised {error!r}"))

    threading.Thread(target=run, daemon=True).start()
    return future


def within(seconds: float, work: Callable[[], ResultT]) -> ResultT:
    future = started(work)
    if not wait([future], seconds).done:
        raise Hung(seconds, future.done)
    return future.result()
