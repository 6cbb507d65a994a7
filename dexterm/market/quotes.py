"""A DEX pool as the core's events. DexScreener gives no decimals, so a unit is a millionth of a token."""

from dexterm.core.events import MAX_AMOUNT, MAX_TIME_MS, Listing, Lookup, Trade
from dexterm.core.pool import CURVE_START_SOL, CURVE_SUPPLY, LAMPORTS_PER_SOL, Pool
from dexterm.market import pumpswap
from dexterm.market.dexscreener import CACHED_MS, WINDOWS_S, Pair
from dexterm.market.pumpswap import MintAccount, SwapPool
from dexterm.market.rugcheck import Report

UNITS_PER_TOKEN = 10**6
OTHER_POOL_FEE_BPS = 30

# Concentrated liquidity (labelled clmm, dlmm or wp) does not price by its two reserves.
_CONSTANT_PRODUCT = {
    "pumpswap": {""},
    "raydium": {"", "cpmm"},
    "meteora": {"dyn"},
    "orca": {"v2"},
    "fluxbeam": {""},
}


def is_tradable(pair: Pair) -> bool:
    return pair.in_sol and "+".join(pair.labels) in _CONSTANT_PRODUCT.get(pair.dex, ())


def is_countable(pair: Pair) -> bool:
    """A supply past about nine trillion tokens has more units than a tape can hold."""
    return _supply(pair) <= MAX_AMOUNT


def listing(pair: Pair, now_ms: int) -> Listing:
    born_ms = None if pair.created_ms is None or pair.created_ms > MAX_TIME_MS else pair.created_ms
    supply = min(_supply(pair), MAX_AMOUNT)
    links = tuple(link.url for link in pair.links)
    return Listing(now_ms, pair.mint, pair.name, pair.symbol, born_ms=born_ms, supply=supply, links=links)


def _supply(pair: Pair) -> int:
    if pair.dex == "pumpfun" or not (pair.fdv_usd and pair.price_usd):
        return CURVE_SUPPLY
    return max(1, round(min(pair.fdv_usd / pair.price_usd, 1e24)) * UNITS_PER_TOKEN)


def quote(pair: Pair, now_ms: int) -> Trade | None:
    """None unless the pair is a SOL-quoted constant-product pool whose reserves are known."""
    if not is_tradable(pair) or pair.liquidity_base is None or pair.liquidity_quote is None:
        return None
    tokens = round(pair.liquidity_base * UNITS_PER_TOKEN)
    vault = round(pair.liquidity_quote * LAMPORTS_PER_SOL)
    sol = round((pair.price_quote or 0) * pair.liquidity_base * LAMPORTS_PER_SOL)
    # PumpSwap adds virtual SOL to its vault. A price that needs more than that is not backed by the pool.
    virtual = CURVE_START_SOL if pair.dex == "pumpswap" else 0
    if not 0 < sol <= vault * 11 // 10 + virtual:
        sol = vault
    sol, tokens = _within_bounds(sol if vault else 0, tokens, _supply(pair))
    rates = OTHER_POOL_FEE_BPS, 0
    if pair.dex == "pumpswap" and pair.address == pumpswap.graduation_pool(pair.mint):
        rates = pumpswap.tier(sol * _supply(pair) // tokens)
    return _quote(now_ms, pair.mint, Pool(sol, tokens, *rates), max(1, vault), delay_ms=CACHED_MS)


def from_chain(pool: SwapPool, mint: MintAccount, vault_sol: int, vault_tokens: int, now_ms: int) -> Trade:
    """A PumpSwap pool, from its vaults' balances."""
    sol = max(0, vault_sol + pool.virtual_sol)
    rates = pumpswap.rates(pool, sol, vault_tokens, mint.supply)
    tokens, supply = (each * UNITS_PER_TOKEN // 10**mint.decimals for each in (vault_tokens, mint.supply))
    reserves = Pool(*_within_bounds(sol, tokens, supply), *rates)
    return _quote(now_ms, pool.mint, reserves, max(0, vault_sol - pool.owed_sol), mayhem=pool.mayhem)


def _within_bounds(sol: int, tokens: int, supply: int) -> tuple[int, int]:
    if not (sol and tokens):  # emptied: it is quoted as dust, or a position would keep its last good price
        sol, tokens = 1, max(1, tokens, supply)
    if tokens > MAX_AMOUNT:  # flooded with newly minted tokens: a stop must still see that price
        sol, tokens = max(1, sol * MAX_AMOUNT // tokens), MAX_AMOUNT
    return sol, tokens


def _quote(
    now_ms: int, mint: str, pool: Pool, real_sol: int, delay_ms: int = 0, mayhem: bool = False
) -> Trade:
    return Trade(
        now_ms,
        mint,
        pool.sol,
        pool.tokens,
        venue="dex",
        fee_bps=pool.fee_bps,
        creator_fee_bps=pool.creator_fee_bps,
        real_sol=real_sol,
        mayhem=mayhem,
        delay_ms=delay_ms,
    )


def facts(mint: str, pair: Pair | None, report: Report | None, window_s: int, now_ms: int) -> Lookup:
    """Momentum and flow are those of DexScreener's window nearest to `window_s`."""
    momentum_pct = buy_ratio = None
    if pair:
        flow = pair.flow[min(WINDOWS_S, key=lambda window: abs(WINDOWS_S[window] - window_s))]
        momentum_pct = flow.change_pct
        if flow.buys is not None and flow.sells is not None:
            buy_ratio = flow.buys / max(1, flow.sells)
            if momentum_pct is None and flow.buys == flow.sells == 0:
                momentum_pct = 0.0  # nothing traded, so nothing moved
    held = (report.holders, report.top10_pct, report.creator_pct, report.authorities) if report else ()
    return Lookup(now_ms, mint, momentum_pct, buy_ratio, *held)
