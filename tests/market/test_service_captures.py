"""Real answers of DexScreener, GeckoTerminal and RugCheck, served to the real clients."""

from calendar import timegm
from time import strptime

import pytest
from aiohttp import web
from msgspec import structs

from dexterm.home.market import MarketSettings
from dexterm.market import quotes
from dexterm.market.errors import MarketError
from dexterm.market.lookups import Lookups
from dexterm.market.rugcheck import read_report
from tests.market.scene import MINT, answering, load

RAYDIUM_AUTHORITY = (
    "5Q544fKrFoe6tsEbD7S8EmxGTJYAKtTVhAW5Q5pge4j1"  # owns its pools, and RugCheck leaves it unlabelled
)


async def ask(answer, method, *arguments):
    async with answering(lambda path: answer) as urls, Lookups(MarketSettings(**urls)) as lookups:
        return await getattr(lookups, method)(*arguments)


def utc_ms(stamp):
    return timegm(strptime(stamp, "%Y-%m-%dT%H:%M:%SZ")) * 1000


@pytest.fixture
async def old_pairs(real_data):
    answers = load(real_data / "dexscreener/latest_dex_tokens_2025-06-24.jsonl.gz")
    raw = [row for answer in answers for row in answer["pairs"]]
    return await ask({"schemaVersion": "1.0.0", "pairs": raw}, "search", "any"), raw


async def current_pairs(real_data, name="tokens_v1_2026-10-08"):
    raw = load(real_data / f"dexscreener/{name}.json")
    pairs = await ask(raw, "pairs", [row["baseToken"]["address"] for row in raw])
    return [(pairs[row["baseToken"]["address"]], row) for row in raw]


def test_absent_keys_are_unknown_and_never_zero(old_pairs):
    pairs, raw = old_pairs
    assert len(pairs) == 261
    fields = ("price_usd", "liquidity_usd", "fdv_usd", "market_cap_usd", "created_ms")
    assert [sum(getattr(pair, field) is None for pair in pairs) for field in fields] == [8, 8, 8, 8, 1]
    assert [sum(pair.flow[window].change_pct is None for pair in pairs) for window in ("m5", "h1")] == [
        197,
        114,
    ]
    assert sorted(
        (pair.address, pair.price_quote, pair.name.raw, pair.flow["h6"].sells) for pair in pairs
    ) == sorted(
        (row["pairAddress"], float(row["priceNative"]), row["baseToken"]["name"], row["txns"]["h6"]["sells"])
        for row in raw
    )


def test_only_pools_that_price_by_their_reserves_are_quoted(old_pairs):
    quoted = [(pair, quote) for pair in old_pairs[0] if (quote := quotes.quote(pair, 0))]
    deep = [(pair, quote) for pair, quote in quoted if pair.liquidity_quote > 100]
    assert sorted(pair.dex for pair, _ in deep) == ["pumpswap"] + ["raydium"] * 6
    for pair, quote in deep:
        assert quote.sol / 1e9 == pytest.approx(pair.liquidity_quote, rel=0.005)
        assert quote.sol / quote.tokens / 1000 == pytest.approx(pair.price_quote)
    assert all(pair.quote_symbol.raw == "SOL" for pair, _ in quoted)


async def test_a_pumpswap_pool_that_no_curve_graduated_into_charges_a_flat_fee(real_data):
    [(graduated, _), *_] = await current_pairs(real_data)
    pools = (graduated, structs.replace(graduated, address=MINT))
    assert [sum(quotes.quote(pair, 0).pool.fees(10_000)) for pair in pools] == [100, 30]


async def test_pumpswap_prices_include_its_virtual_sol_and_liquidity_does_not(real_data):
    large, curve, drained = await current_pairs(real_data)
    assert quotes.quote(curve[0], 0) is None
    # Market caps of about 7,800 and 48 SOL, in PumpSwap's sixth tier and its first.
    for (pair, row), fee_bps in ((large, 100), (drained, 125)):
        quote, listing = quotes.quote(pair, 0), quotes.listing(pair, 0)
        assert quote.sol / quote.tokens / 1000 == pytest.approx(float(row["priceNative"]))
        assert quote.real_sol / 1e9 == pytest.approx(row["liquidity"]["quote"])
        assert quote.fee_bps + quote.creator_fee_bps == fee_bps
        assert listing.supply / 1e15 == pytest.approx(1, rel=0.04)
        assert listing.born_ms == row["pairCreatedAt"]
    assert [link.url.raw for link in large[0].links] == [
        link["url"] for kind in ("websites", "socials") for link in large[1]["info"][kind]
    ]


async def test_a_pair_on_its_curve_has_flow_and_no_liquidity(real_data):
    [(pair, row)] = await current_pairs(real_data, "pair_list_on_curve_2026-11")
    assert (pair.dex, pair.liquidity_usd, pair.links) == ("pumpfun", None, ())
    facts, trades = quotes.facts(pair.mint, pair, None, 60, 0), row["txns"]["m5"]
    assert (facts.momentum_pct, facts.buy_ratio) == (
        row["priceChange"]["m5"],
        trades["buys"] / trades["sells"],
    )
    assert quotes.facts(pair.mint, pair, None, 3_000, 0).momentum_pct == row["priceChange"]["h1"]


