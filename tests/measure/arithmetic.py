"""A run's trades and sales from its tape's JSON, by plain arithmetic. It imports nothing of dexterm's."""

import json
from pathlib import Path


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()[1:]]


def _gain(trade, sol, tokens, fee_bps):
    """Sold back into a pool that our buy had moved, units bring what they would cost in the recorded one."""
    worth = trade["units"] * sol / (tokens - trade["units"]) * (1 - fee_bps / 10_000)
    return 100 * ((trade["received"] + worth) / trade["paid"] - 1)


def _fee_bps(pool):
    return pool.get("fee_bps", 95) + pool.get("creator_fee_bps", 30)


def trades_and_sales(lines):
    """Each trade has its `gains`: after every fill, and at every price while it was held."""
    trades, sales, held = [], [], {}
    for line in lines:
        trade = held.get(line.get("mint"))
        if line["kind"] == "trade" and trade:
            trade["gains"].append(_gain(trade, line["sol"], line["tokens"], _fee_bps(line)))
        if line["kind"] != "fill":
            continue
        if trade is None:
            trade = held[line["mint"]] = {"paid": 0, "received": 0, "units": 0, "gains": []}
            trade["facts"] = line["facts"]
            trades.append(trade)
        if line["side"] == "buy":
            trade["paid"] += line["lamports"]
            trade["units"] += line["units"]
        else:
            trade["received"] += line["lamports"]
            trade["units"] -= line["units"]
            profit = line.get("profit_lamports", 0)
            sales.append((line["reason"], profit, 100 * profit / (line["lamports"] - profit)))
        pool = line["pool"]
        trade["gains"].append(_gain(trade, pool["sol"], pool["tokens"], _fee_bps(pool)))
        if not trade["units"]:
            del held[line["mint"]]
    return trades, sales
