"""Everything that enters the core. On a tape, each is a line whose `kind` is its name in lower case.

A tape leaves out a field at its default. So each default here is a literal, and never changes.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from dexterm.core.firewall import NO_TEXT, Untrusted
from dexterm.core.pool import Pool

BASE58_ADDRESS = r"\A[1-9A-HJ-NP-Za-km-z]{32,44}\Z"
MAX_AMOUNT = 2**63 - 1
MAX_TIME_MS = 2**42  # the year 2109

Address = Annotated[str, Meta(pattern=BASE58_ADDRESS)]
Positive = Annotated[int, Meta(gt=0, le=MAX_AMOUNT)]
Amount = Annotated[int, Meta(ge=0, le=MAX_AMOUNT)]
Time = Annotated[int, Meta(ge=0, le=MAX_TIME_MS)]
Bps = Annotated[int, Meta(ge=0, le=10_000)]
Percent = Annotated[int, Meta(ge=1, le=100)]
Probability = Annotated[float, Meta(ge=0, le=1)]
Phase = Literal["candidate", "position", "question"]
Side = Literal["buy", "sell"]
Venue = Literal["curve", "dex"]
Trader = Literal["session", "user", "agent"]
Unfinished = Literal["creator_sell", "followed_sell", "flatten", "unfinished"]
Action = Literal["kill", "release", "pause", "resume", "flatten", "agent_on", "agent_off", "revoke"]


class Line(Struct, frozen=True, gc=False, omit_defaults=True, tag_field="kind", tag=str.lower):
    t: Time


def kind(line: Line) -> str:
    return str(line.__struct_config__.tag)


class Past(Struct, frozen=True, gc=False, omit_defaults=True):
    """A creator's earlier coins, as they stood when it launched another."""

    launches: Amount = 0
    dumps: Amount = 0
    possible_dumps: Amount = 0  # more, that missing trades could hide


class Listing(Line, frozen=True):
    """Who a coin is. `launch` says that every one of its trades follows, so holders can be counted."""

    mint: Address
    name: Untrusted = NO_TEXT
    symbol: Untrusted = NO_TEXT
    creator: Address | None = None
    born_ms: Time | None = None
    launch: bool = False
    supply: Positive = 10**15
    mayhem: bool = False  # pump.fun alters its curve's reserves, so its price is not backed by its SOL
    description: Untrusted = NO_TEXT
    links: tuple[Untrusted, ...] = ()  # its website and social accounts
    slot: Amount | None = None  # the launch's own
    # Given where a market was cut from a longer one, in place of what its own earlier coins would count.
    past: Past | None = None
    name_copies: Amount | None = None


class Trade(Line, frozen=True):
    """A pool's reserves after a trade. With no `side` it is only a quote.

    Matching its addresses would take most of the time of decoding it, so `tape.lines.check_addresses` does.
    """

    mint: str
    sol: Positive
    tokens: Positive
    side: Side | None = None
    lamports: Amount | None = None
    units: Amount | None = None
    wallet: str | None = None
    venue: Venue = "curve"
    fee_bps: Bps = 95
    creator_fee_bps: Bps = 30
    real_sol: Amount | None = None  # given where a curve's virtual reserves are not the standard ones
    mayhem: bool = False  # as on a listing, for a coin that is first seen through a trade
    delay_ms: Amount = 0  # how old its source's quotes may be: it shows the pool as of `t - delay_ms`
    slot: Amount | None = None

    @property
    def pool(self) -> Pool:
        return Pool(self.sol, self.tokens, self.fee_bps, self.creator_fee_bps)


class Hole(Line, frozen=True):
    """Trades that were missed just before a coin's next one. Together they bought or sold `units`."""

    mint: Address
    side: Side
    units: Positive


class Lookup(Line, frozen=True):
    """Facts from an outside service, for those that a coin's own trades cannot tell."""

    mint: Address
    momentum_pct: float | None = None
    buy_ratio: float | None = None
    holders: int | None = None
    top10_pct: float | None = None
    creator_pct: float | None = None
    authorities: int | None = None  # how many of the mint and freeze authorities are still live


class Migration(Line, frozen=True):
    """A curve is complete, and the coin cannot trade until its DEX pool is quoted."""

    mint: Address


class Unpriced(Line, frozen=True):
    """One coin has no price any more: no service lists it, or its pool is gone. A later trade ends that."""

    mint: Address
    cause: str = ""


class Gap(Line, frozen=True):
    """A venue's feed was lost (`open`) or is back."""

    venue: Venue
    open: bool
    cause: str = ""
    routine: bool = False  # its socket is only being renewed, which people need not be told


class Reply(Line, frozen=True):
    """A model's unvalidated answer, or why there is none. It lands at its ask's time plus `latency_ms`."""

    mint: Address
    phase: Phase
    ordinal: int
    latency_ms: Amount
    cost_usd: float | None  # None where the engine does not say
    text: Untrusted = NO_TEXT
    error: str | None = None
    p_yes: Probability | None = None  # of a yes, or of enter against skip, where the server gives logprobs
    cut: Probability | None = None  # the `p_yes` from which this model's answer counts as a yes or an entry


NO_RECORDED_REPLY = "no_recorded_reply"


class Comment(Line, frozen=True):
    """Words that came after a decision. They are kept for people and decide nothing."""

    mint: Address
    text: Untrusted


class Usage(Line, frozen=True):
    """What hosted models have cost in this real UTC day, and how much of the plan is used."""

    spent_usd: float = 0.0
    plan_used_pct: int = 0
    turns: int = 0  # hosted asks, by every run in the home
    sessions: int = 0
    out_of_usd: bool = False  # what is left under the cap cannot pay for an ask


class Control(Line, frozen=True):
    action: Action


class Mandate(Struct, frozen=True):
    """What an agent may trade. At the `approve` tier each of its buys waits for a tap."""

    id: str
    tier: Literal["approve", "alone"]
    total_lamports: Positive
    trade_lamports: Positive
    coin_lamports: Positive
    daily_loss_lamports: Positive
    expires_ms: int


class Arm(Line, frozen=True):
    mandate: Mandate


class Request(Line, frozen=True):
    """A buy of `lamports` or a sale of `sell_pct`, wanted by a person or an agent."""

    order: str
    by: Literal["user", "agent"]
    mint: Address
    side: Side
    lamports: Amount = 0
    sell_pct: Percent = 100
    finishes: Unfinished | None = None  # why the last run was selling, if the runner asks in its stead


class Tap(Line, frozen=True):
    """A person's answer to an approval."""

    order: str
    approved: bool


class Tick(Line, frozen=True):
    """Time passed."""


class End(Line, frozen=True):
    """The data ran out, or the run was stopped."""


MarketEvent = Listing | Trade | Hole | Lookup | Migration | Unpriced | Gap
Event = MarketEvent | Reply | Comment | Usage | Control | Arm | Request | Tap | Tick | End
