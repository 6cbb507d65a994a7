"""PumpSwap's pools, as their accounts on the chain hold them. Layouts only ever grow."""

import struct
from bisect import bisect_right
from functools import lru_cache
from hashlib import sha256

from based58 import b58decode, b58encode
from msgspec import Struct

from dexterm.core.pool import CURVE_SUPPLY, LAMPORTS_PER_SOL
from dexterm.market import pump
from dexterm.market.fields import WRAPPED_SOL

PROGRAM = "pAMMBay6oceH9fJKBRHGP5D4bD4sWpmSwMn52FMfXEA"
FLAT_FEE_BPS = 30

# From this market cap in SOL: the pool's and protocol's rate, and the creator's.
_TIERS = (
    (0, 95, 30), (420, 25, 95), (1_470, 25, 90), (2_460, 25, 85), (3_440, 25, 80),
    (4_420, 25, 75), (9_820, 25, 70), (14_740, 25, 65), (19_650, 25, 60), (24_560, 25, 55),
    (29_470, 25, 50), (34_380, 25, 45), (39_300, 25, 40), (44_210, 25, 35), (49_120, 25, 30),
    (54_030, 25, 28), (58_940, 25, 25), (63_860, 25, 23), (68_770, 25, 20), (73_681, 25, 18),
    (78_590, 25, 15), (83_500, 25, 13), (88_400, 25, 10), (93_330, 25, 8), (98_240, 25, 5),
)  # fmt: skip
_SOL = b58decode(WRAPPED_SOL.encode())
_POOL_TAG = sha256(b"account:Pool").digest()[:8]
_POOL = struct.Struct("<11x32s32s32s32x32s32s8x32s?x16s10xQQ")
_FIRST_POOL_BYTES = 211
_VAULT = struct.Struct("<64xQ")
_MINT = struct.Struct("<36xQB")


class SwapPool(Struct, frozen=True):
    mint: str
    vaults: tuple[str, str]  # the coin's, then SOL's
    graduate: bool  # a finished curve opened it, so it pays the tiered fees
    pays_creator: bool
    mayhem: bool
    virtual_sol: int  # added to the vault's SOL for the price. It can be negative
    owed_sol: int  # fees that wait in the vault, which no seller can take


class MintAccount(Struct, frozen=True):
    supply: int
    decimals: int


def read_pool(data: bytes) -> SwapPool | None:
    """None unless it is a SOL-quoted pool. Fields that an old pool lacks are zero."""
    if data[:8] != _POOL_TAG or len(data) < _FIRST_POOL_BYTES:
        return None
    opener, mint, quote, coins, sol, creator, mayhem, virtual, *owed = _POOL.unpack_from(
        data.ljust(_POOL.size, b"\0")
    )
    if quote != _SOL:
        return None
    return SwapPool(
        mint=b58encode(mint).decode(),
        vaults=(b58encode(coins).decode(), b58encode(sol).decode()),
        graduate=opener == _opener(mint),
        pays_creator=any(creator),
        mayhem=mayhem,
        virtual_sol=int.from_bytes(virtual, "little", signed=True),
        owed_sol=sum(owed),
    )


def read_balance(vault: bytes) -> int | None:
    return _VAULT.unpack_from(vault)[0] if len(vault) >= _VAULT.size else None


def read_mint(data: bytes) -> MintAccount | None:
    return MintAccount(*_MINT.unpack_from(data)) if len(data) >= _MINT.size else None


def tier(cap_lamports: int) -> tuple[int, int]:
    """The rates of a graduate's pool at this market cap."""
    return _TIERS[bisect_right(_TIERS, cap_lamports // LAMPORTS_PER_SOL, key=lambda each: each[0]) - 1][1:]


def rates(pool: SwapPool, sol: int, tokens: int, supply: int) -> tuple[int, int]:
    """The pool's and protocol's rate, and the creator's. A mayhem coin's extra supply is not counted."""
    if not pool.graduate:
        return FLAT_FEE_BPS, 0
    fee_bps, creator_fee_bps = tier(sol * (CURVE_SUPPLY if pool.mayhem else supply) // max(1, tokens))
    return fee_bps, creator_fee_bps if pool.pays_creator else 0


@lru_cache(maxsize=1_024)
def graduation_pool(mint: str) -> str:
    """The pool that a finished curve moves to. Anyone can open others for the same coin."""
    coin = b58decode(mint.encode())
    return b58encode(pump.derived(PROGRAM, b"pool" + bytes(2) + _opener(coin) + coin + _SOL)).decode()


@lru_cache(maxsize=1_024)
def _opener(mint: bytes) -> bytes:
    return pump.derived(pump.PROGRAM, b"pool-authority" + mint)
