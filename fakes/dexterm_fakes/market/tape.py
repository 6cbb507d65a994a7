"""The market's lines on a dexterm tape."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter

from dexterm_fakes.market.curve import Line
from dexterm_fakes.ollama.files import BadFile, checked, read_lines

MARKET_KINDS = ("listing", "trade", "migration", "lookup")
Reserve = Annotated[int, Field(gt=0, strict=True)]


@dataclass
class _Line:
    t: Annotated[int, Field(strict=True)]
    mint: Annotated[str, Field(pattern="^[1-9A-HJ-NP-Za-km-z]{32,44}$")]


@dataclass
class _Trade(_Line):
    sol: Reserve
    tokens: Reserve


def read_tape(path: Path) -> Iterator[Line]:
    """Read twice, so that a damaged tape is refused before it plays, and is never held in memory."""
    deque(_lines(path), maxlen=0)
    return _lines(path)


def _lines(path: Path) -> Iterator[Line]:
    lines, trade, other = read_lines(path), TypeAdapter[_Line](_Trade), TypeAdapter(_Line)
    _, header = next(lines, ("", {}))
    if not str(header.get("format")).startswith("dexterm.tape/"):
        raise BadFile(f"{path}: not a tape. Make one with `dexterm tape import` or `dexterm tape record`")
    for place, line in lines:
        if not re.fullmatch("[a-z_]+", str(line.get("kind"))):
            raise BadFile(f'{place}: kind: expected one lower-case word, such as "trade"')
        if line["kind"] in MARKET_KINDS:
            checked(trade if line["kind"] == "trade" else other, line, place)
            yield {name: value for name, value in line.items() if value is not None}
