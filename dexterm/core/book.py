"""Cash, positions and the day's counters. Only `apply` changes them, so a tape alone restores a book.

A tape's header holds these classes, so their fields are part of its format: add one only with a default.
"""

from functools import cached_property

from msgspec import Struct, field

from dexterm.core.events import (
    Arm,
    Control,
    Gap,
    Line,
    Listing,
    Mandate,
    Migration,
    Reply,
    Trade,
    Unpriced,
    Venue,
)
from dexterm.core.firewall import Untrusted
from dexterm.core.pool import CURVE_START_SOL, Pool
from dexterm.core.price import Priced
from dexterm.core.records import Add, Ask, Clamp, Day, Decision, Fill, Halt, KnownFacts, Refusal, Trigger
from dexterm.core.strategy import PAST_DAYS, Exits

DAY_MS = 86_400_000
STRANDED_MS = 10 * 60_000


class ImpossibleFill(ValueError):
    """A recorded fill that the lines before it rule out."""


class Position(Priced):
    mint: str
    name: Untrusted
    creator: str | None
    opened_ms: int
    pool: Pool  # the latest recorded
    venue: Venue
    entry_pool: Pool
    entry_price: float  # which the stop hangs from, so it only ever rises
    peak_price: float
    units: int = 0
    bought_units: int = 0
    cost_lamports: int = 0  # of the units still held
    profit_lamports: int = 0
    rungs: int = 0
    stop_price: float = 0.0  # set by `tighten`, on top of the strategy's stop
    fee_lamports: int = 0
    real_sol: int | None = None  # as on the trade that left `pool`
    interrupted: bool = False  # its price was lost, and none has come since
    exits: Exits | None = None  # those that it was opened under; None stands for the tape's own
    entry_facts: KnownFacts = field(default_factory=dict)  # those of its first buy
    first_lamports: int = 0  # what its first buy cost
    mean_price: float | None = None  # of its buys, once there are several
    ladder_price: float | None = None  # what take_profit is measured from, once there are several buys
    adds: tuple[int, ...] = ()  # the steps that it has left
    followed: tuple[str, ...] = ()  # the wallets that it followed in, which outlast any change of list
    followed_sold: bool = False
    triggered: bool = False  # a tape already says that someone's sale set off its exit
    awaited_ms: int | None = None  # since when it has had no price, although its feed was up

    @property
    def unpriced(self) -> bool:
        """Whether its value is only the last one known."""
        return self.interrupted or self.migrating

    def await_price(self, now_ms: int) -> None:
        if self.unpriced and self.awaited_ms is None:
            self.awaited_ms = now_ms

    def is_stranded(self, now_ms: int) -> bool:
        """Whether it has gone so long without a price that it may never be sold."""
        return self.awaited_ms is not None and now_ms - self.awaited_ms >= STRANDED_MS

    def mark(self, trade: Trade) -> None:
        if self.believe(trade):
            self.pool, self.venue, self.real_sol = trade.pool, trade.venue, trade.real_sol
            self.interrupted, self.awaited_ms = False, None
            if self.price > self.peak_price:
                self.peak_price = self.price
            if trade.wallet in self.followed and trade.side == "sell":
                self.followed_sold = True

    def average_in(self, fill: Fill) -> None:
        """A further buy never lowers the stop, and never puts the ladder further off."""

        def with_fill(price: float) -> float:
            return (price * self.units + fill.pool.price * fill.units) / (self.units + fill.units)

        self.mean_price = with_fill(self.mean_price or self.entry_price)
        self.ladder_price = min(self.ladder_price or self.entry_price, self.mean_price)
        highest = self.mean_price if fill.reason == "add" else with_fill(self.entry_price)
        self.entry_price = max(self.entry_price, highest)

    def own_pool(self) -> Pool:
        """The recorded pool never saw our buy, so take our tokens out of it along its curve."""
        depth, entry_depth = self.pool.depth, self.entry_pool.depth
        # Liquidity that was pulled would have taken its share of our buy with it.
        units = self.units if depth * 10 >= entry_depth * 9 else self.units * depth // entry_depth
        return self.pool.without(min(units, self.pool.tokens // 2))

    def available_lamports(self) -> int:
        """The most SOL that the pool could pay us."""
        stake = self.cost_lamports - self.profit_lamports - self.fee_lamports  # paid in, less taken out
        implied = self.pool.sol - (CURVE_START_SOL if self.venue == "curve" else 0)
        if self.real_sol is None or self.real_sol == implied:
            return max(0, max(0, implied) + stake)
        # Its price is not backed by its SOL, so other sellers could have drained our stake too.
        return max(0, self.real_sol + min(0, stake))

    def sale(self, units: int, network_fee_lamports: int = 0) -> tuple[int, int]:
        """What selling `units` now would bring in, and the fees already taken from that."""
        gross = min(self.own_pool().proceeds(units), self.available_lamports())
        fees = min(gross, sum(self.pool.fees(gross)) + network_fee_lamports)
        return gross - fees, fees

    @property
    def value_lamports(self) -> int:
        return self.sale(self.units)[0]

    def cost_of(self, units: int) -> int:
        return self.cost_lamports * units // self.units


class Traded(Struct, frozen=True):
    """How many positions in a coin have closed, and when the last did."""

    positions: int
    closed_ms: int


class Today(Struct):
    number: int = -1
    opening_lamports: int = 0
    entries: int = 0
    sessions: int = 0
    turns: int = 0
    loss_streak: int = 0
    halt: str | None = None


class _Totals:
    """Running sums over the positions, so that one trade costs the same however many are open."""

    def __init__(self, positions: dict[str, Position]) -> None:
        self.moved = set(positions)  # since the sums were last brought up to date
        self.cost_lamports = self.value_lamports = 0
        self._positions = positions
        self._counted: dict[str, tuple[int, int]] = {}

    def current(self) -> "_Totals":
        while self.moved:
            mint = self.moved.pop()
            cost, value = self._counted.pop(mint, (0, 0))
            self.cost_lamports -= cost
            self.value_lamports -= value
            if position := self._positions.get(mint):
                cost, value = self._counted[mint] = position.cost_lamports, position.value_lamports
                self.cost_lamports += cost
                self.value_lamports += value
        return self


class Book(Struct, dict=True):
    cash_lamports: int
    peak_lamports: int = 0
    realised_lamports: int = 0
    fee_lamports: int = 0
    positions: dict[str, Position] = {}
    today: Today = field(default_factory=Today)
    mandate: Mandate | None = None
    mandate_spent_lamports: int = 0
    past: dict[str, Traded] = {}

    @cached_property
    def _totals(self) -> _Totals:
        return _Totals(self.positions)

    @property
    def exposure_lamports(self) -> int:
        return self._totals.current().cost_lamports

    @property
    def equity_lamports(self) -> int:
        return self.cash_lamports + self._totals.current().value_lamports

    @property
    def unrealised_lamports(self) -> int:
        return self.equity_lamports - self.cash_lamports - self.exposure_lamports

    def unpriced(self) -> list[Position]:
        return [position for position in self.positions.values() if position.unpriced]

    def lose_prices(self, venue: Venue | None = None) -> None:
        for position in self.positions.values():
            if venue in (None, position.venue):
                position.interrupted = True

    def _await_prices(self, ended: Gap) -> None:
        for position in self.positions.values():
            if position.venue == ended.venue:
                position.await_price(ended.t)

    def pin_exits(self, exits: Exits) -> None:
        """Give `exits` to the positions that were opened under them, before the book meets other rules."""
        for position in self.positions.values():
            position.exits = position.exits or exits

    def mark(self, position: Position, trade: Trade) -> None:
        position.mark(trade)
        self._totals.moved.add(trade.mint)

    def apply(self, line: Line) -> None:
        match line:
            # The commonest lines come first, and are tried against no later case.
            case Trade():
                if position := self.positions.get(line.mint):
                    self.mark(position, line)
            case Listing():
                if line.mayhem and (position := self.positions.get(line.mint)):
                    position.mayhem = True
            case Refusal() | Reply() | Clamp():
                pass
            case Unpriced() if position := self.positions.get(line.mint):
                position.interrupted = True
                position.await_price(line.t)
            case Gap(open=True):
                self.lose_prices(line.venue)
            case Gap():
                self._await_prices(line)
            case Migration() if position := self.positions.get(line.mint):
                position.migrating = position.venue == "curve"
                position.await_price(line.t)
            case Fill():
                self._check(line)
                self.fee_lamports += line.fee_lamports
                (self._buy if line.side == "buy" else self._sell)(line)
                self._totals.moved.add(line.mint)
                self.peak_lamports = max(self.peak_lamports, self.equity_lamports)
            case Ask(metered=True):
                self.today.turns += 1
                self.today.sessions += line.opens_session
            case Decision(stop_price=float(stop_price)) if position := self.positions.get(line.mint):
                position.stop_price = stop_price
            case Add() if position := self.positions.get(line.mint):
                position.adds = tuple(step for step in position.adds if step != line.at_pct)
            case Trigger() if position := self.positions.get(line.mint):
                position.triggered = True
            case Halt():
                self.today.halt = line.reason
            case Day():
                self.today = Today(line.t // DAY_MS, line.equity_lamports)
                self.peak_lamports = max(0 if line.new_peak else self.peak_lamports, line.equity_lamports)
                self._forget(line.t - PAST_DAYS * DAY_MS)
            case Arm() if line.mandate != self.mandate:
                self.mandate, self.mandate_spent_lamports = line.mandate, 0
            case Control(action="revoke"):
                self.mandate = None

    def _forget(self, before_ms: int) -> None:
        for mint, traded in list(self.past.items()):
            if traded.closed_ms < before_ms and mint not in self.positions:
                del self.past[mint]

    def _check(self, fill: Fill) -> None:
        position = self.positions.get(fill.mint)
        held = position.units if position else 0
        oversold = fill.side == "sell" and fill.units > held
        if oversold or min(fill.units, fill.pool.sol, fill.pool.tokens) <= 0:
            raise ImpossibleFill(f"a {fill.side} of {fill.mint} that no run could have made")

    def _buy(self, fill: Fill) -> None:
        pool, price = fill.pool, fill.pool.price
        position = self.positions.setdefault(
            fill.mint,
            Position(fill.mint, fill.name, fill.creator, fill.t, pool, fill.venue, pool, price, price),
        )
        if position.units:
            position.average_in(fill)
        else:
            position.first_lamports, position.adds, position.followed = (
                fill.lamports,
                fill.adds,
                fill.followed,
            )
            position.entry_facts = fill.facts
        position.pool, position.price, position.real_sol = pool, price, fill.real_sol
        position.mayhem = fill.mayhem
        position.fee_lamports += fill.fee_lamports
        position.units += fill.units
        position.bought_units += fill.units
        position.cost_lamports += fill.lamports
        self.cash_lamports -= fill.lamports
        self.today.entries += 1
        if fill.by == "agent":
            self.mandate_spent_lamports += fill.lamports

    def _sell(self, fill: Fill) -> None:
        position = self.positions[fill.mint]
        position.pool = fill.pool
        position.fee_lamports += fill.fee_lamports
        position.cost_lamports -= position.cost_of(fill.units)
        position.units -= fill.units
        position.profit_lamports += fill.profit_lamports
        position.rungs = max(position.rungs, fill.rungs)
        position.adds = ()  # or an add would buy back what an exit had sold
        self.cash_lamports += fill.lamports
        self.realised_lamports += fill.profit_lamports
        if not position.units:
            del self.positions[fill.mint]
            earlier = self.past.get(fill.mint)
            self.past[fill.mint] = Traded(earlier.positions + 1 if earlier else 1, fill.t)
            self.today.loss_streak = self.today.loss_streak + 1 if position.profit_lamports < 0 else 0
