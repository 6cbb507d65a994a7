"""A throwaway DuckDB database, which spills to a temporary folder and can reach nothing outside it."""

import csv
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from itertools import chain
from typing import Any, TypeVar

import _duckdb as duckdb  # its engine alone; the package round it takes three times as long again to load

from dexterm.errors import DextermError
from dexterm.home.temporary import temporary_folder
from dexterm.tape.lines import MAX_LINE_BYTES

MEMORY_MB = 192
LARGE_MEMORY_MB = 512  # merging the spilled runs of a long sort takes more
LARGE_ROWS = 3_000_000
ONE_THREAD_BYTES = 2**20  # with less to read, handing work to a second thread takes longer than doing it
FETCH_ROWS = 4_096

Row = tuple[Any, ...]
Result = TypeVar("Result")


class Scratch:
    """No query is built from a file's name, headings or cells: it reads a copy, by the columns' positions."""

    def __init__(self, files_bytes: int = 0) -> None:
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
                "threads": 2 if files_bytes > ONE_THREAD_BYTES else 1,  # each needs memory of its own
                "temp_directory": str(folder / "spill"),
            }
        )
        opened.callback(self._database.close)
        self._thread = ThreadPoolExecutor(1)
        opened.callback(self._thread.shutdown, wait=False)
        self.run("SET allowed_directories = ?", [str(folder)])
        self.run("SET enable_external_access = false; SET enable_progress_bar = false; SET TimeZone = 'UTC'")

    def _wait_for(self, connection: duckdb.DuckDBPyConnection, work: Callable[[], Result]) -> Result:
        """In a thread, because after a Ctrl-C DuckDB would wait for its running tasks and not stop them."""
        future = self._thread.submit(work)
        try:
            return future.result()
        except (duckdb.OutOfMemoryException, duckdb.IOException) as error:
            cause = f"The trades could not be sorted in {self.staged.parent.parent}: {first_line(error)}"
            raise DextermError(cause, "Free some space there, or set TMPDIR to a larger disk.") from None
        finally:
            while not future.done():
                connection.interrupt()
                wait([future], timeout=0.05)

    def run(self, query: str, *parameters: object) -> list[Row]:
        return self._wait_for(self._database, lambda: self._database.execute(query, parameters).fetchall())

    def one(self, query: str, *parameters: object) -> Row:
        return self.run(query, *parameters)[0]

    def has_rows(self, condition: str) -> bool:
        """Asking costs less than planning a long query that would find none."""
        return bool(self.run(f"SELECT 1 FROM rows WHERE {condition} LIMIT 1"))

    def stream(self, query: str) -> Iterator[Row]:
        return chain.from_iterable(self.batches(query))

    def batches(self, query: str) -> Iterator[list[Row]]:
        with self._database.cursor() as cursor:
            self._wait_for(cursor, lambda: cursor.execute(query))
            while batch := self._wait_for(cursor, lambda: cursor.fetchmany(FETCH_ROWS)):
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
