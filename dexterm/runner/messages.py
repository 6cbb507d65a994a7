"""What a client asks of the book's owner, and what comes back. A call's `id` makes it safe to send twice."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Raw, Struct

from dexterm.core.book import Book
from dexterm.core.events import Action, Address, Line, Mandate, Percent, Side, Trade, Trader, Venue
from dexterm.core.facts import Doubts, Facts
from dexterm.core.firewall import Untrusted
from dexterm.core.records import Approval, Clamp, Fill, Refusal, Screening
from dexterm.core.state import Order, PendingAsk
from dexterm.home.engine_table import RunEngine

MAX_WATCHED = 100
Caller = Literal["user", "agent"]


class Message(Struct, tag_field="call", tag=str.lower):
    pass


class GetStatus(Message):
    pass


class GetCoins(Message):
    mints: list[Address]


class GetMints(Message):
    pass


class GetDetail(Message):
    mint: Address


class GetFunnel(Message):
    pass


class GetTrades(Message):
    mint: Address


class Subscribe(Message):
    market: bool = False


class Watch(Message):
    mints: Annotated[list[Address], Meta(max_length=MAX_WATCHED)]


class Steer(Message):
    action: Action


class Place(Message):
    mint: Address
    side: Side
    lamports: Annotated[int, Meta(ge=0, le=10**18)] = 0
    sell_pct: Percent = 100
    wait_s: Annotated[float, Meta(ge=0, le=86_400)] = 120


class Decide(Message):
    order: str
    approved: bool


class ArmMandate(Message):
    mandate: Mandate


class StartStrategy(Message, tag="start"):
    strategy: str
    engine: RunEngine | None = None
    model: str | None = None


class Stop(Message):
    pass


Command = Watch | Steer | Place | Decide | ArmMandate | StartStrategy | Stop
Subject = GetStatus | GetCoins | GetMints | GetDetail | GetFunnel | GetTrades | Subscribe | Command


class ClientCall(Struct):
    id: Annotated[str, Meta(pattern=r"\A[\w.:-]{1,64}\Z")]
    by: Caller
    what: Subject


class Response(Struct):
    """A result or, if there is a `cause`, an error."""

    result: Raw = Raw(b"null")
    cause: str = ""
    fix: str = ""


class RunNotice(Line, frozen=True, tag="notice"):
    """Words for whoever watches a run. Subscribers get it, but no tape does."""

    text: str


class Status(Struct, kw_only=True):
    """`book` holds the positions, the mandate and, in `today`, how much of each day cap is used."""

    now_ms: int
    book: Book
    strategy: dict[str, Any]  # in an idle owner, the one whose caps and exits apply
    caps: dict[str, Any]
    pid: int | None = None  # None when nobody owns the book
    resident: bool = False  # the owner outlasts its run, as the app does
    running: bool = False
    starting: bool = False  # an idle owner is getting a model ready for a run
    awaits_model: bool = False  # it is loading, or down
    trader: Trader = "session"
    agent: str | None = None
    model: str | None = None
    tape: str | None = None  # None on a recorded market
    killed: bool = False
    paused: bool = False
    agent_paper: bool = False
    needs_approval: bool = False
    disk_full: bool = False
    gaps: list[Venue] = []
    spent_usd: float = 0.0
    plan_used_pct: int = 0
    coins: int = 0
    queue: list[PendingAsk] = []
    asked: list[PendingAsk] = []
    orders: list[Order] = []
    approvals: list[Approval] = []


class CoinView(Struct, kw_only=True):
    mint: str
    name: Untrusted
    symbol: Untrusted
    creator: str | None
    last: Trade | None
    price: float  # lamports a token unit
    seen_ms: int
    stale: str | None
    mayhem: bool
    gate: str | None  # the first of the strategy's gates that it fails
    facts: Facts
    doubts: Doubts


class CoinDetail(Struct):
    """What only a coin's own page shows."""

    holders: dict[str, float] = {}  # the largest wallets' percentages, if every balance is known
    answers: list[Screening] = []  # the latest to each of the strategy's questions
    still_valid: int = 0  # how many of them are about the text that the coin has now
    awaits_answer: bool = False


class Outcome(Struct):
    """With neither a fill nor a refusal, the order is pending: send it again under its id to wait on."""

    order: str
    clamps: list[Clamp] = []
    fill: Fill | None = None
    refusal: Refusal | None = None
