"""Everything that leaves the core. A `detail` is wording for people: replay never judges it."""

from typing import Literal

from msgspec import Struct, field

from dexterm.core.events import Address, Line, Phase, Side, Trader, Venue
from dexterm.core.firewall import NO_TEXT, Untrusted
from dexterm.core.pool import Pool

Stage = Literal["gate", "question", "queue", "reply", "decision", "clamp", "approval", "fill", "reentry"]
KnownFacts = dict[str, int | float]  # one that is left out is unknown


class Ask(Line, frozen=True):
    mint: Address
    phase: Phase
    ordinal: int
    deadline_ms: int
    card: str
    opens_session: bool = False
    metered: bool = True  # whether it counts against the day's turns and sessions
    question: int | None = None  # in that phase, which of the strategy's it is, from 1


class Screening(Line, frozen=True):
    """A question's answer, judged for one coin. If it is `reused`, the same text was asked about before."""

    mint: Address
    question: int
    confidence: float  # in the wanted answer
    min_confidence: float
    passed: bool
    reused: bool = False


class Withdrawal(Line, frozen=True):
    """A coin's question gave up its slot to a position's review, and is queued again."""

    mint: Address


class Decision(Line, frozen=True):
    """A reply that parsed, or an entry by rules. `stop_price` is where a `tighten` put the stop."""

    mint: Address
    action: str
    stop_price: float | None = None


class Add(Line, frozen=True):
    """A position's price reached one of the strategy's steps for adding to it. A dip is below zero."""

    mint: Address
    at_pct: int


class Trigger(Line, frozen=True):
    """A creator's or a followed wallet's sale set off a position's exit, which no price would do again."""

    mint: Address
    reason: str


class Cut(Struct, frozen=True):
    rule: str
    before: int
    after: int


class Clamp(Line, frozen=True):
    """The size that a buy was allowed, and each ceiling that cut it."""

    mint: Address
    order: str
    asked: int
    lamports: int
    cuts: tuple[Cut, ...] = ()


class Approval(Line, frozen=True):
    """A buy that waits for a person's tap."""

    mint: Address
    order: str
    lamports: int
    expires_ms: int


class Refusal(Line, frozen=True):
    """Why nothing was traded. Stage `reply` is a failure; `question` and `decision` are a model's choice."""

    mint: Address
    stage: Stage
    reason: str
    detail: str = ""
    order: str | None = None
    since_ms: int | None = None  # when a coin that had passed the gates first met the cap in `reason`


class Fill(Line, frozen=True):
    """`lamports` is what the book paid or received, fees included. `pool` is the recorded pool."""

    mint: Address
    order: str
    side: Side
    lamports: int
    units: int
    fee_lamports: int
    reason: str
    by: Trader
    pool: Pool
    venue: Venue = "curve"
    profit_lamports: int = 0
    rungs: int = 0  # how much of the take-profit ladder is done after this fill
    name: Untrusted = NO_TEXT
    creator: Address | None = None
    real_sol: int | None = None  # as on the trade that left `pool`
    mayhem: bool = False
    adds: tuple[int, ...] = ()  # the steps at which the position that it opens may be added to
    followed: tuple[Address, ...] = ()  # the followed wallets that held it then, if their sale is an exit
    facts: KnownFacts = field(default_factory=dict)  # for a buy, as they stood when it was decided

    def __hash__(self) -> int:
        return hash((self.t, self.mint, self.order))  # a dict cannot be hashed


class Halt(Line, frozen=True):
    """A loss cap stopped entries for the UTC day. A drawdown that lasts halts the next day too."""

    reason: str


class Day(Line, frozen=True):
    """A UTC day began, with this much equity."""

    equity_lamports: int
    new_peak: bool = False  # it opened past the drawdown cap, so drawdown is measured afresh from this equity


class Balance(Line, frozen=True, tag="book"):
    """The book as a run ended."""

    cash_lamports: int
    equity_lamports: int
    realised_lamports: int
    unrealised_lamports: int
    fee_lamports: int
    positions: int


Record = (
    Ask
    | Screening
    | Withdrawal
    | Decision
    | Add
    | Trigger
    | Clamp
    | Approval
    | Refusal
    | Fill
    | Halt
    | Day
    | Balance
)
Judged = Clamp | Refusal | Fill
