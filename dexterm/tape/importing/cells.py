"""One file as the table `cells`: text under dexterm's own column names, and each row's `line`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dexterm.core.events import BASE58_ADDRESS
from dexterm.core.firewall import Untrusted
from dexterm.errors import DextermError
from dexterm.tape.importing.columns import PRICES, squeezed
from dexterm.tape.importing.scratch import Row, Scratch

BLANKS = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none")
WORDS = ("name", "symbol")  # a coin can be called None


def tidy(source: str, ours: str, *, may_be_padded: bool = True) -> str:
    """SQL for a cell without its padding, or NULL for a blank. Most cells need neither test."""
    blanks = "('')" if ours in WORDS else BLANKS
    if not may_be_padded:
        is_filled = f"strlen({source}) > 4 OR lower({source}) NOT IN {blanks}"
        return f'CASE WHEN {is_filled} THEN {source} END AS "{ours}"'
    trimmed = f"regexp_replace({source}, '^[\\s\\pZ]+|[\\s\\pZ]+$', '', 'g')"
    padded = " OR ".join(f"ends_with({source}, '{space}')" for space in " \t\n")
    is_ascii = f"strlen({source}) = length({source})"
    return f"""CASE WHEN {source} IS NULL THEN NULL
        WHEN strlen({source}) > 4 AND {source} >= '!' AND {is_ascii} AND NOT ({padded}) THEN {source}
        WHEN lower({trimmed}) NOT IN {blanks} THEN {trimmed} END AS "{ours}" """


@dataclass
class Cells:
    scratch: Scratch
    path: Path
    headings: dict[str, str]  # the file's own name for each column that it has
    unit: str = "line"
    separator: str = ""
    open_column: str | None = None  # the last cell of the file, if no line break ends it

    @staticmethod
    def named(found: dict[str, int], headings: Sequence[str]) -> dict[str, str]:
        return {ours: headings[place] for ours, place in found.items()}

    def __contains__(self, column: str) -> bool:
        return column in self.headings

    def __getitem__(self, column: str) -> str:
        """SQL for a column. One that the file lacks is blank."""
        return f'"{column}"' if column in self else "NULL::VARCHAR"

    def select(self, what: str) -> Row:
        return self.scratch.one(f"SELECT {what} FROM cells")

    def first(self, column: str, condition: str) -> Row | None:
        """The line and the cell of the first row that meets a condition."""
        query = f"SELECT line, {self[column]} FROM cells WHERE {condition} ORDER BY line LIMIT 1"
        return next(iter(self.scratch.run(query)), None)

    def rewrite(self, column: str, value: str, condition: str) -> None:
        """By a copy of the table, which can spill to disk. An UPDATE holds all its changes in memory."""
        cell = self[column]
        if self.first(column, f"{condition} AND {value} <> {cell}"):
            changed = f"if({condition}, {value}, {cell}) AS {cell}"
            self.scratch.run(f"CREATE OR REPLACE TABLE cells AS SELECT * REPLACE ({changed}) FROM cells")

    def fault(self, line: int, column: str, cell: str | None, problem: str, fix: str = "") -> DextermError:
        cause = f'{self.path}, {self.unit} {line}: {column} "{Untrusted(cell or "").shown(60)}" {problem}.'
        return DextermError(cause, fix or f"Correct or remove that {self.unit}.")

    def forbid(self, column: str, condition: str, problem: str, fix: str = "") -> None:
        if found := self.first(column, condition):
            raise self.fault(found[0], column, found[1], problem, fix)

    def require(self, column: str, condition: str, kind: str) -> None:
        """Every cell that is not blank must meet the condition."""
        if column in self:
            wrong = f"{self[column]} IS NOT NULL AND ({condition}) IS NOT TRUE"
            self.forbid(column, wrong, f"is not {kind}", self.other_column(column))

    def other_column(self, column: str) -> str:
        return f"Correct that {self.unit}, or name the right column:  --column {column}=THEIRS"

    def require_address(self, column: str) -> None:
        pattern = BASE58_ADDRESS[2:-2]
        # A file has few coins, so each mint is matched once. Its wallets may be too many to gather.
        mints = f"SELECT 1 FROM cells GROUP BY mint HAVING NOT regexp_full_match(first(mint), '{pattern}')"
        if column != "mint" or self.scratch.run(mints + " LIMIT 1"):
            self.require(column, f"regexp_full_match({self[column]}, '{pattern}')", "a Solana address")

    def drop_furniture(self) -> None:
        """Empty rows, repeated headers, totals, notes and a feed's greetings have no coin, and no time."""
        if not self.first("mint", "mint IS NULL OR strlen(mint) < 32"):
            return
        priced = " OR ".join(f"{self[column]} IS NOT NULL" for column in (*PRICES, "sol_amount"))
        timed = rf"""regexp_matches("time", '^\d') OR regexp_matches("time", '\d:\d') AND ({priced})"""
        self.scratch.run(
            f"""DELETE FROM cells WHERE CASE
                WHEN mint IS NULL THEN ({timed}) IS NOT TRUE
                WHEN strlen(mint) < 32 THEN lower(regexp_replace(mint, '[^\\pL\\pN]', '', 'g')) = ?
            END""",
            squeezed(self.headings["mint"]),
        )
