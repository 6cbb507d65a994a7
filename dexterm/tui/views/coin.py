"""One coin: its chart, facts, red flags, trades and holders.

Beside the list it shows only what the feed has told. Opened, it also asks the look-up services.
"""

import asyncio
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, cast

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container

from dexterm.analyst.dossier import Dossier, Figures, from_core
from dexterm.core.events import Trade
from dexterm.core.facts import ALL_FACTS
from dexterm.core.firewall import NO_TEXT
from dexterm.errors import DextermError
from dexterm.tape.describe import short, sol_figure
from dexterm.tui import words
from dexterm.tui.chart import Chart
from dexterm.tui.link import Connection
from dexterm.tui.panes import Page, Words, pane, set_title
from dexterm.tui.picture import Listed
from dexterm.tui.series import Point
from dexterm.tui.table import Column, Table
from dexterm.tui.words import BAD, DIM, GOOD, WARN, change, count, figure, label, prose, stack

if TYPE_CHECKING:
    from dexterm.market.geckoterminal import Timeframe
    from dexterm.tui.app import Terminal

TIMEFRAMES: tuple["Timeframe | None", ...] = (None, "1m", "15m", "1h", "1d")
ASK_AGAIN_S = 15
_LEADING_FACTS = (
    "market_cap_sol",
    "liquidity_sol",
    "momentum_pct",
    "buy_ratio",
    "holders",
    "top10_pct",
    "creator_pct",
    "age_s",
)


def fact_text(name: str, value: float | None) -> Text:
    return words.UNKNOWN if value is None else Text(ALL_FACTS[name].shown(value))


def red_flags(coin: Listed) -> tuple[str, ...]:
    return Dossier(coin.mint, facts=from_core(coin.view.facts)).red_flags if coin.view else ()


def gates(coin: Listed) -> Text:
    if coin.view is None:
        return words.UNKNOWN
    return Text(coin.view.gate, DIM) if coin.view.gate else Text("✓ passes", GOOD)


@dataclass
class LookedUp:
    trades: list[Trade] = field(default_factory=list)
    holders: list[Figures] = field(default_factory=list)
    dossier: Dossier | None = None
    candles: list[Point] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)


def _side(trade: Trade) -> Text:
    return Text(trade.side or "quote", {"buy": GOOD, "sell": BAD, None: DIM}[trade.side])


def _size(trade: Trade) -> Text | str:
    return words.UNKNOWN if trade.lamports is None else sol_figure(trade.lamports, 3)


def _holder(holder: Figures) -> Text:
    share = holder["share_pct"] or 0
    role = "creator" if holder.get("is_creator") else ("insider" if "is_insider" in holder else "")
    return Text.assemble(f"{share:5.1f}% ", words.gauge(share / 20, 8), (f" {role}", WARN), no_wrap=True)


