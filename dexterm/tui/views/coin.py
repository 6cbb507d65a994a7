"""One coin: its chart, checks, facts, holders and trades.

Beside the list it shows only what the feed has told. Opened, it also asks the look-up services.
"""

import asyncio
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, NamedTuple, cast

from msgspec import structs
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from dexterm.analyst.dossier import Dossier
from dexterm.core.events import Trade
from dexterm.core.pool import LAMPORTS_PER_SOL
from dexterm.errors import DextermError
from dexterm.home.strategies.wallet_edits import ListName
from dexterm.runner.messages import CoinDetail
from dexterm.tape.describe import short, sol_figure
from dexterm.tui import words
from dexterm.tui.chart import Chart
from dexterm.tui.faults import as_error, contained
from dexterm.tui.link import Connection
from dexterm.tui.panes import Group, Page, pane, set_title
from dexterm.tui.picture import Listed
from dexterm.tui.series import Point
from dexterm.tui.table import Column, Table
from dexterm.tui.views.coin_words import checks, fact_rows
from dexterm.tui.words import ACCENT, BAD, DIM, GOOD, WARN, figure, label, plain, stack

if TYPE_CHECKING:
    from dexterm.market.geckoterminal import Timeframe
    from dexterm.tui.app import Terminal

TIMEFRAMES: tuple["Timeframe | None", ...] = (None, "1m", "15m", "1h", "1d")
ASK_AGAIN_S = 15
ADDRESS_CELLS = 44
_ROLE_STYLES = {"followed": f"bold {ACCENT}", "avoided": f"bold {BAD}"}


class HolderRow(NamedTuple):
    wallet: str
    pct: float
    role: str = ""


@dataclass
class LookedUp:
    trades: list[Trade] = field(default_factory=list)
    detail: CoinDetail = field(default_factory=CoinDetail)
    holders: list[HolderRow] = field(default_factory=list)  # a service's, for when the feed cannot count them
    dossier: Dossier = field(default_factory=lambda: Dossier(""))
    candles: list[Point] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)


def _side(trade: Trade) -> Text:
    return Text(trade.side or "quote", {"buy": GOOD, "sell": BAD, None: DIM}[trade.side])


def _size(trade: Trade) -> Text | str:
    if trade.lamports is None:
        return words.UNKNOWN
    size = sol_figure(trade.lamports, 2)
    return size if len(size) <= 5 else figure(trade.lamports / LAMPORTS_PER_SOL)