async def test_fees_are_those_of_pumpswaps_own_account_on_both_sides_of_every_tier(real_data):
    tiers = load(real_data / "rpc/pumpswap_fee_config_2026-09-08.json")["decoded_sol_tiers"]
    [(pair, _), *_] = await current_pairs(real_data)

    def fees_at(cap_sol):
        pool = {"liquidity_base": 1e8, "liquidity_quote": cap_sol / 10, "price_quote": cap_sol / 1e9}
        quote = quotes.quote(structs.replace(pair, fdv_usd=1e9, price_usd=1.0, **pool), 0)
        return quote.fee_bps, quote.creator_fee_bps

    expected = [(tier["lp_bps"] + tier["protocol_bps"], tier["creator_bps"]) for tier in tiers]
    assert [fees_at(tier["mcap_lamports"] / 1e9 + 0.5) for tier in tiers] == expected
    assert [fees_at(tier["mcap_lamports"] / 1e9 - 0.5) for tier in tiers[1:]] == expected[:-1]


@pytest.mark.parametrize(
    ("name", "method"), [("token_profiles_2026-10-08", "profiles"), ("token_boosts_2025-06-19", "boosts")]
)
async def test_profiles_of_other_chains_are_left_out(real_data, name, method):
    raw = load(real_data / f"dexscreener/{name}.json")
    profiles = await ask(raw, method)
    assert 0 < len(profiles) < len(raw)
    assert [(each.mint, each.description.raw, len(each.links)) for each in profiles] == [
        (row["tokenAddress"], row.get("description", ""), len(row.get("links", ())))
        for row in raw
        if "/solana/" in row["url"]
    ]


@pytest.mark.parametrize("part", "ab")
async def test_new_pools_with_nan_and_null(real_data, part):
    raw = load(real_data / f"geckoterminal/new_pools_2025-09_{part}.json")
    pools = await ask(raw, "new_pools")
    assert len(pools) == 20
    for pool, row in zip(pools, raw["data"], strict=True):
        facts = row["attributes"]
        assert (f"solana_{pool.address}", pool.created_ms) == (row["id"], utc_ms(facts["pool_created_at"]))
        assert (pool.market_cap_usd, pool.in_sol) == (None, facts["name"].endswith("/ SOL"))
        assert (pool.price_sol is None) == (facts["base_token_price_native_currency"] in ("NaN", None))
        assert (pool.fdv_usd is None) == (facts["fdv_usd"] is None)
        assert pool.flow["m5"].buys == facts["transactions"]["m5"]["buys"]


async def test_candles_come_oldest_first_and_each_opens_at_the_last_close(real_data):
    raw = load(real_data / "geckoterminal/ohlcv_hour_2025-08.json")
    candles = await ask(raw, "candles", MINT, "1h")
    newest = raw["data"]["attributes"]["ohlcv_list"][0]
    assert (len(candles), candles[-1].start_ms, candles[-1].volume_usd) == (235, newest[0] * 1000, newest[5])
    assert all(
        each.low <= min(each.open, each.close) <= max(each.open, each.close) <= each.high for each in candles
    )
    assert [each.open for each in candles[1:]] == [each.close for each in candles[:-1]]


async def test_a_swaps_tokens_times_its_price_is_its_volume(real_data):
    raw = load(real_data / "geckoterminal/trades_2026-10-08.json")
    swaps = await ask(raw, "swaps", MINT)
    assert [(swap.side, swap.at_ms) for swap in swaps] == [
        (row["attributes"]["kind"], utc_ms(row["attributes"]["block_timestamp"])) for row in raw["data"]
    ]
    assert [swap.tokens * swap.price_usd for swap in swaps] == pytest.approx(
        [swap.volume_usd for swap in swaps]
    )


async def test_geckoterminals_error_is_no_empty_chart(real_data):
    error = web.json_response(load(real_data / "geckoterminal/error_400_2026-10-08.json"), status=400)
    with pytest.raises(MarketError, match="GeckoTerminal answered HTTP 400"):
        await ask(error, "candles", MINT)


def test_full_reports(real_data):
    raw = load(real_data / "rugcheck/reports_2025-06-24.jsonl.gz")
    reports = [read_report(each) for each in raw]
    assert [report.authorities for report in reports] == [0, 0, 0, 0, 1, 0, 0, 0, 1]
    assert [report.holders is None for report in reports] == [each["totalHolders"] == 0 for each in raw]
    assert [report.creator_pct is None for report in reports] == [each["creator"] is None for each in raw]
    for report, each in zip(reports, raw, strict=True):
        known = each["knownAccounts"]
        pools = {name for name in known if known[name]["type"] == "AMM"} | {RAYDIUM_AUTHORITY}
        people = [row for row in each["topHolders"] if not pools & {row["owner"], row["address"]}]
        held = sum(row["amount"] for row in people[:10])
        assert report.top10_pct == pytest.approx(held * 100 / each["token"]["supply"], rel=1e-3)
        assert [risk.name.raw for risk in report.risks] == [risk["name"] for risk in each["risks"]]
    assert reports[3].top_holders[0].wallet == raw[3]["topHolders"][2]["owner"]  # the first two are pools


async def test_a_637_kb_report_in_the_older_shape(real_data):
    report = await ask(load(real_data / "rugcheck/report_2025-02.json.gz"), "report", MINT)
    assert (report.holders, report.creator_pct, report.score, report.authorities) == (None, None, None, 0)
    assert report.top_holders[0].pct == pytest.approx(80, abs=0.01)


async def test_a_summary_leaves_authorities_and_holders_unknown(real_data):
    report = await ask(load(real_data / "rugcheck/summary_risky_2026-10-08.json"), "summary", MINT)
    assert (report.score, report.lp_locked_pct, [risk.level for risk in report.risks]) == (
        62,
        0,
        ["danger"] * 2,
    )
    assert (report.authorities, report.top10_pct, report.holders, report.rugged) == (None,) * 4
