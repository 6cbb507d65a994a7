"""A report's trades as CSV, in which no cell is a formula."""

import csv
import io
import re
from decimal import Decimal

from dexterm.core.facts import ALL_FACTS
from dexterm.tape.describe import clock
from dexterm.tape.report.run import RunReport

HEADINGS = (
    "opened_utc", "closed_utc", "mint", "name", "paid_sol", "received_sol", "held_sol", "fees_sol",
    "profit_sol", "gain_pct", "exits", "best_pct", "worst_pct", *ALL_FACTS,
)  # fmt: skip
FACT_DECIMALS = 4
# Where the list separator is a semicolon, a spreadsheet starts a new cell after one, quoted or not.
_FORMULA = re.compile(r"""(^|[;,])(?=[\s"]*[=+\-@])""")


def _text(words: str) -> str:
    return _FORMULA.sub(r"\1'", words)


def trades_csv(report: RunReport) -> str:
    sheet = io.StringIO()
    writer = csv.writer(sheet)
    writer.writerow(HEADINGS)
    for trade in report.trades:
        times = ("" if t is None else clock(t) for t in (trade.opened_ms, trade.closed_ms))
        moved = (trade.paid_lamports, trade.received_lamports, trade.value_lamports, trade.fee_lamports)
        money = (f"{Decimal(lamports).scaleb(-9):f}" for lamports in (*moved, trade.profit_lamports))
        exits = _text(" ".join(trade.exits))
        gain, best, worst = (f"{pct:.2f}" for pct in (trade.gain_pct, trade.best_pct, trade.worst_pct))
        facts = (
            round(trade.facts[name], FACT_DECIMALS) if name in trade.facts else None for name in ALL_FACTS
        )
        writer.writerow(
            [*times, _text(trade.mint), _text(trade.name), *money, gain, exits, best, worst, *facts]
        )
    return sheet.getvalue()
