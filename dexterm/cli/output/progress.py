"""How far a long command has got: a bar at a terminal, and elsewhere a line now and then."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

from dexterm.cli.output.screen import console, say

LINE_EVERY_S = 10

Advance = Callable[[str, int, int], None]  # the words, how much is done, and of how much


@contextmanager
def progress(opening: str, *, lines: bool = True) -> Iterator[Advance]:
    columns = (BarColumn(), TaskProgressColumn(), TextColumn("{task.description}"), TimeElapsedColumn())
    screen, said_at = console(stderr=True), time.monotonic()
    quiet = not screen.is_terminal

    def advance(text: str, done: int, total: int) -> None:
        nonlocal said_at
        bar.update(task, completed=done, total=total, description=text)
        if quiet and lines and (done == total or time.monotonic() - said_at >= LINE_EVERY_S):
            said_at = time.monotonic()
            say(text, stderr=True)

    with Progress(*columns, console=screen, transient=True, disable=quiet, redirect_stdout=False) as bar:
        task = bar.add_task(opening, total=None)
        yield advance
