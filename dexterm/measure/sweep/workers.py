"""Running many calls at once on this machine's cores."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from threading import Thread
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from dexterm.errors import DextermError

Result = TypeVar("Result")
Calls = Sequence[Sequence[Any]]


class Shared:
    """A large argument of many calls. It reaches each worker once, and a call gets the value itself."""

    def __init__(self, value: object) -> None:
        self.value = value
        _SHARED[id(self)] = self

    def __reduce__(self) -> tuple[Any, ...]:
        return _inherited, (id(self),)


_SHARED: WeakValueDictionary[int, Shared] = WeakValueDictionary()


def _inherited(key: int) -> object:
    """A forked worker already has all that its parent had."""
    return _SHARED[key].value


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _follow_parent() -> None:
    """The parent answers Ctrl-C. If it is killed, its workers must not wait for work for ever."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=end_with_parent, daemon=True).start()


def call_here(function: Callable[..., Result], call: Sequence[Any]) -> Result:
    return function(*(each.value if isinstance(each, Shared) else each for each in call))


class Workers:
    def __init__(self, count: int) -> None:
        self.count = count

    def close(self) -> None:
        return

    def map(self, function: Callable[..., Result], calls: Calls) -> Generator[tuple[int, Result]]:
        """Each call's number and result, as it ends."""
        if min(self.count, len(calls)) <= 1:
            for number, call in enumerate(calls):
                yield number, call_here(function, call)
            return
        # Forking shares the decoded market without a copy, and needs no __main__ guard in a user's script.
        forking = multiprocessing.get_context("fork")
        pool = ProcessPoolExecutor(min(self.count, len(calls)), forking, _follow_parent)
        try:
            numbers = {pool.submit(function, *call): number for number, call in enumerate(calls)}
            for future in as_completed(numbers):
                yield numbers[future], future.result()
        except BrokenProcessPool:
            fix = "If memory ran out, use fewer --jobs. Run the same command to go on."
            raise DextermError("One of the sweep's workers was killed.", fix) from None
        finally:
            pool.shutdown(cancel_futures=True)
