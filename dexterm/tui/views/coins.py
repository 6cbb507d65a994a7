"""Coins: four lists of them, sorted and filtered, and the page of the one under the cursor."""

from collections.abc import Sequence
from itertools import filterfalse
from operator import attrgetter
from time import monotonic
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from dexterm.core.facts import ALL_FACTS
from dexterm.market.fields import address
from dexterm.tui.panes import Group, set_title
from dexterm.tui.picture import Listed
from dexterm.tui.table import Column, Table
from dexterm.tui.tickers import TICKER_CELLS
from dexterm.tui.views.coin import CoinPage
from dexterm.tui.views.coin_words import fact_text, has_gates, listed_fact, red_flags
from dexterm.tui.views.view import View
from dexterm.tui.words import ACCENT, BAD, DIM, GOOD, UNKNOWN, WARN, change, count, figure, label, tone

# Each list, the column that it starts sorted by, and what it says when empty.
LISTS = {
    "trending": ("TX/M", "Waiting for the first trade."),
    "new": ("AGE", "Waiting for the first launch."),
    "pairs": ("POOL", "No coin is quoted on a DEX yet."),
    "watchlist": ("TREND", "Press w on a coin, or / and its address, to watch it."),
}
FACTS = {
    "AGE": "age_s",
    "CAP": "market_cap_sol",
    "POOL": "liquidity_sol",
    "TREND": "momentum_pct",
    "HOLD": "holders",
    "TOP10": "top10_pct",
}
SORTS = ("AGE", "CAP", "POOL", "TREND", "TX/M", "HOLD", "TOP10")
# Each other fact has a column while the list is sorted by it.
MORE_FACTS = {fact.word.upper(): name for name, fact in ALL_FACTS.items() if name not in FACTS.values()}
SPARK_WIDTH = 10
STILL_S = 1.5  # rows keep their places this long after a move, so that a coin can be caught


def _spark(coin: Listed) -> Text:
    points = coin.prices.points
    return Text(coin.prices.spark(SPARK_WIDTH), tone(points[-1][1] - points[0][1]) if points else "")


