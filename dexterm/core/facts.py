"""The one table of facts. Gates, preferences, cards, the app, the analyst and reports all draw on it."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from dexterm.core import counts
from dexterm.core.coin import Coin
from dexterm.core.counts import Span

Facts = dict[str, float | None]
Reader = Callable[[Coin, int], float | None]

_FULL_TRADES = "each trade's side, size and wallet from the coin's launch"


class Fact(NamedTuple):
    name: str
    word: str  # what a card or a column calls it
    form: str  # of its value
    meaning: str
    needs: str  # what a market must have, or the fact is unknown
    kind: Literal["count", "level", "change"]  # a whole number, any from zero up, or one with a sign
    usual: Span  # among young coins that are worth a look; made-up cards draw on it
    read: Reader
    span: Callable[[Coin, int], Span | None] | None = None  # the least and most that holes leave possible
    from_text: bool = False  # strangers write what it counts, so it may only keep a coin out

    def shown(self, value: float | None) -> str:
        return "?" if value is None else self.form.format(value)


# Cheapest first, since gates stop at the first that fails.
_TABLE = (
    Fact(
        name="age_s",
        word="age",
        form="{:.0f}s",
        meaning="seconds since launch",
        needs="each coin's launch",
        kind="level",
        usual=(20, 300),
        read=counts.age_s,
    ),
    Fact(
        name="market_cap_sol",
        word="cap",
        form="{:.0f}",
        meaning="market cap in SOL",
        needs="a price",
        kind="level",
        usual=(42, 150),
        read=counts.market_cap_sol,
    ),
    Fact(
        name="liquidity_sol",
        word="pool",
        form="{:.0f}",
        meaning="SOL in the pool",
        needs="a price",
        kind="level",
        usual=(8, 40),
        read=counts.liquidity_sol,
    ),
    Fact(
        name="momentum_pct",
        word="trend",
        form="{:+.0f}%",
        meaning="recent price change",
        needs="at least two prices for a coin",
        kind="change",
        usual=(20, 60),
        read=counts.momentum_pct,
    ),
    Fact(
        name="buy_ratio",
        word="buys",
        form="{:.1f}x",
        meaning="recent buys for each sell",
        needs="each trade's side",
        kind="level",
        usual=(1, 3),
        read=counts.buy_ratio,
    ),
    Fact(
        name="holders",
        word="holders",
        form="{:.0f}",
        meaning="wallets that hold it",
        needs=_FULL_TRADES,
        kind="count",
        usual=(15, 120),
        read=counts.holders,
        span=counts.holders_span,
    ),
    Fact(
        name="creator_sells",
        word="dumps",
        form="{:.0f}",
        meaning="sales by its creator",
        needs=f"the creator, and {_FULL_TRADES}",
        kind="count",
        usual=(0, 0),
        read=counts.creator_sells,
        span=counts.creator_sells_span,
    ),
    Fact(
        name="creator_pct",
        word="creator",
        form="{:.0f}%",
        meaning="its creator's share",
        needs=f"the creator, and {_FULL_TRADES}",
        kind="level",
        usual=(0, 8),
        read=counts.creator_pct,
        span=counts.creator_pct_span,
    ),
    Fact(
        name="authorities",
        word="authorities",
        form="{:.0f}",
        meaning="live mint and freeze authorities",
        needs="each coin's launch, or look-ups",
        kind="count",
        usual=(0, 0),
        read=counts.authorities,
    ),
    Fact(
        name="top10_pct",
        word="top",
        form="{:.0f}%",
        meaning="the ten largest holders' share",
        needs=_FULL_TRADES,
        kind="level",
        usual=(15, 40),
        read=counts.top10_pct,
        span=counts.top10_span,
    ),
)
ALL_FACTS = {fact.name: fact for fact in _TABLE}
FACTS = {fact.name: fact for fact in _TABLE if not fact.from_text}  # those that a decision may rest on


def facts(coin: Coin, now_ms: int) -> Facts:
    """What a card or a `decide` function may be given."""
    return {name: fact.read(coin, now_ms) for name, fact in FACTS.items()}


def all_facts(coin: Coin, now_ms: int) -> Facts:
    """With those made from text, for people and the analyst."""
    return {name: fact.read(coin, now_ms) for name, fact in ALL_FACTS.items()}
