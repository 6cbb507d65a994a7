"""A throwaway DuckDB database, which spills to a temporary folder and can reach nothing outside it."""

import csv
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import Any

import duckdb

from dexterm.errors import DextermError
from dexterm.home.temporary import temporary_folder
from dexterm.tape.format import MAX_LINE_BYTES

MEMORY_MB = 192
LARGE_MEMORY_MB = 512  # merging the spilled runs of a long sort takes more
LARGE_ROWS = 3_000_000
FETCH_ROWS = 4_096

Row = tuple[Any, ...]


class Scratch:
    """No query is built from a file's name, headings or cells: it reads a copy, by the columns' positions."""

    def __init__(self) -> None:
        opened = ExitStack()
        folder = opened.enter_context(temporary_folder("import")).resolve()
        self.close = weakref.finalize(self, opened.close)
        self.staged = folder / "staged"
        self._database = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                "memory_limit": f"{MEMORY_MB}MB",
                "threads": 2,  # each one needs memory of its own
                "temp_directory": str(folder / "spill"),
            }
        )
        opened.callback(self._database.close)
        self.run("SET allowed_directories = ?", [str(folder)])
        self.run("SET enable_external_access = false; SET enable_progress_bar = false; SET TimeZone = 'UTC'")

    @contextmanager
    def _plain_failures(self) -> Iterator[None]:
        try:
            yield
        except (duckdb.OutOfMemoryException, duckdb.IOException) as error:
            cause = f"The trades could not be sorted in {self.staged.parent.parent}: {first_line(error)}"
            raise DextermError(cause, "Free some space there, or set TMPDIR to a larger disk.") from None
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # how DuckDB passes on a Ctrl-C
                raise KeyboardInterrupt from None
            raise

    def run(self, query: str, *parameters: object) -> list[Row]:
        with self._plain_failures():
            return self._database.execute(query, parameters).fetchall()

    def one(self, query: str, *parameters: object) -> Row:
        return self.run(query, *parameters)[0]

    def stream(self, query: str) -> Iterator[Row]:
        return chain.from_iterable(self._batches(query))

    def _batches(self, query: str) -> Iterator[list[Row]]:
        with self._plain_failures(), self._database.cursor() as cursor:
            cursor.execute(query)
            while batch := cursor.fetchmany(FETCH_ROWS):
                yield batch

    def make_room(self, rows: int) -> None:
        if rows > LARGE_ROWS:
            self.run(f"SET memory_limit = '{LARGE_MEMORY_MB}MB'")

    def stage(self, rows: Iterable[Sequence[object]]) -> None:
        with self.staged.open("w", encoding="utf-8", errors="replace", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)

    def load(
        self, table: str, select: str, types: Sequence[str], separator: str = ",", quote: str = '"'
    ) -> None:
        """Make a table from the staged CSV, whose columns `select` knows as c0, c1 and so on."""
        self.run(
            f"""CREATE OR REPLACE TABLE {table} AS SELECT {select} FROM read_csv(
                $1, columns = $2, delim = $3, quote = $4, escape = $4, new_line = '\\n', header = false,
                auto_detect = false, max_line_size = {2 * MAX_LINE_BYTES}, buffer_size = {4 * MAX_LINE_BYTES}
            )""",
            str(self.staged),
            {f"c{place}": kind for place, kind in enumerate(types)},
            separator,
            quote,
        )
        self.staged.unlink()


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
