"""Every fact, counted the slow way from a market's lines. It shares no code with dexterm."""

import unicodedata

DAY_MS = 86_400_000
SUPPLY = 10**15
DUST = 2 * 10**6


def balances(trades):
    held = {}
    for trade in trades:
        change = trade["units"] if trade["side"] == "buy" else -trade["units"]
        held[trade["wallet"]] = max(0, held.get(trade["wallet"], 0) + change)
    return held


def spelling(text):
    letters = "".join(each for each in unicodedata.normalize("NFKD", text).lower() if each.isalnum())
    return letters or text.strip()


def is_copy(listing, other):
    return any(
        spelling(listing.get(key, "")) and spelling(listing[key]) == spelling(other.get(key, ""))
        for key in ("name", "symbol")
    )


def sold_out(listing, lines):
    mint, creator = listing["mint"], listing["creator"]
    own = [line for line in lines if line["mint"] == mint and line.get("wallet") == creator]
    return any(
        trade["side"] == "sell" and balances(own[: place + 1])[creator] <= DUST
        for place, trade in enumerate(own)
    )


def before_launch(lines, mint):
    """What came before a coin's listing."""
    place = next(place for place, line in enumerate(lines) if line["mint"] == mint)
    listing, before = lines[place], lines[:place]
    earlier = [line for line in before if line["kind"] == "listing" and line["t"] > listing["t"] - DAY_MS]
    siblings = [other for other in earlier if other.get("creator") == listing["creator"]]
    is_named = listing.get("name") or listing.get("symbol")
    return {
        "creator_launches": len(siblings),
        "creator_dumps": sum(sold_out(other, before) for other in siblings),
        "name_copies": sum(is_copy(listing, other) for other in earlier) if is_named else None,
    }


def own_facts(listing, trades, window_ms, follow, avoid):
    """As of the last of a coin's trades, which are all of them since its launch."""
    creator, last, held = listing["creator"], trades[-1], balances(trades)
    prices = [trade["sol"] / trade["tokens"] for trade in trades]
    recent = [trade for trade in trades if trade["t"] > last["t"] - window_ms]
    opening = max(0, len(trades) - len(recent) - 1)
    sides = [trade["side"] for trade in trades[opening + 1 :]]
    others_buys = [trade for trade in trades if trade["side"] == "buy" and trade["wallet"] != creator]
    snipers = {trade["wallet"] for trade in others_buys if trade["t"] <= listing["t"] + 5_000}
    bundle = [trade["units"] for trade in others_buys if trade.get("slot") == listing.get("slot")]
    has_moved = len(trades) > 1

    def share(wallets):
        return sum(units for wallet, units in held.items() if wallet in wallets) * 100 / SUPPLY

    curve_pct = (1_073_000_000 - last["tokens"] / 10**6) / 793_100_000 * 100
    return {
        "age_s": (last["t"] - listing.get("born_ms", listing["t"])) / 1000,
        "market_cap_sol": prices[-1] * SUPPLY / 10**9,
        "liquidity_sol": last.get("real_sol", max(0, last["sol"] - 30 * 10**9)) / 10**9,
        "momentum_pct": (prices[-1] / prices[opening] - 1) * 100 if has_moved else None,
        "buy_ratio": sides.count("buy") / max(1, sides.count("sell")) if has_moved else None,
        "holders": sum(units > 0 for units in held.values()),
        "creator_sells": sum(trade["side"] == "sell" and trade["wallet"] == creator for trade in trades),
        "creator_pct": share({creator}),
        "authorities": 0,
        "top10_pct": sum(sorted(held.values())[-10:]) * 100 / SUPPLY,
        "curve_pct": None if listing.get("mayhem") else min(100, max(0, curve_pct)),
        "off_peak_pct": (1 - prices[-1] / max(prices)) * 100,
        "volume_sol": sum(trade["lamports"] for trade in recent) / 10**9,
        "buyers": len({trade["wallet"] for trade in recent if trade["side"] == "buy"}),
        "snipers_pct": share(snipers),
        "bundled_pct": sum(bundle) * 100 / SUPPLY if "slot" in listing else None,
        "followed": sum(units > 0 for wallet, units in held.items() if wallet in follow),
        "avoided_pct": share(avoid),
    }
