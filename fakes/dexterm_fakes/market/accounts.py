"""A coin's accounts on the chain: its curve, its mint, and its PumpSwap pool with both vaults."""

from base64 import b64encode

from dexterm_fakes.market.chain import TOKEN_PROGRAM, reserves, tagged, u64
from dexterm_fakes.market.ledger import PUMP, PUMPSWAP, WRAPPED_SOL, Coin, key, made_up

MAX_ACCOUNTS = 100
_FIRST_TOKEN_PROGRAM = "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA"
_RENT_LAMPORTS_A_BYTE = 6_960

Account = dict[str, object]


def accounts_of(coin: Coin, wanted: set[str]) -> dict[str, Account]:
    found = {}
    if coin.has_curve and coin.curve in wanted:
        found[coin.curve] = _curve(coin)
    if coin.mint in wanted:
        found[coin.mint] = _account(TOKEN_PROGRAM, _mint(coin))
    if coin.pooled_s and coin.dex == "pumpswap" and not wanted.isdisjoint((coin.pool, *coin.vaults)):
        base, quote = coin.vaults
        found[coin.pool] = _pool(coin)
        found[base] = _vault(TOKEN_PROGRAM, coin.mint, coin.pool, coin.tokens)
        found[quote] = _vault(_FIRST_TOKEN_PROGRAM, WRAPPED_SOL, coin.pool, coin.real_sol)
    return found


def _account(owner: str, data: bytes, lamports: int = 0) -> Account:
    return {
        "data": [b64encode(data).decode(), "base64"],
        "executable": False,
        "lamports": lamports + (128 + len(data)) * _RENT_LAMPORTS_A_BYTE,
        "owner": owner,
        "space": len(data),
    }


def _curve(coin: Coin) -> Account:
    sol, tokens, real_sol, real_tokens = (0, 0, 0, 0) if coin.complete else reserves(coin)
    data = tagged(
        "account:BondingCurve",
        u64(tokens, sol, real_tokens, real_sol, coin.supply),
        bytes([coin.complete]),
        key(coin.fee_taker),
        bytes([coin.mayhem]),
        bytes(69),
    )
    return _account(PUMP, data, real_sol)


def _pool(coin: Coin) -> Account:
    data = tagged(
        "account:Pool",
        b"\xff\0\0",  # the bump and the index
        *map(key, (coin.pool_opener, coin.mint, WRAPPED_SOL, made_up("lp", coin.mint), *coin.vaults)),
        u64(4_193_388_284_800),
        key(coin.fee_taker),
        bytes([coin.mayhem, False]),
        (coin.sol - coin.real_sol).to_bytes(16, "little", signed=True),
        bytes(9),
        bytes([coin.holder_reward]),
        bytes(30),
    )
    return _account(PUMPSWAP, data)


def _mint(coin: Coin) -> bytes:
    return bytes(36) + u64(min(coin.supply, 2**64 - 1)) + bytes([6, True]) + bytes(36)


def _vault(program: str, mint: str, pool: str, amount: int) -> Account:
    return _account(program, key(mint) + key(pool) + u64(amount) + bytes(36) + b"\1" + bytes(56))