class CoinPage(Group):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("f", "list_wallet('follow')", "follow"),
        Binding("x", "list_wallet('avoid')", "avoid"),
        Binding("tab", "app.focus_next", "pane"),
        Binding("t", "timeframe", "timeframe"),
        Binding("C", "copy_wallet", "copy wallet", show=False),
    ]

    def __init__(self) -> None:
        super().__init__(classes="beside")
        self.mint: str | None = None
        self._found, self._timeframe = LookedUp(), TIMEFRAMES[0]
        traded: list[Column[Trade]] = [
            Column("AGO", 4, lambda trade: Text(words.span(self._link.picture.status.now_ms - trade.t), DIM)),
            Column("SIDE", 5, _side, left=True),
            Column("SOL", 5, _size),
            Column("CAP", 6, lambda trade: figure(self._coin.cap_at(trade.pool.price)), spare=1),
            Column(
                "WALLET", 9, lambda trade: short(trade.wallet) if trade.wallet else "", left=True, spare=2
            ),
            Column("", 8, lambda trade: self._role(trade.wallet), left=True, spare=3),
        ]
        held: list[Column[HolderRow]] = [
            Column("SHARE", 5, lambda each: f"{each.pct:.{1 if each.pct < 99.95 else 0}f}%"),
            Column("WALLET", 9, self._address, left=True, grows=ADDRESS_CELLS - 9),
            Column("", 8, lambda each: self._role(each.wallet, each.role), left=True),
        ]
        known: list[Column[tuple[str, Text]]] = [
            Column("", 16, lambda row: Text(row[0], DIM), left=True, grows=20),
            Column("", 9, lambda row: row[1]),
        ]
        self._chart, self._checks = Chart(id="price"), Page(id="checks")
        self._facts = Table(known, lambda row: row[0], id="facts", kind="aside")
        self._holders = Table(held, lambda each: each.wallet, id="holders", empty="Unknown.", kind="aside")
        self._trades = Table(traded, lambda trade: trade, id="trades", empty="None seen yet.", kind="aside")
        self._allow_focus(allowed=False)

    def compose(self) -> ComposeResult:
        yield from (self._chart, pane(self._checks, "CHECKS"), pane(self._facts, "FACTS"))
        yield from (pane(self._holders, "HOLDERS"), pane(self._trades, "TRADES"))

    @property
    def _terminal(self) -> "Terminal":
        return cast("Terminal", self.app)

    @property
    def _link(self) -> Connection:
        return self._terminal.link

    @property
    def _coin(self) -> Listed:
        return self._link.picture.listed(self.mint) if self.mint else Listed("")

    @property
    def _wallet(self) -> str | None:
        """The one under the cursor."""
        if self._holders.has_focus and self._holders.current:
            return self._holders.current.wallet
        return self._trades.current.wallet if self._trades.has_focus and self._trades.current else None

    @property
    def is_open(self) -> bool:
        return not self.has_class("beside")

    def _allow_focus(self, *, allowed: bool) -> None:
        for each in (self._checks, self._facts, self._holders, self._trades):
            each.can_focus = allowed

    def open(self, mint: str) -> None:
        self.remove_class("beside")
        self._allow_focus(allowed=True)
        self.show(mint)
        self._look_up()

    def close(self) -> None:
        self.add_class("beside")
        self._allow_focus(allowed=False)
        self._timeframe = None
        self.workers.cancel_group(self, "look-ups")

    def take_focus(self) -> None:
        self.screen.set_focus(self._holders)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._link.lookups is not None if action == "timeframe" else self._wallet is not None

    def action_list_wallet(self, name: ListName) -> None:
        assert self._wallet, "check_action"
        self._holders.holds_on = True
        self._terminal.following.toggle(self._wallet, name)

    def action_copy_wallet(self) -> None:
        assert self._wallet, "check_action"
        self._terminal.copy_address(self._wallet)

    def action_timeframe(self) -> None:
        self._timeframe = TIMEFRAMES[(TIMEFRAMES.index(self._timeframe) + 1) % len(TIMEFRAMES)]
        self._found.candles = []
        self._look_up()
        self._draw()

    def show(self, mint: str | None) -> None:
        if mint != self.mint:
            self.mint, self._found = mint, LookedUp()
            self._holders.holds_on = self._trades.holds_on = False
            self._checks.scroll_home(animate=False, immediate=True)
            self.workers.cancel_group(self, "look-ups")
        self._read()

    @work(group="feed", exclusive=True)
    async def _read(self) -> None:
        coin, found, client = self._coin, self._found, self._link.client
        with contained(self._terminal.flash):
            try:
                if coin.mint:
                    found.trades, found.detail = (
                        await client.trades(coin.mint),
                        await client.detail(coin.mint),
                    )
            except DextermError:
                return  # the link says what became of the owner
            first_ms = coin.prices.points[0][0] if coin.prices.points else float("inf")
            coin.prices.points[:0] = [(each.t, each.pool.price) for each in found.trades if each.t < first_ms]
            self._draw()

    @work(group="look-ups", exclusive=True)
    async def _look_up(self) -> None:
        link, mint, found = self._link, self._coin.mint, self._found

        async def dossier() -> None:
            await link.client.watch([mint])
            found.dossier = await link.source.dossier(mint)

        async def holders() -> None:
            if link.lookups:
                report = await link.lookups.report(mint)
                roles = {each.wallet: "insider" for each in report.top_holders if each.insider}
                roles[report.creator or ""] = "creator"
                found.holders = [
                    HolderRow(h.wallet, h.pct, roles.get(h.wallet, "")) for h in report.top_holders
                ]

        async def candles() -> None:
            if (timeframe := self._timeframe) and link.lookups:
                if (pair := (await link.lookups.pairs([mint])).get(mint)) is None:
                    raise DextermError("No service has candles of this coin yet.")
                found.candles = sorted(
                    (c.start_ms, c.close) for c in await link.lookups.candles(pair.address, timeframe)
                )

        await self._terminal.pauses.give_way()  # the page is drawn first
        with contained(self._terminal.flash):
            self._terminal.following.read()
        while True:
            results = await asyncio.gather(dossier(), holders(), candles(), return_exceptions=True)
            found.missing = [as_error(each).cause for each in results if isinstance(each, Exception)]
            with contained(self._terminal.flash):
                self._draw()
            await asyncio.sleep(ASK_AGAIN_S if link.lookups else 1)

    def _address(self, holding: HolderRow) -> str:
        return holding.wallet if self._holders.width_of("WALLET") >= ADDRESS_CELLS else short(holding.wallet)

    def _role(self, wallet: str | None, told: str = "") -> Text:
        is_creator = wallet and self._coin.view and wallet == self._coin.view.creator
        role = self._terminal.following.marks.get(wallet or "") or ("creator" if is_creator else told)
        return Text(role, _ROLE_STYLES.get(role, WARN))

    def _draw(self) -> None:
        coin, found, picture, following = (
            self._coin,
            self._found,
            self._link.picture,
            self._terminal.following,
        )
        self._draw_chart()
        gaps = [*found.dossier.gaps, *found.missing]  # one of which may quote another
        gaps = [gap for number, gap in enumerate(gaps) if gap not in " ".join(gaps[:number])]
        dossier = structs.replace(found.dossier, gaps=tuple(gaps))
        self._checks.show(stack(checks(picture, coin, found.detail, dossier)) if coin.mint else Text())
        self._facts.fill(list(fact_rows(coin, dossier, picture.status.now_ms)) if coin.mint else [])
        self._trades.fill(([trade for trade in found.trades if trade.side] or found.trades)[::-1])
        self._holders.fill([HolderRow(*each) for each in found.detail.holders.items()] or found.holders)
        set_title(
            self._holders, "HOLDERS", f"lists of {plain(following.strategy)}" if following.marks else ""
        )
        if self.is_open:
            self.refresh_bindings()

    def _draw_chart(self) -> None:
        coin, found, picture = self._coin, self._found, self._link.picture
        name = label(coin.name or found.dossier.name, 32)
        title = Text.assemble(picture.name(coin.mint), (f" {name}", f"not bold {DIM}")) if coin.mint else ""
        if self._timeframe:
            set_title(self._chart, title, f"price, USD · {self._timeframe} candles")
            self._chart.plot(found.candles, found.candles[-1][0] if found.candles else 0)
            return
        set_title(self._chart, title, "cap, SOL")
        fills, scale = [fill for fill in picture.episodes.fills if fill.mint == coin.mint], coin.cap_at(1)
        caps = [(t, price * scale) for t, price in coin.prices.points] if scale else []
        self._chart.plot(caps, max([picture.status.now_ms, *(t for t, _ in caps[-1:])]), fills)
