"""Lists of wallets in files: one a line, a spreadsheet with labels, or a tracker's JSON export.

Files are read only here, before a strategy is checked. A `Strategy` holds addresses and no path, so a tape
needs no file, and no edit that a model proposes can name one. No error quotes a file, which may be a secret.
"""

import csv
import json
import os
import re
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from dexterm.core.events import BASE58_ADDRESS
from dexterm.core.firewall import Untrusted
from dexterm.core.strategy import MAX_WALLETS
from dexterm.errors import DextermError
from dexterm.home.documents import read_text

MAX_FILE_BYTES = 10_000_000

_LONG_WORD = re.compile(r"[0-9A-Za-z]{28,}")
_SHORTENED = re.compile(r"\b[0-9A-Za-z]{3,16}(?:…|\.{2,3})[0-9A-Za-z]{3,16}\b")
_COMMENT = re.compile(r"\s*(?://|#(?!\d+[\s,;.]|[,;\t]))")  # but "#1" is a rank, and "#," its heading
_TRAILING_COMMENT = re.compile(r"\s(?:#|//)(?!\d)")
_JSON = re.compile(r"\s*[\[{]\s*[\[\]{}\"]")
_WALLET_HEADING = re.compile(r"wallet|address|owner|trader|maker|account|holder")
_OTHER_HEADING = re.compile(r"token|mint|coin|pool|pair|contract|fund|signature")
_COIN_HEADING = re.compile(r"\W*(?:token|mint|coin|contract|ca)[\W_]*(?:address|mint)?\W*", re.IGNORECASE)


class _Cell(NamedTuple):
    place: str
    heading: str | None  # None for a line whose only address is shortened
    text: str


def _lines(text: str) -> Iterator[_Cell]:
    """The cells with something like an address in them. The last line before the first is their header."""
    header: list[str] = []
    separator, started, lines = ",", False, enumerate(text.splitlines(keepends=True), 1)
    for number, line in lines:
        if _COMMENT.match(line):
            continue
        cells = [line]
        if len(header) > 1:  # a quoted cell may run on to later lines
            cells = next(csv.reader(chain([line], (more for _, more in lines)), delimiter=separator))
        if any(map(_LONG_WORD.search, cells)):
            started = True
            for heading, cell in zip_longest(header, cells, fillvalue=""):
                if word := _LONG_WORD.search(cell):
                    comment = _TRAILING_COMMENT.search(cell, word.end())
                    yield _Cell(f"line {number}", heading, cell[: comment.start()] if comment else cell)
        elif _SHORTENED.search(line):
            yield _Cell(f"line {number}", None, line)
        elif not started and any(map(str.isalnum, line)):
            separator = max(",;\t|", key=line.count)
            header = next(csv.reader([line], delimiter=separator))


def _values(value: Any, heading: str = "") -> Iterator[_Cell]:
    if isinstance(value, str) and _LONG_WORD.search(value):
        yield _Cell("an entry", heading, value)
    elif isinstance(value, list):
        for each in value:
            yield from _values(each, heading)
    elif isinstance(value, dict):
        for key, each in value.items():
            is_wallet = _LONG_WORD.search(key)  # with its label for a value
            yield from _values(key, heading) if is_wallet else _values(each, key)


def _cells(text: str, path: Path) -> list[_Cell]:
    try:
        return list(_values(json.loads(text)) if _JSON.match(text) else _lines(text))
    except (ValueError, RecursionError):
        raise DextermError(f"{path} begins as JSON, and is not valid JSON.", "Export it again.") from None
    except csv.Error:
        raise DextermError(f"{path} cannot be read as a table.", "Put one address on each line.") from None


def _wallet_column(cells: list[_Cell], path: Path) -> list[_Cell]:
    headings = {cell.heading for cell in cells if cell.heading is not None}
    if headings and all(map(_COIN_HEADING.fullmatch, headings)):
        cause = f"{path} has whole addresses only in a column of coins."
        raise DextermError(cause, 'Export it with whole wallet addresses, under the heading "wallet".')
    if len(headings) < 2:
        return cells
    likely = [
        heading
        for heading in headings
        if _WALLET_HEADING.search(heading.lower()) and not _OTHER_HEADING.search(heading.lower())
    ]
    if len(likely) != 1:
        cause = f"{path} has addresses in {len(headings)} columns, and it is not clear which are the wallets."
        raise DextermError(cause, 'Head just one of them "wallet", or remove the others.')
    return [cell for cell in cells if cell.heading in (likely[0], None)]


def _fault(word: str) -> str | None:
    if word.lower().startswith("0x"):
        return "an address of another chain"
    if not 32 <= len(word) <= 44:
        return f"{len(word)} characters where a Solana address has 32 to 44"
    if len(word) > 42 and not word.isalpha() and (word.islower() or word.isupper()):
        return "an address whose letter case was changed"
    if not re.match(BASE58_ADDRESS, word):
        return "an address with 0, O, I or l, which no Solana address has"
    return None


def _addresses(cells: Iterable[_Cell], path: Path) -> Iterator[str]:
    for cell in cells:
        words = _LONG_WORD.findall(cell.text)
        if fault := next(filter(None, map(_fault, words)), None) if words else "a shortened address":
            raise DextermError(f"In {path}, {cell.place} has {fault}.", "Copy the whole address again.")
        yield from words


def read_wallets(path: Path) -> list[str]:
    if not path.is_file():
        cause = f'There is no file of wallets "{Untrusted(str(path)).shown()}".'
        raise DextermError(cause, 'Give a file\'s path, or a list such as ["ADDRESS", "ADDRESS"].')
    cells = _wallet_column(_cells(read_text(path, MAX_FILE_BYTES), path), path)
    wallets = list(dict.fromkeys(_addresses(cells, path)))
    if not wallets:
        raise DextermError(f"{path} has no wallet's address in it.", "Put one address on each line.")
    if len(wallets) > MAX_WALLETS:
        raise DextermError(f"{path} has over {MAX_WALLETS:,} wallets.", "Keep those that matter most.")
    return wallets


def _entry(entry: Any, folder: Path) -> Any:
    """Within a list a file is `{ file = "PATH" }`, so that a mistyped address is never taken for a path."""
    if isinstance(entry, dict) and entry.keys() == {"file"} and isinstance(entry["file"], str):
        return wallet_list(entry["file"], folder)
    return [entry]


def wallet_list(value: Any, folder: Path) -> Any:
    """What a person gave for a list: a text is one or more addresses, or else a file's path from `folder`."""
    if isinstance(value, list):
        return [wallet for entry in value for wallet in _entry(entry, folder)]
    if not isinstance(value, str):
        return value
    words = value.replace(",", " ").split()
    if all(re.match(BASE58_ADDRESS, word) for word in words):
        return words
    return read_wallets(folder / os.path.expanduser(value.strip()))  # noqa: PTH111 (Path raises on ~nobody)
