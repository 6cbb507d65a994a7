"""The market's lines on a dexterm tape."""

import gzip
import json
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from dexterm_fakes.market.simulator import Line

MARKET_KINDS = ("listing", "trade", "migration", "lookup")


def read_tape(path: Path) -> Iterator[Line]:
    """Lazily, but a file that is no tape is refused at once."""
    lines = _lines(path)
    if not any(str(header.get("format")).startswith("dexterm.tape/") for header in islice(lines, 1)):
        raise ValueError(f"{path} is not a dexterm tape. Make one with `dexterm tape import` or `record`.")
    return (line for line in lines if line.get("kind") in MARKET_KINDS)


def _lines(path: Path) -> Iterator[Line]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig") as file:
        try:
            yield from (dict(json.loads(text)) for text in file if text.strip())
        except (ValueError, TypeError, EOFError, RecursionError, zlib.error, gzip.BadGzipFile):
            raise ValueError(f"{path} is damaged, or is not a dexterm tape (JSON Lines in UTF-8).") from None
