"""How one simulated coin lives: by a fate, as a random walk, or as an old DEX pair."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import count
from math import log
from random import Random

from dexterm_fakes.market.curve import FOR_SALE, SLOT_MS, SOL, SUPPLY, Curve, Line, random_address
from dexterm_fakes.market.names import christen
from dexterm_fakes.market.traits import Traits

MIGRATION_FEE = 15_000_000
QUOTE_EVERY_MS = 5_000
QUOTES = 360
PLANTED_CREATOR_PCT = 3
PLANTED_TILT = 0.25


class Life:
    def __init__(self, random: Random, now_ms: int, traits: Traits, hostile_share: float) -> None:
        self.random, self.traits = random, traits
        self.curve = Curve(random_address(random), now_ms, traits.mayhem)
        self.creator = traits.creator or random_address(random)
        self.creator_units = 0  # kept apart from the curve's balances, from which sellers are drawn
        self.pause_ms = random.uniform(400, 1_800)
        self.name, self.symbol = traits.copied or christen(random, hostile_share)

    def fated(self, fate: str) -> Iterator[Line]:
        random, curve = self.random, self.curve
        yield from self._launch(random.uniform(1.5, 5) if fate == "rug" else random.uniform(0.05, 1.2))
        for sniper in self.traits.snipers:
            curve.now_ms += SLOT_MS + random.randrange(100)
            yield self._early_buy(sniper)
        if fate == "dud":
            self.pause_ms *= 5
            for _ in range(int(random.expovariate(1 / 6))):
                yield self._trade(buy_share=0.5)
            if random.random() < 0.6:
                yield from self._creator_sells()
        elif fate == "graduate":
            self.pause_ms /= 2
            while curve.units_left:
                yield self._trade(buy_share=0.68)
            yield curve.line("migration")
            curve.now_ms += random.randrange(5_000, 20_000)
            yield from self._on_dex(curve.real_sol - MIGRATION_FEE, SUPPLY - FOR_SALE, range(QUOTES))
        else:
            yield from self._pump(rugged=fate == "rug")

    def walk(self, planted: bool) -> Iterator[Line]:
        """Each trade's odds leave the expected price where it was, unless an edge is planted.

        Every buy that is certain to come has the launch's own millisecond, so that nobody can get ahead
        of it. The coin dies once it cannot move both ways, since a floor or a ceiling would be an edge.
        """
        random, curve = self.random, self.curve
        yield from self._launch(random.uniform(0.1, 2))
        crowd = [random_address(random) for _ in range(random.randint(4, 12))]
        for wallet in (*self.traits.snipers, *crowd):
            yield self._early_buy(wallet)
        tilt = 0.0
        if planted:
            modest = self.creator_units * 100 <= PLANTED_CREATOR_PCT * SUPPLY
            tilt = PLANTED_TILT if modest else -PLANTED_TILT
        for _ in range(int(random.expovariate(1 / 80))):
            self._wait()
            if not curve.balances or (line := self._step(tilt)) is None:
                return
            yield line

    def established(self) -> Iterator[Line]:
        random, curve = self.random, self.curve
        age_ms = random.randrange(2, 200) * 3_600_000
        yield curve.line("listing", name=self.name, symbol=self.symbol, born_ms=curve.now_ms - age_ms)
        curve.balances = {
            random_address(random): int(random.expovariate(1e-12)) for _ in range(random.randrange(300, 800))
        }
        yield from self._on_dex(random.randrange(150, 900) * SOL, SUPPLY // 10, count())

    def _launch(self, stake_sol: float) -> Iterator[Line]:
        curve, traits = self.curve, self.traits
        listing = curve.line("listing", name=self.name, symbol=self.symbol, creator=self.creator, launch=True)
        if traits.mayhem:
            listing["mayhem"] = True
        if traits.holder_reward:
            listing["holder_reward"] = True
        yield listing
        yield curve.buy(self.creator, int(stake_sol * SOL))
        self.creator_units = curve.balances.pop(self.creator)
        yield from map(self._early_buy, traits.bundle)

    def _early_buy(self, wallet: str) -> Line:
        return self.curve.buy(wallet, int(self.random.uniform(0.2, 1.2) * SOL))

    def _pump(self, rugged: bool) -> Iterator[Line]:
        curve = self.curve
        peak = curve.sol + int(min(60, self.random.lognormvariate(log(6), 0.8)) * SOL)
        while curve.sol < peak and curve.units_left:
            yield self._trade(buy_share=0.7)
        if rugged:
            yield from self._creator_sells()
            self.pause_ms /= 3
        stayers = len(curve.balances) // 5
        while len(curve.balances) > stayers and curve.units_left and curve.payable(SUPPLY):
            yield self._trade(buy_share=0.08 if rugged else 0.25)

    def _wait(self) -> None:
        self.curve.now_ms += round(self.random.expovariate(1 / self.pause_ms))

    def _stir(self) -> None:
        """A mayhem coin's virtual SOL moves between trades, with no SOL paid in or out."""
        if self.curve.mayhem and self.random.random() < 0.2:
            self.curve.sol = int(self.curve.sol * self.random.uniform(0.85, 1.15))

    def _budget(self) -> int:
        return int(min(4.0, max(0.01, self.random.lognormvariate(log(0.06), 1.9))) * SOL)

    def _trade(self, buy_share: float) -> Line:
        random, curve = self.random, self.curve
        self._wait()
        self._stir()
        holder = random.choice(list(curve.balances)) if curve.balances else None
        if holder is None or random.random() < buy_share or not curve.payable(SUPPLY):
            wallet = holder if holder and random.random() < 0.25 else random_address(random)
            return curve.buy(wallet, self._budget())
        units = curve.balances.pop(holder)
        if random.random() < 0.2 and units > 10**9:
            curve.balances[holder] = units // 2
            units -= units // 2
        return curve.sell(holder, units)

    def _step(self, tilt: float) -> Line | None:
        """A buy or a sale, each as likely as the other's move is large."""
        random, curve = self.random, self.curve
        budget, holder = int(random.uniform(0.05, 1) * SOL), random.choice(list(curve.balances))
        bought, sold = curve.units_for(budget), curve.balances[holder]
        if bought == curve.units_left or curve.payable(sold) < sold:
            return None
        rise = (curve.tokens / (curve.tokens - bought)) ** 2 - 1
        fall = 1 - (curve.tokens / (curve.tokens + sold)) ** 2
        if random.random() < fall / (rise + fall) * (1 + tilt):
            line = curve.buy(random_address(random), budget)
        else:
            line = curve.sell(holder, curve.balances.pop(holder))
        self._stir()
        return line

    def _creator_sells(self) -> Iterator[Line]:
        self._wait()
        if self.curve.payable(self.creator_units):
            yield self.curve.sell(self.creator, self.creator_units)

    def _on_dex(self, sol: int, tokens: int, quotes: Iterable[int]) -> Iterator[Line]:
        """Quotes as a poller sees them: a walk with a drift that turns now and then."""
        random, curve = self.random, self.curve
        opening_sol, product, drift = sol, sol * tokens, 0.0
        prices: deque[float] = deque(maxlen=60)
        for number in quotes:
            prices.append(sol / tokens)
            fee_bps, creator_fee_bps = (95, 30) if sol * SUPPLY < 420 * SOL * tokens else (25, 95)
            yield curve.line(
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
            curve.now_ms += QUOTE_EVERY_MS

    def _facts(self, growth: float) -> Line:
        balances = self.curve.balances
        largest = sorted([self.creator_units, *balances.values()])[-10:]
        return self.curve.line(
            "lookup",
            momentum_pct=round((growth - 1) * 100, 2),
            buy_ratio=round(growth, 2),
            holders=len(balances) + 1,
            top10_pct=round(sum(largest) * 100 / SUPPLY, 2),
            creator_pct=round(self.creator_units * 100 / SUPPLY, 2),
            authorities=0,
        )
