"""Cash, positions and the day's counters. Only `apply` changes them, so a tape alone restores a book.

A tape's header holds these classes, so their fields are part of its format: add one only with a default.
"""

from msgspec import Struct, field

from dexterm.core.events import Arm, Control, Line, Mandate, Migration, Trade, Venue
from dexterm.core.firewall import Untrusted
from dexterm.core.pool import Pool
from dexterm.core.price import Priced
from dexterm.core.records import Ask, Day, Decision, Fill, Halt

DAY_MS = 86_400_000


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
    entry_price: float
    peak_price: float
    units: int = 0
    bought_units: int = 0
    cost_lamports: int = 0  # of the units still held
    profit_lamports: int = 0
    rungs: int = 0
    stop_price: float = 0.0  # set by `tighten`, on top of the strategy's stop

    def mark(self, trade: Trade) -> None:
        if self.believe(trade):
            self.pool, self.venue = trade.pool, trade.venue
            if self.price > self.peak_price:
                self.peak_price = self.price

    def own_pool(self) -> Pool:
        """The recorded pool never saw our buy, so take our tokens out of it along its curve."""
        depth, entry_depth = self.pool.depth, self.entry_pool.depth
        # Liquidity that was pulled would have taken its share of our buy with it.
        units = self.units if depth * 10 >= entry_depth * 9 else self.units * depth // entry_depth
        return self.pool.without(min(units, self.pool.tokens // 2))

    def sale(self, units: int, network_fee_lamports: int = 0) -> tuple[int, int]:
        """What selling `units` now would bring in, and the fees already taken from that."""
        gross = self.own_pool().proceeds(units)
        fees = min(gross, sum(self.pool.fees(gross)) + network_fee_lamports)
        return gross - fees, fees

    @property
    def value_lamports(self) -> int:
        return self.sale(self.units)[0]

    def cost_of(self, units: int) -> int:
        return self.cost_lamports * units // self.units


class Today(Struct):
    number: int = -1
    opening_lamports: int = 0
    entries: int = 0
    sessions: int = 0
    turns: int = 0
    loss_streak: int = 0
    halt: str | None = None


class Book(Struct):
    cash_lamports: int
    peak_lamports: int = 0
    realised_lamports: int = 0
    fee_lamports: int = 0
    positions: dict[str, Position] = {}
    today: Today = field(default_factory=Today)
    mandate: Mandate | None = None
    mandate_spent_lamports: int = 0

    @property
    def exposure_lamports(self) -> int:
        return sum(position.cost_lamports for position in self.positions.values())

    @property
    def equity_lamports(self) -> int:
        return self.cash_lamports + sum(position.value_lamports for position in self.positions.values())

    @property
    def unrealised_lamports(self) -> int:
        return self.equity_lamports - self.cash_lamports - self.exposure_lamports

    def apply(self, line: Line) -> None:
        match line:
            case Trade() if position := self.positions.get(line.mint):
                position.mark(line)
            case Migration() if position := self.positions.get(line.mint):
                position.migrating = position.venue == "curve"
            case Fill():
                self._check(line)
                self.fee_lamports += line.fee_lamports
                (self._buy if line.side == "buy" else self._sell)(line)
                self.peak_lamports = max(self.peak_lamports, self.equity_lamports)
            case Ask(metered=True):
                self.today.turns += 1
                self.today.sessions += line.opens_session
            case Decision(stop_price=float(stop_price)) if position := self.positions.get(line.mint):
                position.stop_price = stop_price
            case Halt():
                self.today.halt = line.reason
            case Day():
                self.today = Today(line.t // DAY_MS, line.equity_lamports)
                self.peak_lamports = max(self.peak_lamports, line.equity_lamports)
            case Arm() if line.mandate != self.mandate:
                self.mandate, self.mandate_spent_lamports = line.mandate, 0
            case Control(action="revoke"):
                self.mandate = None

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
            # Averaging down must not lower the stop, so the entry price only ever rises.
            mean = (position.entry_price * position.units + price * fill.units) / (
                position.units + fill.units
            )
            position.entry_price = max(position.entry_price, mean)
        position.pool, position.price = pool, price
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
        position.cost_lamports -= position.cost_of(fill.units)
        position.units -= fill.units
        position.profit_lamports += fill.profit_lamports
        position.rungs = max(position.rungs, fill.rungs)
        self.cash_lamports += fill.lamports
        self.realised_lamports += fill.profit_lamports
        if not position.units:
            del self.positions[fill.mint]
            self.today.loss_streak = self.today.loss_streak + 1 if position.profit_lamports < 0 else 0
