"""A second set of books. Every lamport must be where the fills put it, and every fill's sums right."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from dexterm.core.events import Gap, Line, Listing, Migration, Trade, Unpriced
from dexterm.core.records import Add, Balance, Day, Fill
from dexterm.tape.audit.breach import Broken
from dexterm.tape.format import Header, plain

DOUBTED_JUMP = 5
QUOTES_KEPT = 20_000
VIRTUAL_SOL = 30 * 10**9  # what a standard curve counts in its reserve, and does not hold
ROUNDING = 3  # lamports: the pool and each of two fees round by themselves

Reserves = tuple[int, int, int]  # SOL, tokens, and both fees in basis points


def reserves(pool: Any) -> Reserves:
    return pool.sol, pool.tokens, pool.fee_bps + pool.creator_fee_bps


def proceeds(pool: Reserves, units: int, held: int = 0) -> Fraction:
    """What a constant-product pool pays for `units`, once `held` tokens are out of it."""
    sol, tokens, _ = pool
    left = tokens - min(held, tokens // 2)
    return Fraction(sol * tokens, left) - Fraction(sol * tokens, left + units)


def quoted_ms(trade: Trade | None) -> int | None:
    return trade.t - trade.delay_ms if trade and trade.delay_ms else None


@dataclass
class Holding:
    pool: Reserves
    venue: str
    creator: str | None
    units: int = 0
    cost: int = 0
    profit: int = 0
    waiting: str | None = None  # for the feed, or for the DEX pool
    doubtful: bool = False
    real_sol: int | None = None
    stake: int = 0  # the SOL that our fills put into the pool, less what they took out
    quoted_ms: int | None = None  # the moment that its latest quote shows, if that was a delayed one
    priced_ms: int = 0  # when its price was last known, if that is on this tape

    @property
    def payable(self) -> int:
        """The SOL that is really there. Our stake counts for us only where the reserves vouch for it."""
        held = self.pool[0] - VIRTUAL_SOL if self.venue == "curve" else self.pool[0]
        if self.real_sol is None or self.real_sol == held:
            return max(0, max(0, held) + self.stake)
        return max(0, min(self.real_sol, self.real_sol + self.stake))

    def pays(self, units: int) -> tuple[Fraction, Fraction]:
        """The least and the most that a sale can fairly bring, before fees."""
        least, most = (proceeds(self.pool, units, held) for held in (0, self.units))
        return min(least, Fraction(self.payable)), min(most, Fraction(self.payable))

    @property
    def price(self) -> float:
        return self.pool[0] / self.pool[1]


def _wrong(rule: str, what: str, mint: str | None = None) -> Broken:
    return Broken("books", rule, what, mint)


class Ledger:
    def __init__(self, header: Header) -> None:
        assert header.book
        book, state = header.book, header.state()
        self.checkpoint = state  # what an earlier part handed on, which the checkers read and never change
        rules = header.rules()  # only to fill in the defaults that a hand-written header leaves out
        self.strategy: dict[str, Any] = rules.strategy.model_dump()
        self.runner: dict[str, Any] = rules.caps.model_dump()
        self.now_ms = state.now_ms if state else -1
        self.cash, self.realised, self.fees = book.cash_lamports, book.realised_lamports, book.fee_lamports
        self.closed: Holding | None = None  # the holding that the latest fill ended
        self.adding: Add | None = None  # the last line if it was one, since its order comes next
        self.quotes: dict[str, Trade] = {}
        self.holdings: dict[str, Holding] = {}
        for mint, held in book.positions.items():
            amounts = held.units, held.cost_lamports, held.profit_lamports
            holding = self.holdings[mint] = Holding(reserves(held.pool), held.venue, held.creator, *amounts)
            holding.waiting, holding.doubtful = "migrating" if held.migrating else "feed_gap", held.suspect
            holding.real_sol = held.real_sol
            holding.stake = held.cost_lamports - held.profit_lamports - held.fee_lamports
            if state and (coin := state.coins.get(mint)):
                holding.creator, holding.quoted_ms = coin.creator, quoted_ms(coin.last)
                holding.waiting = holding.waiting if coin.migrating or coin.interrupted else None

    @property
    def exposure(self) -> int:
        return sum(holding.cost for holding in self.holdings.values())

    def equity(self) -> tuple[Fraction, Fraction]:
        """The least and the most that the book can fairly be said to be worth."""
        least = most = Fraction(self.cash)
        for holding in self.holdings.values():
            kept = Fraction(max(0, 10_000 - holding.pool[2]), 10_000)
            low, high = holding.pays(holding.units)
            least += low * kept - ROUNDING
            most += high * kept + ROUNDING
        return least, most

    def see(self, line: Line) -> None:
        self.adding = line if type(line) is Add else None
        match line:
            case Fill():
                self._fill(line)
            case Listing() if holding := self.holdings.get(line.mint):
                holding.creator = line.creator or holding.creator
            case Migration() if (holding := self.holdings.get(line.mint)) and holding.venue == "curve":
                holding.waiting = "migrating"
            case Unpriced() if holding := self.holdings.get(line.mint):
                holding.waiting = holding.waiting or "lost price"
            case Gap(open=True):
                for holding in self.holdings.values():
                    if holding.venue == line.venue:
                        holding.waiting = holding.waiting or "feed_gap"
            case Day():
                self._valued(line.equity_lamports)
            case Balance():
                self._balance(line)

    def trade(self, trade: Trade) -> Holding | None:
        """Gives the holding whose price it moved."""
        self.quotes.pop(trade.mint, None)
        self.quotes[trade.mint] = trade
        if len(self.quotes) > 2 * QUOTES_KEPT:
            self.quotes = dict(list(self.quotes.items())[-QUOTES_KEPT:])
        holding = self.holdings.get(trade.mint)
        if holding is None or (holding.waiting == "migrating" and trade.venue == "curve"):
            return None
        price, bare = trade.sol / trade.tokens, trade.side is None
        if bare and price > holding.price * DOUBTED_JUMP and not holding.doubtful:
            holding.doubtful = True
            return None
        holding.doubtful = bare and price * DOUBTED_JUMP < holding.price
        holding.pool, holding.venue, holding.waiting = reserves(trade), trade.venue, None
        holding.real_sol, holding.quoted_ms = trade.real_sol, quoted_ms(trade)
        holding.priced_ms = trade.t
        return holding

    def _fill(self, fill: Fill) -> None:
        pool, holding, quote = reserves(fill.pool), self.holdings.get(fill.mint), self.quotes.get(fill.mint)
        if fill.t != self.now_ms:
            raise _wrong("time", f"a fill dated {fill.t} was made at {self.now_ms}", fill.mint)
        if holding is None:
            holding = self.holdings[fill.mint] = Holding(pool, fill.venue, fill.creator, priced_ms=fill.t)
            holding.real_sol, holding.quoted_ms = quote.real_sol if quote else fill.real_sol, quoted_ms(quote)
        self.fees += fill.fee_lamports
        self.closed = None
        (self._buy if fill.side == "buy" else self._sell)(fill, holding)

    def _check_fee(self, fill: Fill, on: int, most: int) -> None:
        network = self.strategy["fills"]["network_fee_lamports"]
        owed = min(most, Fraction(on * reserves(fill.pool)[2], 10_000) + network)
        if not owed - ROUNDING <= fill.fee_lamports <= owed + 2 * ROUNDING:
            raise _wrong("fee", f"fees of {fill.fee_lamports} where {round(owed)} were owed", fill.mint)

    def _buy(self, fill: Fill, holding: Holding) -> None:
        (sol, tokens, _), paid = holding.pool, fill.lamports - fill.fee_lamports
        most = Fraction(paid * tokens, sol + paid) if paid > 0 else 0
        if not 0 < fill.units <= most or not (holding.units or fill.units >= most * (paid - 2) / paid - 1):
            raise _wrong("price", f"{paid} lamports bought {fill.units} units, not {int(most)}", fill.mint)
        self._check_fee(fill, paid, fill.lamports)
        holding.units += fill.units
        holding.cost += fill.lamports
        holding.stake += paid
        self.cash -= fill.lamports
        if self.cash < 0:
            raise _wrong("cash", f"a buy left cash at {self.cash} lamports", fill.mint)

    def _sell(self, fill: Fill, holding: Holding) -> None:
        if not 0 < fill.units <= holding.units:
            raise _wrong("units", f"{fill.units} units were sold of {holding.units} held", fill.mint)
        gross = fill.lamports + fill.fee_lamports
        least, most = holding.pays(fill.units)
        if fill.lamports < 0 or not least - ROUNDING <= gross <= most + ROUNDING:
            raise _wrong("price", f"a sale brought {gross}, not {int(least)} to {int(most)}", fill.mint)
        self._check_fee(fill, gross, gross)
        cost = fill.lamports - fill.profit_lamports
        if abs(cost - Fraction(holding.cost * fill.units, holding.units)) >= 1:
            raise _wrong("profit", f"a sale was charged {cost} of a cost of {holding.cost}", fill.mint)
        holding.units -= fill.units
        holding.cost -= cost
        holding.stake -= gross
        holding.profit += fill.profit_lamports
        self.cash += fill.lamports
        self.realised += fill.profit_lamports
        if not holding.units:
            self.closed = self.holdings.pop(fill.mint)

    def _valued(self, equity: int) -> None:
        least, most = self.equity()
        if not least <= equity <= most:
            raise _wrong("equity", f"the book was valued at {equity}, not {int(least)} to {int(most)}")

    def _balance(self, balance: Balance) -> None:
        self._valued(balance.equity_lamports)
        counted = {
            "cash_lamports": self.cash,
            "realised_lamports": self.realised,
            "unrealised_lamports": balance.equity_lamports - self.cash - self.exposure,
            "fee_lamports": self.fees,
            "positions": len(self.holdings),
        }
        for name, amount in counted.items():
            if (told := plain(balance)[name]) != amount:
                raise _wrong(name, f"the closing book says {told}, and the fills add up to {amount}")
