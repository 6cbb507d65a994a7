"""How far a long command has got: a bar at a terminal, and elsewhere a line now and then."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from dexterm.cli.output.screen import console, say

LINE_EVERY_S = 10

Advance = Callable[[str, int, int], None]  # the words, how much is done, and of how much


@contextmanager
def progress(opening: str, *, lines: bool = True) -> Iterator[Advance]:
    said_at = time.monotonic()

    def say_now_and_then(text: str, done: int, total: int) -> None:
        nonlocal said_at
        if lines and (done == total or time.monotonic() - said_at >= LINE_EVERY_S):
            said_at = time.monotonic()
            say(text, stderr=True)

    if not sys.stderr.isatty():
        yield say_now_and_then
        return
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (BarColumn(), TaskProgressColumn(), TextColumn("{task.description}"), TimeElapsedColumn())
    with Progress(*columns, console=console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(opening, total=None)
        yield lambda text, done, total: bar.update(task, completed=done, total=total, description=text)
