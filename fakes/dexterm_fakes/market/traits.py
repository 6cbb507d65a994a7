"""What sets a launch apart: who made it, what it is called, who got in first, and its mode."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

from dexterm_fakes.market.curve import random_address

# The shares of mayhem and holder-reward coins are those reported in 2026. The others are chosen.
TRAITS: Mapping[str, float] = {
    "sniped": 0.4,
    "bundled": 0.15,
    "serial": 0.3,
    "copy": 0.15,
    "mayhem": 0.36,
    "holder_reward": 0.2,
}
SERIAL_CREATORS = 12
SNIPERS = 20
COPIED_FROM_LATEST = 50


@dataclass(frozen=True)
class Traits:
    creator: str | None = None
    copied: tuple[str, str] | None = None  # a name and a symbol
    bundle: tuple[str, ...] = ()
    snipers: tuple[str, ...] = ()
    mayhem: bool = False
    holder_reward: bool = False


class Regulars:
    """The creators and snipers who come back. It has its own dice, so that it shifts no launch's time."""

    def __init__(self, seed: int, shares: Mapping[str, float]) -> None:
        if not (shares.keys() <= TRAITS.keys() and all(0 <= share <= 1 for share in shares.values())):
            raise ValueError(f"A trait is one of {', '.join(TRAITS)}, with a share from 0 to 1.")
        self._random, self._shares = Random(f"{seed} traits"), shares
        self._creators = self._wallets(SERIAL_CREATORS)
        self._snipers = self._wallets(SNIPERS)
        self.names: deque[tuple[str, str]] = deque(maxlen=COPIED_FROM_LATEST)

    def draw(self) -> Traits:
        random = self._random
        has = {trait: random.random() < self._shares.get(trait, 0) for trait in TRAITS}
        return Traits(
            creator=random.choice(self._creators) if has["serial"] else None,
            copied=self._copy() if has["copy"] and self.names else None,
            bundle=self._wallets(random.randint(3, 8)) if has["bundled"] else (),
            snipers=tuple(random.sample(self._snipers, random.randint(1, 5))) if has["sniped"] else (),
            mayhem=has["mayhem"],
            holder_reward=has["holder_reward"],
        )

    def _wallets(self, count: int) -> tuple[str, ...]:
        return tuple(random_address(self._random) for _ in range(count))

    def _copy(self) -> tuple[str, str]:
        name, symbol = self._random.choice(self.names)
        return self._random.choice([name, name.upper(), name.lower()]), symbol
