"""A seeded pump.fun: launches, pumps, rugs and graduations, as the lines of a tape."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from heapq import heappop, heappush, heapreplace
from itertools import count
from math import log
from random import Random
from typing import Any

from based58 import b58encode

from dexterm_fakes.market.names import christen

Line = dict[str, Any]

SOL = 10**9
SUPPLY = 10**15
START_SOL = 30 * SOL
START_TOKENS = 1_073 * 10**12
FOR_SALE = 793_100 * 10**9
MIGRATION_FEE = 15_000_000

START_MS = 1_767_268_800_000  # noon UTC on 1 January 2026
FATES: Mapping[str, float] = {"dud": 0.70, "pump": 0.17, "rug": 0.12, "graduate": 0.01}
QUOTE_EVERY_MS = 5_000
QUOTES = 360


def simulate(
    seed: int,
    duration_s: float,
    start_ms: int = START_MS,
    launches_per_min: float = 30,
    fates: Mapping[str, float] = FATES,
    hostile_share: float = 0.03,
    pairs: int = 0,
) -> Iterator[Line]:
    """Lines in time order. `duration_s` may be infinite.

    `fates` weighs how launches end, and `pairs` adds that many DEX pairs that are already old at the start.
    """
    random = Random(seed)
    end_ms = start_ms + duration_s * 1000
    living: list[tuple[int, int, Line, Iterator[Line]]] = []
    for number in range(-pairs, 0):
        life = _Coin(Random(f"{seed} {number}"), start_ms).established(hostile_share)
        heappush(living, (start_ms, number, next(life), life))
    launch_ms = start_ms
    for number in count():
        [fate] = random.choices(list(fates), list(fates.values()))
        life = _Coin(Random(random.getrandbits(64)), launch_ms).live(fate, hostile_share)
        heappush(living, (launch_ms, number, next(life), life))
        launch_ms += round(random.expovariate(launches_per_min / 60_000))
        while living and living[0][0] <= min(launch_ms, end_ms):
            _, order, line, life = living[0]
            yield line
            if following := next(life, None):
                heapreplace(living, (following["t"], order, following, life))
            else:
                heappop(living)
        if launch_ms > end_ms:
            return


class _Coin:
    def __init__(self, random: Random, now_ms: int) -> None:
        self.random, self.now_ms = random, now_ms
        self.mint, self.creator = self._address(), self._address()
        self.sol, self.tokens = START_SOL, START_TOKENS
        self.balances: dict[str, int] = {}  # of everyone but the creator
        self.creator_units = 0
        self.pause_ms = random.uniform(400, 1_800)

    def live(self, fate: str, hostile_share: float) -> Iterator[Line]:
        random = self.random
        name, symbol = christen(random, hostile_share)
        yield self._line("listing", name=name, symbol=symbol, creator=self.creator, launch=True)
        stake = random.uniform(1.5, 5) if fate == "rug" else random.uniform(0.05, 1.2)
        yield self._buy(self.creator, int(stake * SOL))
        self.creator_units = self.balances.pop(self.creator)
        if fate == "dud":
            self.pause_ms *= 5
            for _ in range(int(random.expovariate(1 / 6))):
                yield self._trade(buy_share=0.5)
            if random.random() < 0.6:
                yield self._creator_sells()
        elif fate == "graduate":
            self.pause_ms /= 2
            while self._units_left:
                yield self._trade(buy_share=0.68)
            yield self._line("migration")
            self.now_ms += random.randrange(5_000, 20_000)
            yield from self._on_dex(self.sol - START_SOL - MIGRATION_FEE, SUPPLY - FOR_SALE, range(QUOTES))
        else:
            peak = self.sol + int(min(60, random.lognormvariate(log(6), 0.8)) * SOL)
            while self.sol < peak:
                yield self._trade(buy_share=0.7)
            if fate == "rug":
                yield self._creator_sells()
                self.pause_ms /= 3
            stayers = len(self.balances) // 5
            while len(self.balances) > stayers and self._units_left:
                yield self._trade(buy_share=0.08 if fate == "rug" else 0.25)

    def established(self, hostile_share: float) -> Iterator[Line]:
        random = self.random
        name, symbol = christen(random, hostile_share)
        age_ms = random.randrange(2, 200) * 3_600_000
        yield self._line("listing", name=name, symbol=symbol, born_ms=self.now_ms - age_ms)
        self.balances = {
            self._address(): int(random.expovariate(1e-12)) for _ in range(random.randrange(300, 800))
        }
        yield from self._on_dex(random.randrange(150, 900) * SOL, SUPPLY // 10, count())

    @property
    def _units_left(self) -> int:
        return FOR_SALE - (START_TOKENS - self.tokens)

    def _address(self) -> str:
        return b58encode(self.random.randbytes(32)).decode()

    def _line(self, kind: str, **fields: object) -> Line:
        return {"kind": kind, "t": self.now_ms, "mint": self.mint, **fields}

    def _wait(self) -> None:
        self.now_ms += round(self.random.expovariate(1 / self.pause_ms))

    def _trade(self, buy_share: float) -> Line:
        random = self.random
        self._wait()
        holder = random.choice(list(self.balances)) if self.balances else None
        if holder is None or random.random() < buy_share:
            wallet = holder if holder and random.random() < 0.25 else self._address()
            size = min(4.0, max(0.01, random.lognormvariate(log(0.06), 1.9)))
            return self._buy(wallet, int(size * SOL))
        units = self.balances.pop(holder)
        if random.random() < 0.2 and units > 10**9:
            self.balances[holder] = units // 2
            units -= units // 2
        return self._sell(holder, units)

    def _buy(self, wallet: str, budget: int) -> Line:
        units = min(self._units_left, budget * self.tokens // (self.sol + budget))
        lamports = units * self.sol // (self.tokens - units) + 1
        self.sol, self.tokens = self.sol + lamports, self.tokens - units
        self.balances[wallet] = self.balances.get(wallet, 0) + units
        return self._traded("buy", wallet, lamports, units)

    def _sell(self, wallet: str, units: int) -> Line:
        lamports = units * self.sol // (self.tokens + units)
        self.sol, self.tokens = self.sol - lamports, self.tokens + units
        return self._traded("sell", wallet, lamports, units)

    def _creator_sells(self) -> Line:
        self._wait()
        return self._sell(self.creator, self.creator_units)

    def _traded(self, side: str, wallet: str, lamports: int, units: int) -> Line:
        return self._line(
            "trade",
            sol=self.sol,
            tokens=self.tokens,
            side=side,
            lamports=lamports,
            units=units,
            wallet=wallet,
        )

    def _on_dex(self, sol: int, tokens: int, quotes: Iterable[int]) -> Iterator[Line]:
        """Quotes as a poller sees them: a walk with a drift that turns now and then."""
        random = self.random
        opening_sol, product, drift = sol, sol * tokens, 0.0
        prices: deque[float] = deque(maxlen=60)
        for number in quotes:
            prices.append(sol / tokens)
            fee_bps, creator_fee_bps = (95, 30) if sol * SUPPLY < 420 * SOL * tokens else (25, 95)
            yield self._line(
                "trade", sol=sol, tokens=tokens, venue="dex", fee_bps=fee_bps, creator_fee_bps=creator_fee_bps
            )
            if number % 6 == 0:
                yield self._facts(prices[-1] / prices[0])
            if number % 60 == 0:
                drift = random.gauss(0, 0.003)
                if number >= QUOTES:  # an endless walk would leave any plausible range
                    drift -= log(sol / opening_sol) / 300
            sol = int(sol * (1 + random.gauss(drift, 0.012)))
            tokens = product // sol
            self.now_ms += QUOTE_EVERY_MS

    def _facts(self, growth: float) -> Line:
        largest = sorted([self.creator_units, *self.balances.values()])[-10:]
        return self._line(
            "lookup",
            momentum_pct=round((growth - 1) * 100, 2),
            buy_ratio=round(growth, 2),
            holders=len(self.balances) + 1,
            top10_pct=round(sum(largest) * 100 / SUPPLY, 2),
            creator_pct=round(self.creator_units * 100 / SUPPLY, 2),
            authorities=0,
        )
