"""The book: its equity through time, its positions and its fills."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from dexterm.core.book import Position
from dexterm.core.records import Fill
from dexterm.tape.describe import sol_figure
from dexterm.tui.chart import Chart
from dexterm.tui.exit_plan import ExitPlan
from dexterm.tui.panes import Words, pane, set_title
from dexterm.tui.table import Column, Table
from dexterm.tui.tickers import TICKER_CELLS
from dexterm.tui.views.view import View
from dexterm.tui.words import ACCENT, DIM, change, gain, pairs, plain, profit, span, time_of_day

TOTAL_CELLS = 17
TRADERS = {"user": "you", "agent": "agent", "session": "runner"}


class BookView(View):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "app.open_coin", "open", key_display="⏎"),
        Binding("f", "app.flatten", "flatten"),
    ]

    def __init__(self) -> None:
        super().__init__()
        held: list[Column[Position]] = [
            Column("COIN", TICKER_CELLS, lambda each: Text(self.picture.name(each.mint), "bold"), left=True),
            Column("HELD", 4, lambda each: span(self.picture.status.now_ms - each.opened_ms)),
            Column("COST", 8, lambda each: sol_figure(each.cost_lamports)),
            Column("VALUE", 8, lambda each: sol_figure(each.value_lamports)),
            Column("UNREALISED", 10, lambda each: profit(each.value_lamports - each.cost_lamports)),
            Column("GAIN", 8, gain),
            Column("STOP", 10, lambda each: self._plan(each).stop(with_cap=self._is_wide), grows=10),
            Column("TARGET", 7, lambda each: self._plan(each).target(with_cap=self._is_wide), grows=20),
            Column("TIME LEFT", 9, lambda each: self._plan(each).time_left(), spare=1),
            Column(
                "OFF PEAK", 8, lambda each: change((each.pool.price / each.peak_price - 1) * 100), spare=2
            ),
            Column("REALISED", 8, lambda each: profit(each.profit_lamports), spare=3),
        ]
        filled: list[Column[Fill]] = [
            Column("UTC", 8, lambda fill: Text(time_of_day(fill.t), DIM), left=True),
            Column("COIN", TICKER_CELLS, lambda fill: self.picture.name(fill.mint), left=True),
            Column("SIDE", 4, lambda fill: Text(fill.side, ACCENT if fill.side == "buy" else ""), left=True),
            Column("SOL", 9, lambda fill: sol_figure(fill.lamports)),
            Column("FEES", 7, lambda fill: Text(sol_figure(fill.fee_lamports), DIM), spare=1),
            Column("PROFIT", 9, lambda fill: profit(fill.profit_lamports) if fill.side == "sell" else ""),
            Column("BY", 6, lambda fill: TRADERS[fill.by], left=True),
            Column("WHY", 14, lambda fill: Text(plain(fill.reason), DIM), left=True, grows=10),
        ]
        self._chart, self._totals = Chart(id="equity"), Words(id="totals")
        self._positions = Table(
            held, lambda each: each.mint, id="positions", empty="None. Press b on a coin to buy it."
        )
        self._fills = Table(
            filled, lambda fill: (fill.order, fill.t), id="fills", empty="None yet.", kind="log"
        )

    def _plan(self, held: Position) -> ExitPlan:
        return ExitPlan(self.picture, held)

    @property
    def _is_wide(self) -> bool:
        return self._positions.width_of("TARGET") > 24

    def compose(self) -> ComposeResult:
        yield pane(self._chart, "EQUITY, SOL")
        yield pane(self._totals, "BOOK, SOL")
        yield pane(self._positions, "POSITIONS")
        yield pane(self._fills, "FILLS")

    @property
    def mint(self) -> str | None:
        row = self._fills.current if self._fills.has_focus else self._positions.current
        return row.mint if row else None

    @property
    def mints(self) -> Sequence[str]:
        return [position.mint for position in self._positions.on_screen]

    def redraw(self) -> None:
        picture, book = self.picture, self.picture.status.book
        equity = book.equity_lamports
        self._chart.plot(picture.equity.points, picture.status.now_ms, is_equity=True)
        self._positions.fill(list(book.positions.values()))
        set_title(self._positions, "POSITIONS", f"{len(book.positions):,} open" if book.positions else "")
        self._fills.fill(list(reversed(picture.episodes.fills)))
        totals = {
            "equity": Text(sol_figure(equity), "bold"),
            "cash": Text(sol_figure(book.cash_lamports)),
            "today": profit(equity - book.today.opening_lamports),
            "realised": profit(book.realised_lamports),
            "unrealised": profit(book.unrealised_lamports),
            "fees": Text(sol_figure(book.fee_lamports)),
            "off peak": change(min(0, equity * 100 / max(1, book.peak_lamports) - 100)),
        }
        for total in totals.values():
            total.align("right", TOTAL_CELLS)
        self._totals.show(pairs(totals.items()))
