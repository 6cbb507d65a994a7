"""A coin as DexScreener, GeckoTerminal and RugCheck describe it."""

from datetime import UTC, datetime
from itertools import groupby
from time import time
from typing import Any

from dexterm_fakes.market.chain import TOKEN_PROGRAM
from dexterm_fakes.market.ledger import WRAPPED_SOL, Coin, Mark, made_up

Json = dict[str, Any]

SOL_USD = 150.0
_WINDOWS_S = {"m5": 300, "h1": 3_600, "h6": 21_600, "h24": 86_400}


def _decimal(figure: float) -> str:
    return f"{figure:.24f}".rstrip("0").rstrip(".")


def _iso(at_s: float) -> str:
    return datetime.fromtimestamp(at_s, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _flow(coin: Coin) -> tuple[Json, Json, Json]:
    change, trades, volume = {}, {}, {}
    for window, span_s in _WINDOWS_S.items():
        since_s = time() - span_s
        marks = [mark for mark in coin.marks if mark.at_s > since_s]
        sides = [mark.side for mark in marks]
        trades[window] = {"buys": sides.count("buy"), "sells": sides.count("sell")}
        if "buy_ratio" in coin.facts:
            trades[window] = {"buys": round(coin.facts["buy_ratio"] * 100), "sells": 100}
        volume[window] = round(sum(mark.sol for mark in marks) * SOL_USD, 2)
        if marks:  # as in the real answer, a window with no trades has no change
            moved_pct = round((coin.price_sol / marks[0].price_sol - 1) * 100, 2)
            change[window] = coin.facts.get("momentum_pct", moved_pct)
    return change, trades, volume


def _cap_usd(coin: Coin) -> float:
    return coin.price_sol * SOL_USD * coin.supply / 1e6


def pair(coin: Coin, inflation: int = 1) -> Json:
    change, trades, volume = _flow(coin)
    price_sol, sol = coin.price_sol * inflation, coin.real_sol / 1e9 * inflation
    liquidity = {"usd": 2 * sol * SOL_USD, "base": coin.tokens / 1e6, "quote": sol}
    return {
        "chainId": "solana",
        "dexId": coin.dex if coin.pooled_s else "pumpfun",
        "pairAddress": coin.pool,
        "baseToken": {"address": coin.mint, "name": coin.name, "symbol": coin.symbol},
        "quoteToken": {"address": WRAPPED_SOL, "name": "Wrapped SOL", "symbol": "SOL"},
        "priceNative": _decimal(price_sol),
        "priceUsd": _decimal(price_sol * SOL_USD),
        "txns": trades,
        "volume": volume,
        "priceChange": change,
        **({"liquidity": liquidity} if coin.pooled_s else {}),
        "fdv": _cap_usd(coin) * inflation,
        "marketCap": _cap_usd(coin) * inflation,
        "pairCreatedAt": int((coin.pooled_s or coin.born_s) * 1000),
        "info": {"websites": [{"label": "Website", "url": _website(coin)}], "socials": []},
    }


def _website(coin: Coin) -> str:
    return f"https://coin.invalid/{coin.mint}"


def _description(coin: Coin) -> str:
    return coin.description or f"{coin.name} is a simulated coin."


def profile(coin: Coin) -> Json:
    links = [{"type": "twitter", "url": f"https://social.invalid/{coin.symbol}"}]
    return {"chainId": "solana", "tokenAddress": coin.mint, "description": _description(coin), "links": links}


def pool(coin: Coin) -> Json:
    change, trades, volume = _flow(coin)
    related = {
        "base_token": {"id": f"solana_{coin.mint}", "type": "token"},
        "quote_token": {"id": f"solana_{WRAPPED_SOL}", "type": "token"},
        "dex": {"id": coin.dex if coin.pooled_s else "pump-fun", "type": "dex"},
    }
    attributes = {
        "address": coin.pool,
        "name": f"{coin.symbol} / SOL",
        "base_token_price_usd": _decimal(coin.price_sol * SOL_USD),
        "base_token_price_native_currency": _decimal(coin.price_sol),
        "pool_created_at": _iso(coin.pooled_s or coin.born_s),
        "fdv_usd": _decimal(_cap_usd(coin)),
        "market_cap_usd": None,
        "price_change_percentage": {window: str(pct) for window, pct in change.items()},
        "transactions": trades,
        "volume_usd": {window: str(usd) for window, usd in volume.items()},
        "reserve_in_usd": _decimal(2 * coin.real_sol / 1e9 * SOL_USD),
    }
    relationships = {role: {"data": data} for role, data in related.items()}
    return {
        "id": f"solana_{coin.pool}",
        "type": "pool",
        "attributes": attributes,
        "relationships": relationships,
    }


def candles(coin: Coin, span_s: int, limit: int) -> Json:
    rows = []
    for start_s, group in groupby(coin.marks, lambda mark: int(mark.at_s) // span_s * span_s):
        marks = list(group)
        prices = [mark.price_sol * SOL_USD for mark in marks]
        volume = sum(mark.sol for mark in marks) * SOL_USD
        rows.append([start_s, prices[0], max(prices), min(prices), prices[-1], volume])
    return {"data": {"type": "ohlcv_request_response", "attributes": {"ohlcv_list": rows[::-1][:limit]}}}


def swap(mark: Mark) -> Json:
    coin_side = "to" if mark.side == "buy" else "from"
    attributes = {
        "block_timestamp": _iso(mark.at_s),
        "kind": mark.side,
        "tx_from_address": mark.wallet,
        f"{coin_side}_token_amount": _decimal(mark.sol / mark.price_sol),
        f"price_{coin_side}_in_usd": _decimal(mark.price_sol * SOL_USD),
        "volume_in_usd": _decimal(mark.sol * SOL_USD),
    }
    return {"type": "trade", "attributes": attributes}


def _holders(coin: Coin) -> list[tuple[str, float]]:
    if "top10_pct" in coin.facts:
        return [(made_up("holder", coin.mint, rank), coin.facts["top10_pct"] / 10) for rank in range(10)]
    largest = sorted(coin.balances.items(), key=lambda each: -each[1])[:19]
    return [(wallet, units * 100 / coin.supply) for wallet, units in largest]


def summary(coin: Coin) -> Json:
    flagged = {
        "Mint Authority still enabled": coin.facts.get("authorities", 0) > 0,
        "Top 10 holders high ownership": sum(pct for _, pct in _holders(coin)[:10]) > 70,
        "Low Liquidity": not coin.complete and coin.real_sol < 10**9,
    }
    risks = [
        {
            "name": name,
            "value": "",
            "description": f"{name}, in simulation.",
            "score": 3_000,
            "level": "danger",
        }
        for name, found in flagged.items()
        if found
    ]
    scores = {"score": 1 + 3_000 * len(risks), "score_normalised": 1 + 30 * len(risks)}
    return {"tokenProgram": TOKEN_PROGRAM, "risks": risks, **scores, "lpLockedPct": 100}


def report(coin: Coin) -> Json:
    authorities, creator_balance = coin.facts.get("authorities", 0), coin.balances.get(coin.creator, 0)
    if "creator_pct" in coin.facts:
        creator_balance = round(coin.facts["creator_pct"] * coin.supply / 100)
    # The real list includes the pool itself, which a careless reader takes for a whale.
    holders = [(coin.pool, min(100.0, coin.tokens * 100 / coin.supply)), *_holders(coin)]
    brief = summary(coin)
    return {
        "markets": [{"pubkey": coin.pool, "lp": {"lpLockedPct": brief.pop("lpLockedPct")}}],
        **brief,
        "mint": coin.mint,
        "creator": coin.creator,
        "creatorBalance": creator_balance,
        "token": {
            "mintAuthority": coin.creator if authorities > 0 else None,
            "freezeAuthority": coin.creator if authorities > 1 else None,
            "supply": coin.supply,
            "decimals": 6,
        },
        "tokenMeta": {"name": coin.name, "symbol": coin.symbol},
        "fileMeta": {"description": _description(coin)},
        "topHolders": [
            {"address": made_up("account", owner), "owner": owner, "pct": pct, "insider": False}
            for owner, pct in holders
        ],
        "totalHolders": coin.facts.get("holders", len(coin.balances)),
        "rugged": False,
        "transferFee": {"pct": 0},
        "knownAccounts": {coin.pool: {"name": "Pump Fun", "type": "AMM"}},
    }