class CoinsView(View):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "open", key_display="⏎"),
        Binding("escape", "back", "back"),
        Binding("slash", "filter", "filter"),
        Binding("right,l", "list(1)", "list", key_display="←→"),
        Binding("left,h", "list(-1)", "list", show=False),
        Binding("o", "sort", "sort"),
        Binding("O", "reverse", "reverse", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._list, self._sort, self._reversed = "trending", "TX/M", False
        self._still_until_s, self._has_gates = 0.0, False
        self.came_from: str | None = None  # the screen from which the page was opened
        self._table = Table[Listed]((), lambda coin: coin.mint, id="coins", empty="Opening the book…")
        self._table.set_columns(self._columns(), self._marked)
        self._filter = Input(placeholder="a name, a symbol or an address", id="filter", compact=True)
        self._listing, self.page = Group(self._table, self._filter, id="listing"), CoinPage()

    def compose(self) -> ComposeResult:
        yield self._listing
        yield self.page

    def _columns(self) -> list[Column[Listed]]:
        return [
            Column("", 2, self._marks, left=True),
            Column("COIN", TICKER_CELLS, lambda c: Text(self.picture.name(c.mint), "bold"), left=True),
            Column("NAME", 10, lambda c: Text(label(c.name), DIM), left=True, grows=30, spare=4),
            Column("AGE", 4, lambda c: fact_text("age_s", c.age_s(self._now_ms))),
            Column("CAP", 5, lambda c: figure(c.fact("market_cap_sol"))),
            Column("POOL", 5, lambda c: figure(c.fact("liquidity_sol")), spare=1),
            Column("TREND", 7, lambda c: change(c.fact("momentum_pct"))),
            Column("", SPARK_WIDTH, _spark, left=True, spare=5),
            Column("TX/M", 5, lambda c: count(c.pace_at(self._now_ms) if c.pace else None)),
            Column("HOLD", 5, lambda c: listed_fact(c, "holders"), spare=2),
            Column("TOP10", 6, lambda c: listed_fact(c, "top10_pct"), spare=3),
            *self._sorted_fact(),
            Column("⚑", 2, lambda c: Text(f"⚑{n}" if (n := len(red_flags(c))) else "", BAD)),
            Column("GATES", 18, self._gates, left=True),
        ]

    def _sorted_fact(self) -> list[Column[Listed]]:
        if (name := MORE_FACTS.get(self._sort)) is None:
            return []
        return [Column(self._sort, max(6, len(self._sort) + 1), lambda c: listed_fact(c, name))]

    @property
    def _now_ms(self) -> int:
        return self.picture.status.now_ms

    def _marks(self, coin: Listed) -> Text:
        held, watched = coin.mint in self.picture.status.book.positions, coin.mint in self.terminal.watched
        return Text(("●" if held else "") + ("★" if watched else ""), ACCENT if held else WARN)

    def _gates(self, coin: Listed) -> Text:
        if coin.view is None:
            return UNKNOWN
        if coin.view.stale:
            return Text(coin.view.stale, WARN)
        if coin.view.gate:
            return Text(coin.view.gate.replace("unknown_", "? "), DIM)
        return Text("✓ passes", GOOD) if self._has_gates else Text("no gates", DIM)

    @property
    def mint(self) -> str | None:
        if self.page.is_open:
            return self.page.mint
        return self._table.current.mint if self._table.current else None

    @property
    def mints(self) -> Sequence[str]:
        others = () if self.page.is_open else (coin.mint for coin in self._table.on_screen)
        return list(dict.fromkeys([*filter(None, [self.mint]), *others]))

    def _in_order(self, coins: list[Listed]) -> list[Listed]:
        """A coin whose figure is unknown comes last either way. No function is called for each of them."""
        if self._sort == "TX/M":
            return sorted(coins, key=attrgetter("heat"), reverse=not self._reversed)
        ranks = self.picture.ranks[(FACTS | MORE_FACTS)[self._sort]]
        known = sorted(filter(ranks.__contains__, coins), key=ranks.__getitem__, reverse=not self._reversed)
        return [*known, *filterfalse(ranks.__contains__, coins)]

    def _chosen(self) -> list[Listed]:
        picture, typed = self.picture, self._filter.value.strip()
        if mint := address(typed):
            return [picture.listed(mint)]
        if self._list == "watchlist":
            coins = [picture.listed(mint) for mint in self.terminal.watched]
        elif self._list == "pairs":
            coins = [
                c for c in picture.coins.values() if c.view and c.view.last and c.view.last.venue == "dex"
            ]
        else:
            coins = [coin for coin in picture.coins.values() if coin.view]
        wanted = typed.removeprefix("$").casefold()
        return [c for c in coins if wanted in c.words or c.mint.startswith(typed)] if wanted else coins

    def redraw(self) -> None:
        table, typed = self._table, self._filter.value.strip()
        self._has_gates = has_gates(self.picture.status)
        if monotonic() < self._still_until_s:
            table.repaint()
        elif not self.page.is_open:
            table.empty = "No coin matches." if typed else LISTS[self._list][1]
            table.fill(self._in_order(self._chosen()))
            names = (
                Text(f"[{n}]", f"bold {ACCENT}") if n == self._list else Text(n, f"not bold {DIM}")
                for n in LISTS
            )
            set_title(
                table, Text(" ").join(names), f"{len(table.rows):,} {'match' if typed else 'listed'} · SOL"
            )
        self.show_selected()

    def on_table_moved(self) -> None:
        self._still_until_s = monotonic() + STILL_S

    def show_selected(self) -> None:
        if self.page.display:
            self.page.show(self.mint)

    @property
    def _marked(self) -> tuple[str, str]:
        return self._sort, "↑" if (self._sort == "AGE") != self._reversed else "↓"

    def _start_again(self) -> None:
        self._table.holds_on, self._still_until_s = False, 0
        self._table.set_columns(self._columns(), self._marked)
        self.terminal.redraw()

    def enter(self) -> None:
        if self.page.is_open:
            self.page.take_focus()
        else:
            super().enter()

    def open_page(self, mint: str, came_from: str | None = None) -> None:
        self.came_from = came_from
        self._listing.display = False
        self.page.open(mint)
        self.enter()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "back":
            return self.page.is_open or self._filter.display
        return self.picture.ready and not self.page.is_open and self.screen.focused is not self._filter

    def action_open(self) -> None:
        if self.mint:
            self.hold_the_cursor()
            self.open_page(self.mint)

    def action_back(self) -> None:
        if self.page.is_open:
            self.page.close()
            self._listing.display = True
        else:
            self._filter.value, self._filter.display = "", False
        if self.came_from:
            self.terminal.action_show(self.came_from)
        else:
            self.enter()
        self.terminal.redraw()
        self.refresh_bindings()

    def action_filter(self) -> None:
        self._filter.display = True
        self.screen.set_focus(self._filter)

    def on_input_changed(self) -> None:
        self._start_again()

    def on_input_submitted(self) -> None:
        self._filter.display = bool(self._filter.value)
        self.screen.set_focus(self._table)

    def action_list(self, by: int) -> None:
        names = list(LISTS)
        self._list = names[(names.index(self._list) + by) % len(names)]
        self._sort, self._reversed = LISTS[self._list][0], False
        self._start_again()

    def action_sort(self) -> None:
        titles = [*SORTS, *MORE_FACTS]
        later = (title for title in titles[titles.index(self._sort) + 1 :] if self._can_sort_by(title))
        self._sort, self._reversed = next(later, SORTS[0]), False
        self._start_again()

    def _can_sort_by(self, title: str) -> bool:
        name = MORE_FACTS.get(title)
        return name is None or not self.picture.ranks[name].keys().isdisjoint(self._table.rows)

    def action_reverse(self) -> None:
        self._reversed = not self._reversed
        self._start_again()
