"""Real Solana captures. Expected values come from other parts of each capture, or from the curve's laws."""

import json
from base64 import b64decode

import pytest
from based58 import b58decode

from dexterm.core.events import Gap, Listing, Trade
from dexterm.market.pump import curve_address, read_curve, read_logs
from tests.market.scene import MINT, launch, load, running, until

PUMP = "6EF8rrecthR5Dkzon8Nwu78hRvfCKubJ14M5uBEwF6P"
START_SOL, START_TOKENS = 30 * 10**9, 1_073 * 10**12


def transaction(real_data, name):
    found = load(real_data / "rpc" / f"{name}.json")
    return found.get("result", found)


def events_in(found):
    return list(read_logs(found["meta"]["logMessages"], 0))


def token_change(found, owner, mint):
    def total(balances):
        own = (row for row in found["meta"][balances] if (row["owner"], row["mint"]) == (owner, mint))
        return sum(int(row["uiTokenAmount"]["amount"]) for row in own)

    return total("postTokenBalances") - total("preTokenBalances")


def obeys_the_curve(trade):
    if trade.side == "buy":
        by_amount = trade.lamports == trade.units * (trade.sol - trade.lamports) // trade.tokens + 1
        by_budget = trade.units == (trade.lamports - 1) * (trade.tokens + trade.units) // (trade.sol - 1)
        return by_amount or by_budget
    return trade.lamports == trade.units * (trade.sol + trade.lamports) // trade.tokens


@pytest.mark.parametrize(
    ("name", "count", "rates"),
    [
        ("get_transaction_buy_2024", 2, (100, 0)),
        ("get_transaction_create_2024", 1, (100, 0)),
        ("pumpfun_direct_tx", 1, (95, 5)),
        ("pumpfun_cpi_tx", 1, (95, 5)),
        ("get_transaction_create_2026", 1, (95, 30)),
    ],
)
def test_trades_match_the_balances_that_their_transaction_changed(real_data, name, count, rates):
    found = transaction(real_data, name)
    trades = [event for event in events_in(found) if type(event) is Trade]
    assert len(trades) == count
    for trade in trades:
        assert (trade.fee_bps, trade.creator_fee_bps) == rates
        assert obeys_the_curve(trade)
        bought = sum(t.units if t.side == "buy" else -t.units for t in trades if t.mint == trade.mint)
        assert token_change(found, trade.wallet, trade.mint) == bought


@pytest.mark.parametrize("name", ["get_transaction_create_2024", "get_transaction_create_2026"])
def test_a_launch_matches_the_instruction_that_made_it(real_data, name):
    found = transaction(real_data, name)
    listing, first = events_in(found)
    message = found["transaction"]["message"]
    sent = b"".join(b58decode(each["data"].encode()) for each in message["instructions"] if "data" in each)
    words = (listing.name.raw.encode(), listing.symbol.raw.encode())
    assert all(words)
    assert b"".join(len(word).to_bytes(4, "little") + word for word in words) in sent
    payer = message["accountKeys"][0]
    assert listing.creator == (payer if isinstance(payer, str) else payer["pubkey"])
    minted = [row for row in found["meta"]["postTokenBalances"] if row["mint"] == listing.mint]
    assert listing.supply == sum(int(row["uiTokenAmount"]["amount"]) for row in minted)
    assert listing.launch
    assert (first.mint, first.tokens + first.units) == (listing.mint, START_TOKENS)


@pytest.mark.parametrize("name", ["get_transaction_buy_2026", "pumpswap_cpi_tx", "pumpswap_sell_cpi_tx"])
def test_a_usdc_trade_and_other_programs_events_are_skipped(real_data, name):
    found = transaction(real_data, name)
    assert any(line.startswith("Program data: ") for line in found["meta"]["logMessages"])
    assert events_in(found) == []


def test_the_newest_layouts_are_read(real_data):
    lines = (real_data / "rpc/program_data_create_v2_and_buy_2026-10.txt").read_text().splitlines()
    listing, trade = read_logs([f"Program {PUMP} invoke [1]", *lines], 0)
    assert b64decode(lines[0].split()[2])[12:].startswith(listing.name.raw.encode() + b"\x0b")
    assert (listing.mint, listing.creator, listing.supply) == (trade.mint, trade.wallet, 10**15)
    net = 10**9 * 10_000 // 10_125  # a budget of 1 SOL, less 1.25% in fees
    assert (trade.lamports, trade.sol, trade.real_sol) == (net, START_SOL + net, None)
    assert (trade.tokens + trade.units, trade.fee_bps, trade.creator_fee_bps) == (START_TOKENS, 95, 30)


async def test_the_captured_stream_gives_the_trades_of_its_successful_frames_alone(real_data, market):
    frames = (real_data / "rpc/logs_notifications_2025-08.jsonl").read_text().splitlines()
    frames.append((real_data / "rpc/logs_notification_create_2025-08.json").read_text())
    values = [json.loads(frame)["params"]["result"]["value"] for frame in frames[1:]]

    def logged_trades(failed):
        logs = (line for value in values if bool(value["err"]) == failed for line in value["logs"])
        return [b64decode(line.split()[2]) for line in logs if line.startswith("Program data: vdt/007mYe")]

    async with running(market.urls) as heard:
        await until(lambda: market.subscribers)
        market.send(*frames)
        market.push(launch())
        await heard.next(Listing, mint=MINT)
    trades = heard.of(Trade)
    assert (len(trades), len(logged_trades(failed=True)), heard.of(Gap)) == (75, 2, [])
    assert [b58decode(trade.mint.encode()) for trade in trades] == [
        data[8:40] for data in logged_trades(failed=False)
    ]
    assert all(obeys_the_curve(trade) for trade in trades)
    assert {(trade.fee_bps, trade.creator_fee_bps) for trade in trades} <= {(95, 5), (95, 0)}
    assert heard.of(Listing)[0].mint == trades[-1].mint


def curve_account(real_data, year):
    value = load(real_data / f"rpc/get_account_info_bonding_curve_{year}.json")["result"]["value"]
    return read_curve(MINT, b64decode(value["data"][0]), 0), value


@pytest.mark.parametrize("year", [2024, 2026])
def test_a_curve_account_holds_its_real_sol_and_its_rent(real_data, year):
    quote, value = curve_account(real_data, year)
    rent = (128 + value["space"]) * 6_960
    assert (quote.side, quote.sol - START_SOL) == (None, value["lamports"] - rent)
    assert quote.sol * quote.tokens == pytest.approx(START_SOL * START_TOKENS, rel=1e-6)


def test_curve_addresses_are_those_of_real_launches(real_data):
    launches = [row for row in load(real_data / "pumpportal/creates_2025-03-31.jsonl") if "mint" in row]
    assert len(launches) == 73
    assert [curve_address(row["mint"]) for row in launches] == [row["bondingCurveKey"] for row in launches]
