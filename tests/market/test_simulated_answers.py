"""Made-up answers with the oddities of the real ones, so that a clone with no captures checks them too."""

import pytest
from aiohttp import web
from msgspec import structs

from dexterm.home.market import MarketSettings
from dexterm.market import pumpswap, quotes
from dexterm.market.dexscreener import read_pairs, read_profiles
from dexterm.market.errors import MarketError
from dexterm.market.fields import WRAPPED_SOL
from dexterm.market.geckoterminal import Candle, Swap, read_candles, read_pools, read_swaps
from dexterm.market.lookups import Lookups
from dexterm.market.pump import curve_address
from dexterm.market.rugcheck import read_report
from dexterm_fakes.market.ledger import PUMP, derived, key
from tests.market.scene import MINT, SOL, address, answering

NOON, NOON_MS = "1970-01-01T12:00:00Z", 12 * 3_600_000


def pair(**fields):
    row = {"chainId": "solana", "dexId": "pumpswap", "pairAddress": pumpswap.graduation_pool(MINT)}
    tokens = {"baseToken": {"address": MINT}, "quoteToken": {"address": WRAPPED_SOL}}
    [found] = read_pairs({"pairs": [row | tokens | fields]})
    return found


def test_absent_keys_are_unknown_and_never_zero():
    bare = pair(priceChange={"h1": -4}, txns={"m5": {"buys": 6, "sells": 4}})
    figures = (bare.price_usd, bare.liquidity_usd, bare.fdv_usd, bare.market_cap_usd, bare.created_ms)
    assert (figures, bare.links, quotes.quote(bare, 0)) == ((None,) * 5, (), None)
    minute, hour = (quotes.facts(MINT, bare, None, window_s, 0) for window_s in (60, 3_000))
    assert (minute.momentum_pct, minute.buy_ratio) == (None, 1.5)
    assert (hour.momentum_pct, hour.buy_ratio) == (-4, None)


def test_pumpswap_prices_include_its_virtual_sol_and_liquidity_does_not():
    quote = quotes.quote(pair(priceNative="0.0000002", liquidity={"base": 2e8, "quote": 23}), 0)
    assert (quote.sol, quote.real_sol, quote.tokens) == (40 * SOL, 23 * SOL, 200 * 10**12)


def test_only_sol_pools_that_price_by_their_reserves_are_quoted():
    def quoted(dex, *labels, **fields):
        row = pair(dexId=dex, labels=list(labels), liquidity={"base": 2e8, "quote": 23}, **fields)
        return quotes.quote(row, 0)

    for quote in (quoted("raydium"), quoted("raydium", "CPMM"), quoted("meteora", "DYN")):
        assert (quote.sol, quote.tokens) == (23 * SOL, 200 * 10**12)
    assert [quoted("raydium", "CLMM"), quoted("meteora", "DLMM"), quoted("orca", "wp")] == [None] * 3
    assert (quoted("pumpfun"), quoted("raydium", quoteToken={"address": address("usdc")})) == (None, None)


def test_curve_addresses_are_those_that_the_fake_derives_in_its_own_way():
    mints = [address(f"coin {number}") for number in range(20)]
    assert list(map(curve_address, mints)) == [derived(PUMP, b"bonding-curve", key(mint)) for mint in mints]


@pytest.mark.parametrize(
    ("cap_sol", "rates"),
    [(419, (95, 30)), (420, (25, 95)), (1_469, (25, 95)), (1_470, (25, 90)), (10**6, (25, 5))],
)
def test_a_graduates_pool_pays_by_its_market_cap_and_any_other_pays_a_flat_fee(cap_sol, rates):
    graduate = pair(liquidity={"base": 1e8, "quote": cap_sol / 10})
    found = (quotes.quote(each, 0) for each in (graduate, structs.replace(graduate, address=MINT)))
    assert [(quote.fee_bps, quote.creator_fee_bps) for quote in found] == [rates, (30, 0)]


