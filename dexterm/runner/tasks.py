"""Background work whose failure must not take the exits down with it."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

Result = TypeVar("Result")


class Tasks:
    def __init__(self, failed: Callable[[BaseException], None]) -> None:
        self._failed = failed
        self._running: set[asyncio.Task[Any]] = set()

    def __bool__(self) -> bool:
        return bool(self._running)

    def spawn(self, work: Coroutine[Any, Any, Result]) -> asyncio.Task[Result]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._ended)
        return task

    def _ended(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        if not task.cancelled() and (failure := task.exception()):
            self._failed(failure)

    def cancel(self) -> None:
        for task in self._running:
            if not task.cancelling():  # a second cancel would cut short the clean-up that the first began
                task.cancel()

    async def close(self, grace_s: float = 0) -> None:
        if grace_s and self._running:
            await asyncio.wait(self._running, timeout=grace_s)
        self.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)


async def first_of(*works: Coroutine[Any, Any, Any]) -> Any:
    """The result of whichever ends first. The others are cancelled, and waited for."""
    tasks = [asyncio.create_task(work) for work in works]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        return next(task for task in tasks if task in done).result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
