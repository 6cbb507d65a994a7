"""The one table of facts. Gates, preferences, cards, the app, the analyst and reports all draw on it."""

from collections.abc import Callable
from math import inf
from typing import Literal, NamedTuple

from dexterm.core import counts
from dexterm.core.coin import Coin
from dexterm.core.counts import Span
from dexterm.core.launch import SNIPING_MS

Facts = dict[str, float | None]
Doubts = dict[str, tuple[float, float | None]]  # the least that a fact can be, and the most if it has one
Reader = Callable[[Coin, int], float | None]

_FULL_TRADES = "each trade's side, size and wallet from the coin's launch"
_WHOLE_WINDOW = "from the coin's launch or for a whole window"


class Fact(NamedTuple):
    name: str
    word: str  # what a column calls it
    form: str  # of its value
    ends: tuple[str, str]  # what a card calls a low value and a high one
    meaning: str
    needs: str  # what a market must have, or the fact is unknown
    kind: Literal["count", "level", "change"]  # a whole number, any from zero up, or one with a sign
    usual: Span  # among young coins that are worth a look; made-up cards draw on it
    read: Reader
    label: str = ""  # what a card calls it, where a model would not understand `word`
    span: Callable[[Coin, int], Span | None] | None = None  # the least and most that holes leave possible
    wallet_list: Literal["follow", "avoid"] | None = None  # the strategy's list that it counts
    from_text: bool = False  # strangers write what it counts, so it may only keep a coin out

    @property
    def on_card(self) -> str:
        return self.label or self.word

    def shown(self, value: float | None) -> str:
        return "?" if value is None else self.form.format(value)


# Gates are tried in this order, and a coin is refused under the first that it fails.
_TABLE = (
    Fact(
        name="age_s",
        word="age",
        form="{:.0f}s",
        ends=("young", "old"),
        meaning="seconds since launch",
        needs="each coin's launch",
        kind="level",
        usual=(20, 300),
        read=counts.age_s,
    ),
    Fact(
        name="market_cap_sol",
        word="cap",
        label="market cap",
        form="{:.0f}",
        ends=("small", "large"),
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
        ends=("thin", "deep"),
        meaning="SOL in the pool",
        needs="a price",
        kind="level",
        usual=(8, 40),
        read=counts.liquidity_sol,
    ),
    Fact(
        name="momentum_pct",
        word="trend",
        label="price trend",
        form="{:+z.0f}%",
        ends=("quiet", "surging"),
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
        ends=("few", "many"),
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
        ends=("few", "many"),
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
        label="creator's sales",
        form="{:.0f}",
        ends=("few", "many"),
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
        label="creator's share",
        form="{:.0f}%",
        ends=("small", "large"),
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
        ends=("few", "many"),
        meaning="live mint and freeze authorities",
        needs="each coin's launch, or look-ups",
        kind="count",
        usual=(0, 0),
        read=counts.authorities,
    ),
    Fact(
        name="top10_pct",
        word="top",
        label="top holders",
        form="{:.0f}%",
        ends=("spread", "concentrated"),
        meaning="the ten largest holders' share",
        needs=_FULL_TRADES,
        kind="level",
        usual=(15, 40),
        read=counts.top10_pct,
        span=counts.top10_span,
    ),
    Fact(
        name="curve_pct",
        word="curve",
        form="{:.0f}%",
        ends=("early", "late"),
        meaning="the share of its curve's 793.1 million tokens that is sold",
        needs="prices on a standard pump.fun curve",
        kind="level",
        usual=(25, 75),
        read=counts.curve_pct,
    ),
    Fact(
        name="off_peak_pct",
        word="dip",
        label="fall from peak",
        form="{:.0f}%",
        ends=("small", "large"),
        meaning="the fall from the highest price seen",
        needs="at least two prices for a coin",
        kind="level",
        usual=(0, 15),
        read=counts.off_peak_pct,
    ),
    Fact(
        name="volume_sol",
        word="volume",
        form="{:.1f}",
        ends=("low", "high"),
        meaning="SOL traded recently",
        needs=f"each trade's side and SOL, {_WHOLE_WINDOW}",
        kind="level",
        usual=(5, 60),
        read=counts.volume_sol,
        span=counts.volume_span,
    ),
    Fact(
        name="buyers",
        word="buyers",
        form="{:.0f}",
        ends=("few", "many"),
        meaning="wallets that bought recently",
        needs=f"each trade's side and wallet, {_WHOLE_WINDOW}",
        kind="count",
        usual=(8, 60),
        read=counts.buyers,
        span=counts.buyers_span,
    ),
    Fact(
        name="snipers_pct",
        word="snipers",
        label="snipers' share",
        form="{:.0f}%",
        ends=("small", "large"),
        meaning=f"the share held by buyers of its first {SNIPING_MS // 1000} seconds, the creator aside",
        needs=f"the creator, and {_FULL_TRADES}",
        kind="level",
        usual=(0, 12),
        read=counts.snipers_pct,
        span=counts.snipers_span,
    ),
    Fact(
        name="bundled_pct",
        word="bundled",
        label="bundled share",
        form="{:.0f}%",
        ends=("small", "large"),
        meaning="the share bought in the launch's own slot, the creator aside",
        needs=f"the creator, slots, and {_FULL_TRADES}",
        kind="level",
        usual=(0, 6),
        read=counts.bundled_pct,
        span=counts.bundled_span,
    ),
    Fact(
        name="creator_launches",
        word="launches",
        label="creator's past launches",
        form="{:.0f}",
        ends=("few", "many"),
        meaning="its creator's earlier coins in the last day",
        needs="each coin's creator",
        kind="count",
        usual=(0, 1),
        read=counts.creator_launches,
    ),
    Fact(
        name="creator_dumps",
        word="rugs",
        label="creator's past rugs",
        form="{:.0f}",
        ends=("few", "many"),
        meaning="earlier coins in the last day that its creator sold out of",
        needs=f"the creator, and {_FULL_TRADES}",
        kind="count",
        usual=(0, 0),
        read=counts.creator_dumps,
        span=counts.creator_dumps_span,
    ),
    Fact(
        name="followed",
        word="followed",
        label="followed wallets",
        form="{:.0f}",
        ends=("few", "many"),
        meaning="wallets on the follow list that hold it",
        needs=_FULL_TRADES,
        kind="count",
        usual=(0, 3),
        read=counts.followed,
        span=counts.followed_span,
        wallet_list="follow",
    ),
    Fact(
        name="avoided_pct",
        word="avoided",
        label="avoided wallets' share",
        form="{:.0f}%",
        ends=("small", "large"),
        meaning="the share held by wallets on the avoid list",
        needs=_FULL_TRADES,
        kind="level",
        usual=(0, 2),
        read=counts.avoided_pct,
        span=counts.avoided_span,
        wallet_list="avoid",
    ),
    Fact(
        name="name_copies",
        word="copies",
        form="{:.0f}",
        ends=("few", "many"),
        meaning="earlier coins in the last day with the same name or symbol",
        needs="each coin's name or symbol",
        kind="count",
        usual=(0, 1),
        read=counts.name_copies,
        from_text=True,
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


def doubts(coin: Coin, now_ms: int) -> Doubts:
    """The facts that missing trades leave open by enough to show."""
    found: Doubts = {}
    for fact in _TABLE:
        if fact.span and (ends := fact.span(coin, now_ms)):
            least, most = ends
            if least != most and fact.shown(least) != fact.shown(most):
                found[fact.name] = least, None if most == inf else most
    return found
