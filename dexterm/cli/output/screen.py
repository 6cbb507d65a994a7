"""Printing. Everything shown is text: no markup or control character in it ever acts."""

import json
import sys
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from dexterm.core.terminal import inert
from dexterm.errors import DextermError

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table

AsJson = Annotated[bool, Parameter(name="--json", help="Print JSON for programs to read.")]


@cache
def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def say(text: str = "", style: str | None = None, *, stderr: bool = False, end: str = "\n") -> None:
    stream = sys.stderr if stderr else sys.stdout
    if style and stream.isatty():
        console(stderr=stderr).print(inert(text), style=style, soft_wrap=True, end=end)
    else:
        print(inert(text), file=stream, end=end)


def say_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def say_error(error: DextermError) -> None:
    say(f"✗ {error.cause}", "red", stderr=True)
    for line in error.fix.splitlines():
        say(f"  {line}", stderr=True)


def say_pairs(pairs: Iterable[tuple[str, str]]) -> None:
    rows = list(pairs)
    width = max(len(label) for label, _ in rows)
    for label, value in rows:
        say(f"  {label:{width}}  ", "dim", end="")
        say(value)


def _table(headings: list[str], rows: Iterable[Iterable[object]], left: int = 1) -> "Table":
    from rich.table import Table

    table = Table(box=None, header_style="bold", pad_edge=True)
    for index, heading in enumerate(headings):
        table.add_column(heading, justify="left" if index < left else "right", overflow="fold")
    for row in rows:
        table.add_row(*(inert(f"{cell:,}" if type(cell) is int else str(cell)) for cell in row))
    return table


def say_table(headings: list[str], rows: Iterable[Iterable[object]], *, left: int = 1) -> None:
    """The first `left` columns are words, and the others figures."""
    console().print(_table(headings, rows, left))


def fits(headings: list[str], rows: Iterable[Iterable[object]]) -> bool:
    """Whether a table would be shown with no cell folded."""
    unbounded = console().options.update_width(sys.maxsize)
    return console().measure(_table(headings, rows), options=unbounded).maximum <= console().width
