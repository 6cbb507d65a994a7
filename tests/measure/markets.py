"""Small made-up markets in which it is known which coins pay."""

import json

START_MS = 1_767_268_800_000
SOL = 10**9
CURVE = 30 * SOL * 1_073_000_000_000_000

# A coin that rises 30% meets the preferences, and one that rises 120% does not. Positions are never reviewed.
STRATEGY = """
size_pct = 2
[entry]
min_momentum_pct = 20
[prefer]
max_momentum_pct = 80
min_liquidity_sol = 1
[decision]
max_waits = 0
review_s = 9000
"""


def mint(number):
    return "".join("ABCDEFGHJK"[int(digit)] for digit in f"{number:04}") + "z" * 36


def coin(number, pays, name="Coin"):
    """It passes the gates after 2 s. Half a minute later it has doubled and more, or halved."""
    t, price = START_MS + number * 1000, 1.3 if pays else 2.2
    yield {"kind": "listing", "t": t, "mint": mint(number), "name": name}
    for after_ms, level in [
        (0, 1),
        (2_000, price),
        (30_000, price * (2.2 if pays else 0.5)),
        (40_000, price),
    ]:
        sol = round(35 * SOL * level**0.5)
        yield {"kind": "trade", "t": t + after_ms, "mint": mint(number), "sol": sol, "tokens": CURVE // sol}


def write_market(path, coins):
    lines = sorted((line for each in coins for line in each), key=lambda line: line["t"])
    header = {"format": "dexterm.tape/1", "holds": "market", "about": "Made up"}
    path.write_text("".join(json.dumps(line) + "\n" for line in [header, *lines]))
    return path
