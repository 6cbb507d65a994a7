"""What the app knows. The facts are the owner's; only what is drawn through time is kept here."""

from dataclasses import dataclass, field
from math import exp

from cachetools import LRUCache

from dexterm.analyst.recorded import RecordedSource
from dexterm.core.events import Line, Listing, MarketEvent, Trade
from dexterm.core.firewall import NO_TEXT, Untrusted
from dexterm.core.machine import FORGET_MS
from dexterm.core.pool import LAMPORTS_PER_SOL
from dexterm.runner.messages import CoinView, Status
from dexterm.tape.describe import short
from dexterm.tui.episodes import Episodes
from dexterm.tui.series import Series
from dexterm.tui.words import label

EPISODES_KEPT = 2_000
NAMES_KEPT = 10_000
PACE_MS = 60_000


@dataclass(slots=True, eq=False)
class Listed:
    """A coin. `view` is what the owner said of it at `told_ms`."""

    mint: str
    view: CoinView | None = None
    told_ms: int = 0
    prices: Series = field(default_factory=Series)
    pace: float = 0.0
    name: Untrusted = NO_TEXT
    symbol: Untrusted = NO_TEXT
    words: str = ""  # what a filter is matched against
    traded_ms: int = 0

    def set_name(self, name: Untrusted, symbol: Untrusted) -> None:
        self.name, self.symbol, self.words = name, symbol, f"{symbol.shown(16)} {name.shown(48)}".casefold()

    def hear(self, trade: Trade) -> None:
        self.prices.add(trade.t, trade.sol / trade.tokens)
        self.pace, self.traded_ms = self.pace_at(trade.t) + (trade.side is not None), trade.t

    def pace_at(self, now_ms: int) -> float:
        """Trades a minute, as a moving average."""
        return self.pace * exp(min(0, self.traded_ms - now_ms) / PACE_MS)

    def fact(self, name: str) -> float | None:
        return self.view.facts.get(name) if self.view else None

    def age_ms(self, now_ms: int) -> float | None:
        return None if (age_s := self.fact("age_s")) is None else age_s * 1000 + now_ms - self.told_ms


class Picture:
    def __init__(self) -> None:
        self.coins: dict[str, Listed] = {}
        self.changed: set[str] = set()  # since the owner was last asked
        self.episodes, self.equity = Episodes(EPISODES_KEPT), Series(limit=1_000)
        self.heard = RecordedSource()
        self.names: LRUCache[str, Untrusted] = LRUCache(NAMES_KEPT)  # for coins that the owner has forgotten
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
        coin, held = self.coins.get(mint), self.status.book.positions.get(mint)
        name = coin and (coin.symbol or coin.name)
        return label(name or self.names.get(mint) or (held.name if held else NO_TEXT), 16) or short(mint)

    def note_name(self, line: Line) -> None:
        if type(line) is Listing and (name := line.symbol or line.name):
            self.names[line.mint] = name

    def hear(self, line: Line) -> None:
        self.note_name(line)
        if not isinstance(line, MarketEvent):
            return self.episodes.add(line)
        self.heard.absorb(line)
        if mint := getattr(line, "mint", None):
            self.changed.add(mint)
        else:
            self.episodes.add(line)
        return self.listed(line.mint).hear(line) if type(line) is Trade else None

    def learn_status(self, status: Status) -> None:
        self._status, equity = status, status.book.equity_lamports / LAMPORTS_PER_SOL
        if not self.equity.points or self.equity.points[-1][1] != equity:
            self.equity.add(status.now_ms, equity)

    def learn(self, view: CoinView) -> None:
        coin = self.listed(view.mint)
        if (view.name or view.symbol) and (coin.name, coin.symbol) != (view.name, view.symbol):
            coin.set_name(view.name, view.symbol)
        coin.view, coin.told_ms = view, self.status.now_ms
        if view.last and not coin.prices.points:
            coin.prices.add(view.last.t, view.price)
        coin.traded_ms = coin.traded_ms or view.seen_ms

    def forget_the_dead(self) -> None:
        since_ms = self.status.now_ms - FORGET_MS
        self.coins = {mint: c for mint, c in self.coins.items() if max(c.traded_ms, c.told_ms) > since_ms}
