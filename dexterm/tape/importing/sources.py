"""Each kind of file as the table `cells`. A file's first bytes say which kind it is."""

import csv
import io
import json
import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TextIO

import _duckdb as duckdb

from dexterm.core.firewall import Untrusted
from dexterm.errors import DextermError
from dexterm.tape.importing.cells import Cells, tidy
from dexterm.tape.importing.columns import lacking, locate, missing, require
from dexterm.tape.importing.delimited import blocks, read_delimited
from dexterm.tape.importing.scratch import Scratch, first_line
from dexterm.tape.read import BAD_GZIP, open_bytes

TELLING_BYTES = 2**16
MAX_OBJECT_BYTES = 2**22
# A name that was cut inside an emoji. JSON allows that, and DuckDB does not.
_HALF_A_PAIR = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE)


def read_cells(scratch: Scratch, path: Path, given: dict[str, str]) -> Iterator[Cells]:
    """One table at a time: a database may keep its trades in several."""
    try:
        with open_bytes(path) as file:
            start = file.read(TELLING_BYTES).removeprefix(b"\xef\xbb\xbf").lstrip()
        if not start and path.stat().st_size < TELLING_BYTES:
            raise DextermError(f"{path} is empty.", "Is it the right file?")
        if start.startswith(b"SQLite format 3\0"):
            yield from _sqlite(scratch, path, given)
        elif start.startswith(b"PAR1"):
            yield _parquet(scratch, path, given)
        else:
            with io.TextIOWrapper(open_bytes(path), encoding="utf-8-sig") as text:  # type: ignore[type-var]
                if re.match(rb"\{|\[\s*[{\]]", start):
                    yield _json(scratch, path, text, given, array=start.startswith(b"["))
                else:
                    yield read_delimited(scratch, path, text, given)
    except UnicodeDecodeError:
        raise DextermError(f"{path} is not UTF-8 text.", 'Save it as "CSV UTF-8".') from None
    except (csv.Error, sqlite3.Error, duckdb.Error, EOFError, *BAD_GZIP) as error:
        why = Untrusted(first_line(error).replace(str(scratch.staged), path.name)).shown().rstrip(".")
        raise DextermError(f"{path} cannot be read: {why}.", "Export it again.") from None


def _parquet(scratch: Scratch, path: Path, given: dict[str, str]) -> Cells:
    with open_bytes(path) as file, scratch.staged.open("wb") as staged:
        shutil.copyfileobj(file, staged)
    source = "read_parquet(?, hive_partitioning = false)"
    headings = [row[0] for row in scratch.run(f"DESCRIBE SELECT * FROM {source}", str(scratch.staged))]
    found = require(path, headings, given)
    cells = ", ".join(tidy(f"#{place + 1}::VARCHAR", ours) for ours, place in found.items())
    query = f"CREATE OR REPLACE TABLE cells AS SELECT row_number() OVER () AS line, {cells} FROM {source}"
    scratch.run(query, str(scratch.staged))
    scratch.staged.unlink()
    return Cells(scratch, path, Cells.named(found, headings), "row")


def _json(scratch: Scratch, path: Path, text: TextIO, given: dict[str, str], *, array: bool) -> Cells:
    with scratch.staged.open("w", encoding="utf-8") as staged:
        for block in blocks(text):
            staged.write(_HALF_A_PAIR.sub(lambda found: found[1] or "?", block))
    layout = "array" if array else "unstructured"
    source = f"read_json_objects($1, format = '{layout}', maximum_object_size = {MAX_OBJECT_BYTES})"
    try:
        keys = scratch.run(f"SELECT DISTINCT unnest(json_keys(json)) FROM {source}", str(scratch.staged))
    except duckdb.InvalidInputException:
        if not array:
            _require_objects(path, scratch.staged)
        raise
    headings = sorted(key for (key,) in keys)
    if not array:
        _require_rows(scratch, path, source)
    found = require(path, headings, given)
    pointers = ["/" + headings[place].replace("~", "~0").replace("/", "~1") for place in found.values()]
    cells = ", ".join(tidy(f"picked[{place}]", ours) for place, ours in enumerate(found, 1))
    scratch.run(
        f"""CREATE OR REPLACE TABLE cells AS SELECT row_number() OVER () AS line, {cells}
        FROM (SELECT json_extract_string(json, $2) AS picked FROM {source})""",
        str(scratch.staged),
        pointers,
    )
    scratch.staged.unlink()
    return Cells(scratch, path, Cells.named(found, headings), "object")


def _require_rows(scratch: Scratch, path: Path, source: str) -> None:
    """Left to itself, pandas saves a table as one object that holds its columns."""
    firsts = scratch.run(f"SELECT json FROM {source} LIMIT 2", str(scratch.staged))
    if len(firsts) == 1:
        kinds = scratch.one("SELECT json_type($1, '$.*')", firsts[0][0])[0]
        if kinds and set(kinds) <= {"OBJECT", "ARRAY"}:
            fix = 'Save it with one object for each trade. In pandas:  to_json(path, orient="records")'
            raise DextermError(f"{path} holds a whole table in one JSON object.", fix)


def _require_objects(path: Path, staged: Path) -> None:
    """Name the line at fault, which DuckDB gives only as a byte."""
    with staged.open(encoding="utf-8") as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_OBJECT_BYTES), ""), 1):
            try:
                json.loads(line.strip() or "{}").items()
            except (ValueError, AttributeError, RecursionError):
                fix = "Save it as JSON Lines, with one trade a line, or as one JSON array."
                raise DextermError(f"{path}, line {number}, is not a JSON object.", fix) from None


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _sqlite(scratch: Scratch, path: Path, given: dict[str, str]) -> Iterator[Cells]:
    """The trades are in the longest table that has the columns for them, and in any that has those too."""
    if path.suffix.lower() == ".gz":
        raise DextermError(f"{path} is a gzipped SQLite database.", "Run gunzip on it first.")
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        database.text_factory = partial(bytes.decode, errors="replace")
        tables = {
            _quoted(name): [
                row[0] for row in database.execute("SELECT name FROM pragma_table_info(?)", [name])
            ]
            for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        }
        fit = [table for table, headings in tables.items() if not missing(locate(headings, given), given)]
        if not fit:
            nearest = max(tables.values(), key=lambda headings: len(locate(headings, given)), default=[])
            raise lacking(path, nearest, given)
        longest = max(fit, key=lambda table: database.execute(f"SELECT count(*) FROM {table}").fetchone()[0])
        headings = tables[longest]
        found = locate(headings, given)
        wanted = [headings[place] for place in found.values()]
        cells = ", ".join(tidy(f"c{place}", ours) for place, ours in enumerate(found))
        for table in fit:
            if set(wanted) <= set(tables[table]):
                scratch.stage(database.execute(f"SELECT {', '.join(map(_quoted, wanted))} FROM {table}"))
                scratch.load("cells", f"row_number() OVER () AS line, {cells}", ["VARCHAR"] * len(found))
                yield Cells(scratch, path, Cells.named(found, headings), "row")
