"""A market read from the core's own events: a tape, or a feed that is still playing."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from heapq import nlargest

from cachetools import LRUCache

from dexterm.analyst.dossier import Dossier, Figures, from_core, known
from dexterm.analyst.source import MAX_ROWS, Period, Ranking, Source
from dexterm.core.coin import Coin
from dexterm.core.events import Gap, Hole, Listing, Lookup, MarketEvent, Migration, Trade
from dexterm.core.facts import all_facts, doubts
from dexterm.core.memory import Memory
from dexterm.core.pool import LAMPORTS_PER_SOL
from dexterm.errors import DextermError

WINDOW_MS = 300_000
MAX_COINS = 20_000
PERIODS_MS: dict[Period, int] = {"1m": 60_000, "5m": 300_000, "1h": 3_600_000, "1d": 86_400_000}


@dataclass
class _Story:
    """A coin, and what the analyst wants of its past that the core has no use for."""

    coin: Coin
    trades: deque[Trade] = field(default_factory=lambda: deque(maxlen=MAX_ROWS))
    minutes: dict[int, tuple[float, float, float, float]] = field(default_factory=dict)
    deepest: int = 0

    def absorb(self, trade: Trade) -> None:
        coin = self.coin
        if not coin.absorb(trade):
            return
        if trade.side:
            self.trades.append(trade)
        if trade.venue == "dex":
            self.deepest = max(self.deepest, trade.pool.depth)
        cap = coin.price * coin.supply / LAMPORTS_PER_SOL
        _extend(self.minutes, trade.t - trade.t % PERIODS_MS["1m"], (cap, cap, cap, cap))


def _extend(
    candles: dict[int, tuple[float, float, float, float]], start: int, part: tuple[float, float, float, float]
) -> None:
    first, high, low, _ = candles.get(start, part)
    candles[start] = (first, max(high, part[1]), min(low, part[2]), part[3])


class RecordedSource(Source):
    def __init__(self, events: Iterable[MarketEvent] = (), about: str = "") -> None:
        self.about = about
        self._now_ms = 0
        self._stories: LRUCache[str, _Story] = LRUCache(MAX_COINS)
        self._memory = Memory()
        self._recent: dict[str, Coin] = {}  # the coins that may have trades still to forget
        self._tidy_at_ms = 0
        for event in events:
            self.absorb(event)

    def absorb(self, event: MarketEvent) -> None:
        self._now_ms = max(self._now_ms, event.t)
        if self._now_ms >= self._tidy_at_ms:
            self._tidy()
        if isinstance(event, Gap):
            for each in list(self._stories.values()):
                each.coin.cross(event)
            return
        if (story := self._stories.get(event.mint)) is None:
            story = self._stories[event.mint] = _Story(Coin(event.mint, event.t, WINDOW_MS))
        coin = self._recent[event.mint] = story.coin
        self._memory.apply(event)
        match event:
            case Trade():
                story.absorb(event)
            case Hole():
                coin.miss(event)
            case Listing():
                coin.describe(event)
                coin.recall(self._memory)
            case Lookup():
                coin.learn(event)
            case Migration() if coin.last is None or coin.last.venue == "curve":
                coin.migrating = True
                coin.lose_track()

    def _tidy(self) -> None:
        """Most coins fall silent within minutes, and would otherwise keep their last trades for good."""
        for coin in self._recent.values():
            coin.forget(self._now_ms)
        since_ms = self._now_ms - WINDOW_MS
        self._recent = {mint: coin for mint, coin in self._recent.items() if coin.seen_ms > since_ms}
        self._tidy_at_ms = self._now_ms + WINDOW_MS

    def _story(self, mint: str) -> _Story:
        if mint not in self._stories:
            raise DextermError("This recorded market has no coin with that mint.", "Check the address.")
        return self._stories[mint]

    def _dossier(self, story: _Story) -> Dossier:
        coin, last = story.coin, story.coin.last
        more = {
            "buys": coin.buys if story.trades else None,
            "sells": coin.sells if story.trades else None,
            "idle_s": (self._now_ms - coin.seen_ms) // 1000,
            "liquidity_pulled_pct": 100 - last.pool.depth * 100 // max(1, story.deepest)
            if last and last.venue == "dex"
            else None,
        }
        facts = from_core(all_facts(coin, self._now_ms), doubts(coin, self._now_ms))
        return Dossier(coin.mint, coin.name, coin.symbol, facts | known(more))

    def _first(self, stories: Iterable[_Story], rank: Callable[[Coin], object]) -> list[Dossier]:
        best = nlargest(MAX_ROWS, stories, key=lambda story: (rank(story.coin), story.coin.mint))
        return [self._dossier(story) for story in best]

    def _activity(self, coin: Coin) -> tuple[int, int]:
        return len(coin.history) - coin.window_start(self._now_ms), coin.seen_ms

    async def dossier(self, mint: str) -> Dossier:
        return self._dossier(self._story(mint))

    async def coins(self, ranking: Ranking) -> list[Dossier]:
        traded = (story for story in self._stories.values() if story.coin.last)
        return self._first(
            traded, self._activity if ranking == "trending" else lambda coin: coin.born_ms or 0
        )

    async def search(self, words: str) -> list[Dossier]:
        wanted = words.strip().removeprefix("$").casefold()

        def matches(story: _Story) -> bool:
            coin = story.coin
            return wanted in f"{coin.name.shown()}\n{coin.symbol.shown()}\n{coin.mint}".casefold()

        return self._first(filter(matches, self._stories.values()), self._activity)

    async def candles(self, mint: str, period: Period) -> list[Figures]:
        candles: dict[int, tuple[float, float, float, float]] = {}
        for start, minute in self._story(mint).minutes.items():
            _extend(candles, start - start % PERIODS_MS[period], minute)
        names = [f"{part}_cap_sol" for part in ("open", "high", "low", "close")]
        return [
            {"ago_s": (self._now_ms - start) // 1000, **dict(zip(names, candle, strict=True))}
            for start, candle in list(candles.items())[-MAX_ROWS:]
        ]

    async def trades(self, mint: str) -> list[Figures]:
        return [
            {
                "ago_s": (self._now_ms - trade.t) // 1000,
                f"{trade.side}_sol": None if trade.lamports is None else trade.lamports / LAMPORTS_PER_SOL,
            }
            for trade in reversed(self._story(mint).trades)
        ]

    async def holders(self, mint: str) -> list[Figures]:
        coin = self._story(mint).coin
        largest = nlargest(MAX_ROWS, (coin.balances or {}).items(), key=lambda holding: holding[1])
        return [
            {"share_pct": units * 100 / coin.supply, **({"is_creator": 1} if wallet == coin.creator else {})}
            for wallet, units in largest
        ]
