"""What the fake services know of each coin, from the tape lines played so far."""

from collections import OrderedDict, deque
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from time import time
from typing import Any, NamedTuple

from based58 import b58decode, b58encode

from dexterm_fakes.market.curve import START_SOL, START_TOKENS, SUPPLY, Line

PUMP = "6EF8rrecthR5Dkzon8Nwu78hRvfCKubJ14M5uBEwF6P"
PUMPSWAP = "pAMMBay6oceH9fJKBRHGP5D4bD4sWpmSwMn52FMfXEA"
WRAPPED_SOL = "So11111111111111111111111111111111111111112"
KEPT_COINS = 3_000
KEPT_MARKS = 400
FIELD = 2**255 - 19


def key(address: str) -> bytes:
    return b58decode(address.encode())


def made_up(*words: object) -> str:
    """An address that is always the same for the same words."""
    return b58encode(sha256(repr(words).encode()).digest()).decode()


def derived(program: str, *seeds: bytes) -> str:
    """The program-derived address, whose hash must not decompress to a point of ed25519."""
    bump = 255
    while True:
        digest = sha256(b"%b%c%bProgramDerivedAddress" % (b"".join(seeds), bump, key(program))).digest()
        yy = pow(int.from_bytes(digest, "little") & (2**255 - 1), 2, FIELD)
        xx = 121_666 * (yy - 1) * pow(121_666 - 121_665 * yy, -1, FIELD)
        if pow(xx, FIELD // 2, FIELD) > 1:
            return b58encode(digest).decode()
        bump -= 1


class Mark(NamedTuple):
    at_s: float
    price_sol: float
    side: str | None
    sol: float
    wallet: str | None


@dataclass
class Coin:
    mint: str
    curve: str
    creator: str
    born_s: float
    name: str = ""
    symbol: str = ""
    supply: int = SUPPLY
    sol: int = START_SOL
    tokens: int = START_TOKENS
    real_sol: int = 0
    mayhem: bool = False
    holder_reward: bool = False
    description: str = ""
    dex: str = "pumpswap"
    has_curve: bool = False
    complete: bool = False
    pooled_s: float | None = None  # when its DEX pool opened
    marks: deque[Mark] = field(default_factory=lambda: deque(maxlen=KEPT_MARKS))
    balances: dict[str, int] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)  # a tape's look-ups, which outrank what is counted
    cached: dict[str, Any] = field(default_factory=dict)  # DexScreener's last answer
    cached_until: float = 0.0

    @property
    def pool(self) -> str:
        return self.curve if self.pooled_s is None else self._dex_pool

    @cached_property
    def _dex_pool(self) -> str:
        if self.dex != "pumpswap":
            return made_up(self.dex, self.mint)
        return derived(PUMPSWAP, b"pool\0\0", *map(key, (self.pool_opener, self.mint, WRAPPED_SOL)))

    @cached_property
    def pool_opener(self) -> str:
        return derived(PUMP, b"pool-authority", key(self.mint))

    @cached_property
    def vaults(self) -> tuple[str, str]:
        return made_up("base vault", self.mint), made_up("quote vault", self.mint)

    @property
    def fee_taker(self) -> str:
        """Whom the chain calls the creator. On a holder-reward coin that is not its developer."""
        return made_up("holder rewards", self.mint) if self.holder_reward else self.creator

    @property
    def price_sol(self) -> float:
        return self.sol / self.tokens / 1000

    def trade(self, line: Line) -> None:
        self.sol, self.tokens = line["sol"], line["tokens"]
        if line.get("venue") == "dex":
            self.complete, self.dex = True, line.get("dex", self.dex)
            held: int = self.sol
            self.pooled_s = self.pooled_s or (time() if self.has_curve else self.born_s)
        else:
            self.has_curve, held = True, max(0, self.sol - START_SOL)
        self.real_sol = line.get("real_sol", held)
        side, wallet = line.get("side"), line.get("wallet")
        self.marks.append(Mark(time(), self.price_sol, side, line.get("lamports", 0) / 1e9, wallet))
        if wallet:
            balance = self.balances.pop(wallet, 0) + line.get("units", 0) * (1 if side == "buy" else -1)
            if balance > 0:
                self.balances[wallet] = balance


class Ledger:
    def __init__(self) -> None:
        self.coins: OrderedDict[str, Coin] = OrderedDict()

    def apply(self, line: Line) -> Coin:
        mint = line["mint"]
        if mint not in self.coins:
            curve = derived(PUMP, b"bonding-curve", key(mint))
            self.coins[mint] = Coin(mint, curve, made_up("creator", mint), time())
            if len(self.coins) > KEPT_COINS:
                self.coins.popitem(last=False)
        self.coins.move_to_end(mint)
        coin = self.coins[mint]
        coin.mayhem |= line.get("mayhem", False)
        match line["kind"]:
            case "listing":
                coin.name, coin.symbol = line.get("name", coin.name), line.get("symbol", coin.symbol)
                coin.creator, coin.supply = line.get("creator", coin.creator), line.get("supply", SUPPLY)
                if "born_ms" in line:
                    coin.born_s = time() - (line["t"] - line["born_ms"]) / 1000
                coin.has_curve |= line.get("launch", False)
                coin.holder_reward |= line.get("holder_reward", False)
                coin.description = line.get("description", coin.description)
            case "trade":
                coin.trade(line)
            case "migration":
                coin.has_curve = coin.complete = True
            case "lookup":
                coin.facts.update(line)
        return coin
