"""What is known of one coin. A fact that its feed cannot tell is None, never zero."""

from bisect import bisect_left, bisect_right, insort
from operator import attrgetter
from typing import Literal

from msgspec import Struct, field, structs

from dexterm.core.chain import hole_before, same, tokens_before
from dexterm.core.events import Gap, Hole, Listing, Lookup, Past, Trade
from dexterm.core.firewall import NO_TEXT, Untrusted
from dexterm.core.flow import Flow
from dexterm.core.group import Group
from dexterm.core.holes import Unseen, count_like, seller
from dexterm.core.launch import Launch
from dexterm.core.memory import Memory
from dexterm.core.pool import CURVE_START_SOL, CURVE_START_TOKENS, CURVE_SUPPLY
from dexterm.core.price import Priced

_TIME = attrgetter("t")
SHORT_GAP_MS = 15_000  # what a coin missed in a longer one cannot be read as one trade


class Mark(Struct, array_like=True, gc=False):
    """A coin after one trade. Unlike a tuple, it gives the garbage collector nothing to look at."""

    t: int
    price: float
    buys: int
    sells: int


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
    history: list[Mark] = field(default_factory=list)
    buys: int = 0
    sells: int = 0
    balances: dict[str, int] | None = None  # None unless it was followed from its launch
    ranked: list[int] = field(default_factory=list)  # the balances, smallest first
    unseen: Unseen | None = None
    counted_tokens: int | None = None  # the curve's token reserve after the last trade that was counted
    gap_opened_ms: int | None = None
    gap_ms: int | None = None  # how long its feed was lost, until its reserves show what was missed
    unmatched_units: int = 0
    creator_sells: int = 0
    creator_sold_ms: int | None = None
    looked_up: dict[str, float] = field(default_factory=dict)
    peak_price: float = 0.0
    graduated: bool = False  # it was seen to leave its curve
    flow: Flow | None = None
    launch: Launch | None = None  # None unless its launch was seen, and named its creator
    followed: Group | None = None  # None where the strategy has no such list
    avoided: Group | None = None
    followed_sold_ms: int | None = None
    past: Past | None = None
    name_copies: int | None = None

    stage: Literal["watching", "deciding", "done"] = "watching"
    obstacle: str = "no_trades"  # what last kept it from being a candidate
    asks: dict[str, int] = field(default_factory=dict)
    waits: int = 0

    def __post_init__(self) -> None:
        self.ranked = sorted(self.balances.values()) if self.balances else []

    def describe(self, listing: Listing) -> None:
        self.name = listing.name or self.name
        self.symbol = listing.symbol or self.symbol
        self.creator = listing.creator or self.creator
        self.supply = listing.supply
        self.mayhem = self.mayhem or listing.mayhem
        if listing.born_ms is not None:
            self.born_ms = listing.born_ms
        if listing.launch and self.last is None:
            self.born_ms = listing.t if listing.born_ms is None else listing.born_ms
            self.balances, self.counted_tokens = {}, CURVE_START_TOKENS
            self.looked_up["authorities"] = 0  # the launch program revokes both
            self.flow = Flow(listing.t)
            self.launch = Launch(listing.t, listing.slot) if self.creator else None

    def recall(self, memory: Memory) -> None:
        """Take what came before it, once: later coins change nothing."""
        if (seen := memory.coins.get(self.mint)) is None:
            return
        if self.name_copies is None:
            self.name_copies = seen.name_copies
        if self.past is None and seen.past:
            self.past = seen.past
            if seen.past.possible_dumps:
                self.unseen = self.unseen or Unseen()  # so that the gates judge its spans

    def learn(self, lookup: Lookup) -> None:
        found = structs.asdict(lookup)
        del found["t"], found["mint"]
        self.looked_up.update({fact: value for fact, value in found.items() if value is not None})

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
        if trade.venue == "dex":
            self._trade_on_dex(trade)
        if not self.believe(trade):
            return False
        if self.gap_ms is not None:
            self._bridge(trade)
        if trade.side is not None:
            self._count(trade)
        price = self.price
        if price > self.peak_price:
            self.peak_price = price
        if self.interrupted:  # a struct's field is slower to set than to read
            self.interrupted = False
        self.last = trade
        history, t = self.history, trade.t
        if self.stage == "watching":  # the gates read its window at each trade, and this spares them a search
            while len(history) > 1 and history[1].t <= t - self.window_ms:
                del history[0]
        history.append(Mark(t, price, self.buys, self.sells))
        return True

    def _trade_on_dex(self, trade: Trade) -> None:
        if self.last and self.last.venue == "curve":
            self.graduated = True
        if trade.side is None:  # no reserves will show what was traded between two quotes
            self._lose_balances()
            self.flow = None

    def _count(self, trade: Trade) -> None:
        buying, self.counted_tokens = trade.side == "buy", trade.tokens
        if buying:
            self.buys += 1
        else:
            self.sells += 1
            if trade.wallet is not None and trade.wallet == self.creator:
                self.creator_sells += 1
                self.creator_sold_ms = trade.t
        if self.flow is None:
            self.flow = Flow(trade.t, since_ms=trade.t)
        self.flow.waiting.append(trade)
        balance = 0
        if trade.wallet is None or trade.units is None:
            self._lose_balances()
        elif self.balances is not None:
            balance = self._move(self.balances, trade.wallet, trade.units if buying else -trade.units)
        if self.launch:
            self.launch.count(trade, self.creator, balance)

    def _move(self, balances: dict[str, int], wallet: str, units: int) -> int:
        if held := balances.pop(wallet, 0):
            del self.ranked[bisect_left(self.ranked, held)]
        balance = held + units
        if balance > 0:
            balances[wallet] = balance
            insort(self.ranked, balance)
            return balance
        if self.unseen:
            found = min(-balance, self.unseen.bought_units)
            self.unseen.bought_units -= found
            balance += found
        # Tokens that came by transfer: past 1% of the supply the estimate is worthless.
        self.unmatched_units -= balance
        if self.unmatched_units * 100 > self.supply:
            self._lose_balances()
        return 0

    def miss(self, hole: Hole) -> None:
        """Allow for trades that were not seen, so that only what they could have changed is in doubt."""
        unseen = self.unseen = self.unseen or Unseen()
        if self.counted_tokens is not None:
            self._miss_reserves(hole, self.counted_tokens)
        if self.launch:
            self.launch.miss(hole)
        if hole.side == "buy":
            self.buys += 1
            unseen.buys += 1
            unseen.bought_units += hole.units
        else:
            self._miss_sale(hole, unseen)
        if self.gap_ms is not None and self._gap_so_far_ms(hole.t) > SHORT_GAP_MS:
            self.lose_track()

    def _miss_reserves(self, hole: Hole, before: int) -> None:
        """The curve tells what the missing trade paid, and the price that it left."""
        after = self.counted_tokens = before + (hole.units if hole.side == "sell" else -hole.units)
        if min(before, after) <= 0:
            self.flow = None
            return
        product = self.last.sol * self.last.tokens if self.last else CURVE_START_SOL * CURVE_START_TOKENS
        self.peak_price = max(self.peak_price, product / after**2)
        if self.flow:
            self.flow.miss(hole, abs(product // after - product // before))

    def _miss_sale(self, hole: Hole, unseen: Unseen) -> None:
        self.sells += 1
        unseen.sales += 1
        unseen.sold_units += hole.units
        if self.balances is None:
            return
        if self.followed and count_like(hole.units, self.followed.ranked):
            self.followed_sold_ms = hole.t
        if self.creator is None:
            return
        who = seller(hole.units, self.balances.get(self.creator, 0), self.ranked, unseen.bought_units)
        if who == "creator":
            self.creator_sells += 1
            self.creator_sold_ms = hole.t
        elif who == "anyone":
            unseen.creator_sales += 1

    def cross(self, gap: Gap) -> None:
        """Its feed was lost, or is back. A curve's counts wait for its reserves to show what was missed."""
        if (self.last.venue if self.last else "curve") != gap.venue:
            return
        if not gap.open:
            if self.gap_ms is not None:
                self.gap_ms = self._gap_so_far_ms(gap.t)
            self.gap_opened_ms = None
        elif gap.venue == "dex" or self.counted_tokens is None:
            self.lose_track()
        else:
            self.interrupted = True
            self.gap_ms, self.gap_opened_ms = self._gap_so_far_ms(gap.t), gap.t

    def _gap_so_far_ms(self, now_ms: int) -> int:
        return (self.gap_ms or 0) + (0 if self.gap_opened_ms is None else now_ms - self.gap_opened_ms)

    def _bridge(self, trade: Trade) -> None:
        """Hold the first news after a gap against the reserves that the counts stopped at."""
        if trade.venue != "curve" or (trade.side is not None and tokens_before(trade) is None):
            self.lose_track()
        elif trade.side is not None:
            if hole := hole_before(trade, self.counted_tokens):
                self.miss(hole)
            self.gap_ms = None
        elif self.gap_opened_ms is None and same(trade.tokens, self.counted_tokens or 0):
            self.gap_ms = None

    def lose_track(self) -> None:
        """Trades were missed, and nothing says how many, so nothing counted from them can be relied on."""
        self.interrupted = True
        self._lose_balances()
        self.counted_tokens = self.gap_ms = self.gap_opened_ms = self.flow = None
        if self.launch:
            self.launch.lose_track()
        self.history.clear()
        self.looked_up = {fact: value for fact, value in self.looked_up.items() if fact == "authorities"}

    def _lose_balances(self) -> None:
        self.balances, self.ranked = None, []

    @property
    def holdings(self) -> dict[str, int] | None:
        """The balances, unless a gap has left them unchecked, or its feed has yet to tell of any buy."""
        return self.balances if self.gap_ms is None and self.buys else None

    @property
    def is_counted(self) -> bool:
        """Whether its counts have come as far as its price."""
        if self.last is None or self.interrupted or self.gap_ms is not None:
            return False
        return self.last.side is not None or same(self.last.tokens, self.counted_tokens or 0)

    def forget(self, now_ms: int) -> None:
        """Drop what no later window will hold."""
        if len(self.history) > 2:  # with only one mark, a quiet coin would pass for a new one
            del self.history[: min(self.window_start(now_ms), len(self.history) - 2)]
        if self.flow and self.flow.has_trades:
            self.flow.forget(now_ms - self.window_ms)

    def window_start(self, now_ms: int) -> int:
        """The index of the last mark before the window opened, or else of the first."""
        history, opens_ms = self.history, now_ms - self.window_ms
        if len(history) > 1 and history[1].t > opens_ms:  # as after any trade of a watched coin
            return 0
        return bisect_right(history, opens_ms, 1, key=_TIME) - 1