def test_profiles_of_other_chains_are_left_out():
    rows = [{"chainId": chain, "tokenAddress": address(chain)} for chain in ("base", "solana")]
    [profile] = read_profiles(rows)
    assert (profile.mint, profile.description.raw, profile.links) == (address("solana"), "", ())


@pytest.mark.parametrize(("price", "price_sol"), [("NaN", None), (None, None), ("0.5", 0.5)])
def test_a_new_pool_with_nan_or_null_is_kept(price, price_sol):
    facts = {"address": address("pool"), "pool_created_at": NOON, "fdv_usd": None}
    tokens = {"base_token": MINT, "quote_token": address("usdc")}
    row = {
        "attributes": facts | {"base_token_price_native_currency": price},
        "relationships": {role: {"data": {"id": f"solana_{mint}"}} for role, mint in tokens.items()},
    }
    [pool] = read_pools({"data": [row]})
    assert (pool.mint, pool.created_ms, pool.in_sol) == (MINT, NOON_MS, False)
    assert (pool.price_sol, pool.fdv_usd) == (price_sol, None)


def test_candles_come_oldest_first():
    newest_first = [[120, 3, 6, 2, 5, 70], [60, 2, 4, 1, 3, 80]]
    candles = read_candles({"data": {"attributes": {"ohlcv_list": newest_first}}})
    assert candles == [Candle(60_000, 2, 4, 1, 3, 80), Candle(120_000, 3, 6, 2, 5, 70)]


@pytest.mark.parametrize(("side", "coin", "sol"), [("buy", "to", "from"), ("sell", "from", "to")])
def test_a_swap_has_the_coins_amount_and_price_whichever_way_it_went(side, coin, sol):
    facts = {"kind": side, "block_timestamp": NOON, "volume_in_usd": "300"}
    facts |= {f"{coin}_token_amount": "1200", f"price_{coin}_in_usd": "0.25"}
    facts |= {f"{sol}_token_amount": "2", f"price_{sol}_in_usd": "150"}
    assert read_swaps({"data": [{"attributes": facts}]}) == [Swap(NOON_MS, side, None, 1_200, 0.25, 300)]


async def test_geckoterminals_error_is_no_empty_chart():
    error = web.json_response({"errors": [{"status": "400", "title": "A made-up fault"}]}, status=400)
    async with answering(lambda path: error) as urls, Lookups(MarketSettings(**urls)) as lookups:
        with pytest.raises(MarketError, match="GeckoTerminal answered HTTP 400"):
            await lookups.candles(MINT)


def test_a_report_counts_no_pool_as_a_holder_and_takes_0_holders_as_uncounted():
    shares = {"labelled pool": 40, "unlabelled pool": 30, "whale": 6, "shrimp": 1}
    holders = [
        {"owner": address(who), "address": address(f"{who}'s account"), "pct": pct}
        for who, pct in shares.items()
    ]
    pools = {
        "knownAccounts": {address("labelled pool"): {"type": "AMM"}},
        "markets": [{"liquidityA": address("unlabelled pool's account")}],
    }
    token = {"supply": 1_000, "mintAuthority": address("minter"), "freezeAuthority": None}
    uncounted = {"totalHolders": 0, "creator": None, "creatorBalance": 0}
    report = read_report({"risks": [], "token": token, "topHolders": holders, **pools, **uncounted})
    assert [holder.wallet for holder in report.top_holders] == [address("whale"), address("shrimp")]
    assert (report.top10_pct, report.authorities) == (7, 1)
    assert (report.holders, report.creator_pct, report.score) == (None,) * 3


def test_a_summary_leaves_authorities_and_holders_unknown():
    risks = [{"name": "A made-up risk", "level": "danger"}]
    report = read_report({"risks": risks, "score": 9_000, "score_normalised": 55, "lpLockedPct": 0})
    assert (report.score, report.lp_locked_pct, report.risks[0].level) == (55, 0, "danger")
    assert (report.authorities, report.top10_pct, report.holders, report.rugged) == (None,) * 4
