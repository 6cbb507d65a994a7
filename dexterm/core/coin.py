"""What is known of one coin. A fact that its feed cannot tell is None, never zero."""

from bisect import bisect_right
from collections.abc import Callable
from math import inf
from typing import Literal

from msgspec import field, structs

from dexterm.core.events import Listing, Lookup, Trade
from dexterm.core.firewall import NO_TEXT, Untrusted
from dexterm.core.pool import CURVE_START_SOL, CURVE_SUPPLY, LAMPORTS_PER_SOL
from dexterm.core.price import Priced


class Coin(Priced):
    mint: str
    seen_ms: int
    window_ms: int
    name: Untrusted = NO_TEXT
    symbol: Untrusted = NO_TEXT
    creator: str | None = None
    born_ms: int | None = None
    supply: int = CURVE_SUPPLY

    last: Trade | None = None
    interrupted: bool = False  # nothing has come since its feed was lost
    history: list[tuple[int, float, int, int]] = field(default_factory=list)  # time, price, buys, sells
    buys: int = 0
    sells: int = 0
    balances: dict[str, int] | None = None  # None unless every trade was seen
    unmatched_units: int = 0
    creator_sells: int = 0
    creator_sold_ms: int | None = None
    looked_up: dict[str, float] = field(default_factory=dict)

    stage: Literal["watching", "deciding", "done"] = "watching"
    obstacle: str = "no_trades"  # what last kept it from being a candidate
    asks: dict[str, int] = field(default_factory=dict)
    waits: int = 0

    def describe(self, listing: Listing) -> None:
        self.name = listing.name or self.name
        self.symbol = listing.symbol or self.symbol
        self.creator = listing.creator or self.creator
        self.supply = listing.supply
        if listing.born_ms is not None:
            self.born_ms = listing.born_ms
        if listing.launch and self.last is None:
            self.born_ms = listing.t if listing.born_ms is None else listing.born_ms
            self.balances = {}
            self.looked_up["authorities"] = 0  # the launch program revokes both

    def learn(self, lookup: Lookup) -> None:
        found = structs.asdict(lookup).items()
        self.looked_up.update({fact: value for fact, value in found if fact in FACTS and value is not None})

    @property
    def label(self) -> Untrusted:
        return self.name or self.symbol

    @property
    def stale(self) -> Literal["feed_gap", "migrating"] | None:
        """Why there is no price to trade at."""
        return "migrating" if self.migrating else "feed_gap" if self.interrupted else None

    def absorb(self, trade: Trade) -> bool:
        """Take in a trade, and say whether its price was believed."""
        self.seen_ms = trade.t
        if not self.believe(trade):
            return False
        if trade.side is not None:
            self._count(trade)
        elif self.balances and trade.venue == "dex":
            self.balances = None
        self.last, self.interrupted = trade, False
        self.history.append((trade.t, self.price, self.buys, self.sells))
        return True

    def _count(self, trade: Trade) -> None:
        buying = trade.side == "buy"
        if buying:
            self.buys += 1
        else:
            self.sells += 1
            if trade.wallet is not None and trade.wallet == self.creator:
                self.creator_sells += 1
                self.creator_sold_ms = trade.t
        if self.balances is None:
            return
        if trade.wallet is None or trade.units is None:
            self.balances = None
            return
        balance = self.balances.pop(trade.wallet, 0) + (trade.units if buying else -trade.units)
        if balance > 0:
            self.balances[trade.wallet] = balance
        else:
            # Tokens that came by transfer: past 1% of the supply the estimate is worthless.
            self.unmatched_units -= balance
            if self.unmatched_units * 100 > self.supply:
                self.balances = None

    def lose_track(self) -> None:
        """Trades were missed, so nothing counted from them can be relied on."""
        self.interrupted = True
        self.balances = None
        self.history.clear()
        self.looked_up = {fact: value for fact, value in self.looked_up.items() if fact == "authorities"}

    def window_start(self, now_ms: int) -> int:
        """The index of the last mark before the window opened, or else of the first."""
        return max(0, bisect_right(self.history, (now_ms - self.window_ms, inf)) - 1)


def _age_s(coin: Coin, now_ms: int) -> float | None:
    return None if coin.born_ms is None else (now_ms - coin.born_ms) / 1000


def _market_cap_sol(coin: Coin, now_ms: int) -> float | None:
    return coin.price * coin.supply / LAMPORTS_PER_SOL if coin.last else None


def _liquidity_sol(coin: Coin, now_ms: int) -> float | None:
    if (last := coin.last) is None:
        return None
    if last.real_sol is not None:
        return last.real_sol / LAMPORTS_PER_SOL
    return max(0, last.sol - (CURVE_START_SOL if last.venue == "curve" else 0)) / LAMPORTS_PER_SOL


def _momentum_pct(coin: Coin, now_ms: int) -> float | None:
    history = coin.history
    whole_window = bool(history) and history[0][0] <= now_ms - coin.window_ms
    if not whole_window and (len(history) < 2 or "momentum_pct" in coin.looked_up):
        return coin.looked_up.get("momentum_pct")
    return (coin.price / history[coin.window_start(now_ms)][1] - 1) * 100


def _buy_ratio(coin: Coin, now_ms: int) -> float | None:
    if coin.last is None or coin.last.side is None or len(coin.history) < 2:
        return coin.looked_up.get("buy_ratio")
    _, _, buys, sells = coin.history[coin.window_start(now_ms)]
    return (coin.buys - buys) / max(1, coin.sells - sells)


def _holders(coin: Coin, now_ms: int) -> float | None:
    return len(coin.balances) if coin.balances else coin.looked_up.get("holders")


def _creator_sells(coin: Coin, now_ms: int) -> float | None:
    return coin.creator_sells if coin.creator_sells or (coin.creator and coin.balances) else None


def _creator_pct(coin: Coin, now_ms: int) -> float | None:
    if not coin.balances or coin.creator is None:
        return coin.looked_up.get("creator_pct")
    return coin.balances.get(coin.creator, 0) * 100 / coin.supply


def _top10_pct(coin: Coin, now_ms: int) -> float | None:
    if not coin.balances:
        return coin.looked_up.get("top10_pct")
    return sum(sorted(coin.balances.values())[-10:]) * 100 / coin.supply


def _authorities(coin: Coin, now_ms: int) -> float | None:
    return coin.looked_up.get("authorities")


Reader = Callable[[Coin, int], float | None]

# Cheapest first, since gates stop at the first that fails.
FACTS: dict[str, Reader] = {
    "age_s": _age_s,
    "market_cap_sol": _market_cap_sol,
    "liquidity_sol": _liquidity_sol,
    "momentum_pct": _momentum_pct,
    "buy_ratio": _buy_ratio,
    "holders": _holders,
    "creator_sells": _creator_sells,
    "creator_pct": _creator_pct,
    "authorities": _authorities,
    "top10_pct": _top10_pct,
}
Facts = dict[str, float | None]


def facts(coin: Coin, now_ms: int) -> Facts:
    return {fact: read(coin, now_ms) for fact, read in FACTS.items()}