class CoinPage(Container):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("t", "timeframe", "timeframe")]

    def __init__(self) -> None:
        super().__init__(classes="beside")
        self.mint: str | None = None
        self._found, self._timeframe = LookedUp(), TIMEFRAMES[0]
        columns: list[Column[Trade]] = [
            Column("AGO", 4, lambda trade: Text(words.span(self._link.picture.status.now_ms - trade.t), DIM)),
            Column("SIDE", 5, _side, left=True),
            Column("SOL", 8, _size),
            Column("CAP", 6, lambda trade: figure(self._cap(trade.pool.price)), spare=1),
            Column("WALLET", 9, self._wallet, left=True, spare=2),
        ]
        self._chart, self._trades = Chart(id="price"), Table(columns, id, id="trades", empty="None seen yet.")
        self._facts, self._holders, self._flags = Page(id="facts"), Words(id="holders"), Page(id="flags")
        self._trades.can_focus = self._flags.can_focus = self._facts.can_focus = False

    def compose(self) -> ComposeResult:
        yield from (self._chart, pane(self._facts, "FACTS"), pane(self._flags, "RED FLAGS"))
        yield from (pane(self._trades, "TRADES"), pane(self._holders, "HOLDERS"))

    @property
    def _link(self) -> Connection:
        return cast("Terminal", self.app).link

    @property
    def _coin(self) -> Listed:
        return self._link.picture.listed(self.mint) if self.mint else Listed("")

    @property
    def is_open(self) -> bool:
        return not self.has_class("beside")

    def open(self, mint: str) -> None:
        self.remove_class("beside")
        self._flags.can_focus = True
        self.show(mint)
        self._look_up()

    def close(self) -> None:
        self.add_class("beside")
        self._timeframe, self._flags.can_focus = None, False
        self.workers.cancel_group(self, "look-ups")

    def take_focus(self) -> None:
        self.screen.set_focus(self._flags)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._link.lookups is not None

    def action_timeframe(self) -> None:
        self._timeframe = TIMEFRAMES[(TIMEFRAMES.index(self._timeframe) + 1) % len(TIMEFRAMES)]
        self._found.candles = []
        self._look_up()
        self._draw()

    def show(self, mint: str | None) -> None:
        if mint != self.mint:
            self.mint, self._found = mint, LookedUp()
            self.workers.cancel_group(self, "look-ups")
        self._read()

    @work(group="feed", exclusive=True)
    async def _read(self) -> None:
        coin, found = self._coin, self._found
        try:
            found.trades = await self._link.client.trades(coin.mint) if coin.mint else []
        except DextermError:
            return  # the link says what became of the owner
        first_ms = coin.prices.points[0][0] if coin.prices.points else float("inf")
        coin.prices.points[:0] = [(trade.t, trade.pool.price) for trade in found.trades if trade.t < first_ms]
        self._draw()

    @work(group="look-ups", exclusive=True)
    async def _look_up(self) -> None:
        link, mint, found = self._link, self._coin.mint, self._found

        async def dossier() -> None:
            await link.client.watch([mint])
            found.dossier = await link.source.dossier(mint)

        async def holders() -> None:
            counted = link.picture.heard.holders(mint) if self._coin.pace else None
            found.holders = (counted and await counted) or await link.source.holders(mint)

        async def candles() -> None:
            if (timeframe := self._timeframe) and link.lookups:
                if (pair := (await link.lookups.pairs([mint])).get(mint)) is None:
                    raise DextermError("No service has candles of this coin yet.")
                found.candles = sorted(
                    (c.start_ms, c.close) for c in await link.lookups.candles(pair.address, timeframe)
                )

        while True:
            results = await asyncio.gather(dossier(), holders(), candles(), return_exceptions=True)
            for fault in (each for each in results if each and not isinstance(each, DextermError)):
                raise fault
            found.missing = [each.cause for each in results if isinstance(each, DextermError)]
            self._draw()
            await asyncio.sleep(ASK_AGAIN_S if link.lookups else 1)

    def _cap(self, price: float) -> float | None:
        view = self._coin.view
        return price / view.price * cap if view and (cap := view.facts["market_cap_sol"]) else None

    def _wallet(self, trade: Trade) -> Text:
        if trade.wallet and self._coin.view and trade.wallet == self._coin.view.creator:
            return Text("creator", WARN)
        return Text(short(trade.wallet) if trade.wallet else "", DIM)

    def _draw(self) -> None:
        coin, found, picture = self._coin, self._found, self._link.picture
        name = label(coin.name or (found.dossier and found.dossier.name) or NO_TEXT, 32)
        title = Text.assemble(picture.name(coin.mint), (f" {name}", f"not bold {DIM}")) if coin.mint else ""
        if self._timeframe:
            set_title(self._chart, title, f"price, USD · {self._timeframe} candles")
            self._chart.plot(found.candles, 0)
        else:
            set_title(self._chart, title, "cap, SOL")
            fills, scale = [fill for fill in picture.episodes.fills if fill.mint == coin.mint], self._cap(1)
            caps = [(t, price * scale) for t, price in coin.prices.points] if scale else []
            self._chart.plot(caps, picture.status.now_ms, fills)
        self._facts.show(self._describe() if coin.mint else Text())
        self._flags.show(self._warn() if coin.mint else Text())
        self._trades.fill(found.trades[::-1])
        self._holders.show(
            stack(map(_holder, found.holders)) or Text("Unknown: not every trade was seen.", DIM)
        )

    def _describe(self) -> Text:
        coin, status, dossier = self._coin, self._link.picture.status, self._found.dossier
        held, age_ms = status.book.positions.get(coin.mint), coin.age_ms(status.now_ms)

        def fact(name: str) -> float | None:
            value = coin.fact(name)
            return dossier.facts.get(name) if value is None and dossier else value

        def money(name: str) -> Text:
            in_sol = fact(f"{name}_sol")
            return figure(fact(f"{name}_usd"), " USD") if in_sol is None else figure(in_sol, " SOL")

        position = held and Text.assemble(sol_figure(held.value_lamports, 2), " ", words.gain(held))
        rows: list[tuple[str, Text | str]] = [
            *([("held", position)] if position else []),
            ("cap", money("market_cap")),
            ("pool", money("liquidity")),
            ("trend", change(fact("momentum_pct"))),
            ("buy/sell", figure(fact("buy_ratio"), "x")),
            ("holders", count(fact("holders"))),
            ("top 10", figure(fact("top10_pct"), "%")),
            ("creator", figure(fact("creator_pct"), "%")),
            ("age", words.UNKNOWN if age_ms is None else words.span(age_ms)),
            ("gates", gates(coin)),
        ]
        others = (each for each in ALL_FACTS.values() if each.name not in _LEADING_FACTS)
        rows += [(each.word[:8], fact_text(each.name, fact(each.name))) for each in others]
        return words.pairs(rows, 9)

    def _warn(self) -> Text:
        coin, dossier = self._coin, self._found.dossier or Dossier("")
        flags = dict.fromkeys([*red_flags(coin), *dossier.red_flags])
        rows = [Text(f"⚑ {flag}", BAD) for flag in flags] or [Text("None in what is known.", DIM)]
        if coin.view and coin.view.stale:
            rows.append(Text(f"! no fresh price: {coin.view.stale}", WARN))
        rows += [Text(f"! {label(risk, 160)}", WARN) for risk in dossier.risks]
        rows += [prose(f"? {gap}", DIM) for gap in dict.fromkeys([*dossier.gaps, *self._found.missing])]
        if dossier.description:
            rows.append(Text(f"\n“{label(dossier.description, 400)}”", f"italic {DIM}"))
        return stack(rows)
