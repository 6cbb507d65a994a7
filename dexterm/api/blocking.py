"""Waiting for a coroutine, in a script or in a notebook."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

HEAR_EVERY_S = 0.1

Result = TypeVar("Result")


def _is_in_a_loop() -> bool:
    with suppress(RuntimeError):
        return asyncio.get_running_loop().is_running()
    return False


def wait_for(work: Coroutine[Any, Any, Result]) -> Result:
    """An interrupt cancels the work, and is raised once that has cleared up."""
    if not _is_in_a_loop():
        return asyncio.run(work)
    # A notebook's loop is already running on this thread, so ours gets another.
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)

    def run() -> Result:
        with asyncio.Runner(loop_factory=lambda: loop):
            return loop.run_until_complete(task)

    with ThreadPoolExecutor(1) as thread:
        thread.submit(lambda: None)  # the pool would not wait for a thread whose start was interrupted
        try:
            running = thread.submit(run)
            while not running.done():  # Python misses a signal that comes just as an endless wait begins
                wait([running], HEAR_EVERY_S)
            return running.result()
        except KeyboardInterrupt:
            loop.call_soon_threadsafe(task.cancel)
            raise
