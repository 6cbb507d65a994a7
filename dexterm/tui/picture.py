"""What the app knows. The facts are the owner's; only what is drawn through time is kept here."""

from dataclasses import dataclass, field
from math import exp, inf, log

from dexterm.core.events import Line, Listing, MarketEvent, Trade
from dexterm.core.facts import ALL_FACTS, Facts
from dexterm.core.firewall import NO_TEXT, Untrusted
from dexterm.core.machine import FORGET_MS
from dexterm.core.pool import LAMPORTS_PER_SOL
from dexterm.runner.messages import CoinView, Status
from dexterm.tape.report.funnel import FunnelStep
from dexterm.tui.episodes import Episodes
from dexterm.tui.series import Series
from dexterm.tui.tickers import Tickers

EPISODES_KEPT = 2_000
PACE_MS = 60_000


@dataclass(slots=True, eq=False)
class Listed:
    """A coin. `view` is what the owner said of it at `told_ms`."""

    mint: str
    view: CoinView | None = None
    facts: Facts = field(default_factory=dict)  # the view's
    told_ms: int = 0
    prices: Series = field(default_factory=Series)
    pace: float = 0.0
    heat: float = -inf  # ranks coins as their pace does, at any time
    name: Untrusted = NO_TEXT
    symbol: Untrusted = NO_TEXT
    words: str = ""  # what a filter is matched against
    traded_ms: int = 0

    def hear(self, trade: Trade) -> None:
        self.prices.add(trade.t, trade.sol / trade.tokens)
        self.pace, self.traded_ms = self.pace_at(trade.t) + (trade.side is not None), trade.t
        self.heat = log(self.pace) + trade.t / PACE_MS if self.pace else -inf

    def pace_at(self, now_ms: int) -> float:
        """Trades a minute, as a moving average."""
        return self.pace * exp(min(0, self.traded_ms - now_ms) / PACE_MS)

    def fact(self, name: str) -> float | None:
        return self.facts.get(name)

    def age_s(self, now_ms: int) -> float | None:
        return None if (age_s := self.fact("age_s")) is None else age_s + (now_ms - self.told_ms) / 1000

    def cap_at(self, price: float) -> float | None:
        """Its market cap in SOL, were that its price."""
        return price / self.view.price * cap if self.view and (cap := self.fact("market_cap_sol")) else None


class Picture:
    def __init__(self) -> None:
        self.coins: dict[str, Listed] = {}
        self.changed: dict[str, None] = {}  # since the owner was last asked
        # For each fact, what ranks the coins that have it. Reading it from each coin is far slower.
        self.ranks: dict[str, dict[Listed, float]] = {name: {} for name in ALL_FACTS}
        self.episodes, self.equity = Episodes(EPISODES_KEPT), Series(limit=1_000)
        self.funnel: list[FunnelStep] = []
        self._tickers = Tickers()
        self._status: Status | None = None

    @property
    def ready(self) -> bool:
        return self._status is not None

    @property
    def status(self) -> Status:
        assert self._status, "nothing is drawn before the owner has answered"
        return self._status

    def listed(self, mint: str) -> Listed:
        if mint not in self.coins:
            self.coins[mint] = Listed(mint)
        return self.coins[mint]

    def name(self, mint: str) -> str:
        return self._tickers.name(mint)

    def set_name(self, mint: str, name: Untrusted, symbol: Untrusted) -> None:
        coin = self.listed(mint)
        coin.name, coin.symbol, coin.words = name, symbol, f"{symbol.shown(16)} {name.shown(48)}".casefold()
        self._tickers.note(mint, symbol or name)

    def note_name(self, line: Line) -> None:
        if type(line) is Listing:
            self._tickers.note(line.mint, line.symbol or line.name)

    def hear(self, line: Line) -> None:
        if type(line) is Trade:
            self.listed(line.mint).hear(line)
        self.note_name(line)
        if isinstance(line, MarketEvent) and (mint := getattr(line, "mint", None)):
            self.changed[mint] = None
        else:
            self.episodes.add(line)

    def learn_status(self, status: Status) -> None:
        self._status, equity = status, status.book.equity_lamports / LAMPORTS_PER_SOL
        if not self.equity.points or self.equity.points[-1][1] != equity:
            self.equity.add(status.now_ms, equity)
        for mint, held in status.book.positions.items():
            if mint not in self._tickers:
                self._tickers.note(mint, held.name)

    def learn(self, mint: str, view: CoinView | None) -> None:
        coin = self.listed(mint)
        coin.view, coin.facts, coin.told_ms = view, view.facts if view else {}, self.status.now_ms
        self._rank(coin)
        if view is None:
            return
        if (view.name or view.symbol) and (coin.name, coin.symbol) != (view.name, view.symbol):
            self.set_name(mint, view.name, view.symbol)
        if view.last and not coin.prices.points:
            coin.prices.add(view.last.t, view.price)
        coin.traded_ms = coin.traded_ms or view.seen_ms

    def _rank(self, coin: Listed) -> None:
        for name, ranks in self.ranks.items():
            if (value := coin.facts.get(name)) is None:
                ranks.pop(coin, None)
            else:  # each age was told at its own time, so ages rank by birth
                ranks[coin] = coin.told_ms - 1000 * value if name == "age_s" else value

    def forget_the_dead(self) -> None:
        since_ms = self.status.now_ms - FORGET_MS
        for coin in [c for c in self.coins.values() if c.traded_ms <= since_ms and c.told_ms <= since_ms]:
            del self.coins[coin.mint]
            for ranks in self.ranks.values():
                ranks.pop(coin, None)
