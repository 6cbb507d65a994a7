"""A DEX pair as the core's events. DexScreener gives no decimals, so a unit is a millionth of a token."""

from bisect import bisect_right

from dexterm.core.events import MAX_AMOUNT, MAX_TIME_MS, Listing, Lookup, Trade
from dexterm.core.pool import CURVE_START_SOL, CURVE_SUPPLY, LAMPORTS_PER_SOL
from dexterm.market.dexscreener import WINDOWS_S, Pair
from dexterm.market.pump import graduation_pool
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
# PumpSwap's tiers: from this market cap in SOL, the pool's and protocol's rate, and the creator's.
_PUMPSWAP_TIERS = (
    (0, 95, 30), (420, 25, 95), (1_470, 25, 90), (2_460, 25, 85), (3_440, 25, 80),
    (4_420, 25, 75), (9_820, 25, 70), (14_740, 25, 65), (19_650, 25, 60), (24_560, 25, 55),
    (29_470, 25, 50), (34_380, 25, 45), (39_300, 25, 40), (44_210, 25, 35), (49_120, 25, 30),
    (54_030, 25, 28), (58_940, 25, 25), (63_860, 25, 23), (68_770, 25, 20), (73_681, 25, 18),
    (78_590, 25, 15), (83_500, 25, 13), (88_400, 25, 10), (93_330, 25, 8), (98_240, 25, 5),
)  # fmt: skip


def is_tradable(pair: Pair) -> bool:
    return pair.in_sol and "+".join(pair.labels) in _CONSTANT_PRODUCT.get(pair.dex, ())


def is_countable(pair: Pair) -> bool:
    """A supply past about nine trillion tokens has more units than a tape can hold."""
    return _supply(pair) <= MAX_AMOUNT


def listing(pair: Pair, now_ms: int) -> Listing:
    born_ms = None if pair.created_ms is None or pair.created_ms > MAX_TIME_MS else pair.created_ms
    supply = min(_supply(pair), MAX_AMOUNT)
    return Listing(now_ms, pair.mint, pair.name, pair.symbol, born_ms=born_ms, supply=supply)


def _supply(pair: Pair) -> int:
    if pair.dex == "pumpfun" or not (pair.fdv_usd and pair.price_usd):
        return CURVE_SUPPLY
    return max(1, round(min(pair.fdv_usd / pair.price_usd, 1e24)) * UNITS_PER_TOKEN)


def quote(pair: Pair, now_ms: int) -> Trade | None:
    """None unless the pair is a SOL-quoted constant-product pool whose reserves are known."""
    if not is_tradable(pair) or pair.liquidity_base is None or pair.liquidity_quote is None:
        return None
    # An emptied pool is still quoted, as dust, or a position in it would keep its last good price.
    tokens = max(1, round(pair.liquidity_base * UNITS_PER_TOKEN))
    vault = max(1, round(pair.liquidity_quote * LAMPORTS_PER_SOL))
    sol = round((pair.price_quote or 0) * pair.liquidity_base * LAMPORTS_PER_SOL)
    # PumpSwap adds virtual SOL to its vault. A price that needs more than that is not backed by the pool.
    virtual = CURVE_START_SOL if pair.dex == "pumpswap" else 0
    if not 0 < sol <= vault * 11 // 10 + virtual:
        sol = vault
    if pair.liquidity_base == 0 or pair.liquidity_quote == 0:
        sol, tokens = 1, max(tokens, _supply(pair))
    fee_bps, creator_fee_bps = OTHER_POOL_FEE_BPS, 0
    if pair.dex == "pumpswap" and pair.address == graduation_pool(pair.mint):
        cap_sol = sol * _supply(pair) // tokens // LAMPORTS_PER_SOL
        tier = bisect_right(_PUMPSWAP_TIERS, cap_sol, key=lambda tier: tier[0]) - 1
        _, fee_bps, creator_fee_bps = _PUMPSWAP_TIERS[tier]
    if tokens > MAX_AMOUNT:  # flooded with newly minted tokens: a stop must still see that price
        sol, tokens = max(1, sol * MAX_AMOUNT // tokens), MAX_AMOUNT
    return Trade(
        now_ms,
        pair.mint,
        sol,
        tokens,
        venue="dex",
        fee_bps=fee_bps,
        creator_fee_bps=creator_fee_bps,
        real_sol=vault,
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
