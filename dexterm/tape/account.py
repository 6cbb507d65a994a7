"""What reading files of trades found, and what it put right."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from dexterm.core.coin import Coin
from dexterm.core.events import Listing, MarketEvent, Past, Trade
from dexterm.core.facts import ALL_FACTS
from dexterm.core.group import Group
from dexterm.core.memory import Memory


@dataclass
class Account:
    trades: int = 0
    coins: int = 0
    sized: int = 0  # trades with a side and a token amount, whose reserves can be chained
    from_launch: int = 0  # coins
    mayhem: int = 0  # coins
    reordered: int = 0  # rows that the file has before the trade that they follow
    repeats: int = 0
    unpriced: int = 0  # rows too small to tell a price, with no trade beside them that does
    fees_taken_out: int = 0  # rows whose SOL amount had the fees in it
    other_launchpads: int = 0  # rows
    holes: int = 0
    coins_with_holes: int = 0
    median_hole_pct: float = 0  # of the supply
    facts: list[str] = field(default_factory=list)  # those that are known of at least one coin
    unknown_facts: list[str] = field(default_factory=list)


def facts_told(events: Iterable[MarketEvent], asked: Collection[str]) -> Iterator[str]:
    """Ask the core itself what it can tell from one coin's first events, given any lists and any window."""
    coin, memory = Coin("", 0, window_ms=1, followed=Group(), avoided=Group()), Memory()
    for event in events:
        if type(event) is Listing:
            memory.apply(event)
            coin.mint = event.mint
            coin.describe(event)
            coin.recall(memory)
            coin.past = coin.past and Past(launches=1)  # a first coin has no dumps, whatever the file tells
        elif type(event) is Trade:
            coin.absorb(event)
        yield from (fact for fact in asked if ALL_FACTS[fact].read(coin, event.t) is not None)
