"""What a column of SOL amounts really holds, where nothing else prices the trades.

Reserves are worked out from such amounts. They chain only if the amounts are SOL, with no fees in them.
"""

from dexterm.core import pool
from dexterm.errors import DextermError
from dexterm.tape.importing.pools import CURVE_CONSTANT, tokens_after
from dexterm.tape.importing.rows import define_rows
from dexterm.tape.importing.scratch import Scratch

SAMPLED_ROWS = 20_000
LEAST_PAIRS = 5
LEAST_SOL_PRICE = 5  # in another currency

_BY_AMOUNTS = "sol IS NULL AND cap IS NULL AND kind IN ('buy', 'sell') AND lamports > 0 AND units > 0"
_SAMPLE = f"""CREATE TABLE sample AS SELECT DISTINCT
    mint, t, slot, kind, lamports, units, fee_bps, creator_fee_bps, if(kind = 'sell', units, -units) AS moved
FROM (FROM rows WHERE {_BY_AMOUNTS} ORDER BY mint, t, slot, units, lamports LIMIT {SAMPLED_ROWS})"""
_NEIGHBOURS = "WINDOW coin AS (PARTITION BY mint ORDER BY t, slot, units, lamports)"

_STATED_BPS = (
    f"coalesce(fee_bps, {pool.CURVE_FEE_BPS}) + coalesce(creator_fee_bps, {pool.CURVE_CREATOR_FEE_BPS})"
)
_RATES_BPS = ("0", _STATED_BPS, "100")  # no fees; the rows' own, or today's; and those of earlier days


def settle_amounts(scratch: Scratch) -> int:
    """Refuse dollars, take out any fees, and say from how many rows."""
    if not scratch.has_rows(_BY_AMOUNTS):
        return 0
    scratch.run(_SAMPLE)
    _forbid_dollars(scratch)
    chained = {rate: _chained(scratch, rate) for rate in _RATES_BPS}
    rate = max(chained, key=chained.__getitem__)
    if chained[rate] < max(LEAST_PAIRS, 1.25 * chained["0"]):  # small trades chain at any rate
        return 0
    # Each of two fees was rounded, so the amount is less sure by that much.
    net = f"greatest(1, {_net(rate)})::BIGINT"
    blur = f"(blur + if({_BY_AMOUNTS}, 2 / {net}, 0))::FLOAT"
    changed = f"if({_BY_AMOUNTS}, {net}, lamports) AS lamports, {blur} AS blur"
    scratch.run(f"CREATE OR REPLACE TABLE stored AS SELECT * REPLACE ({changed}) FROM rows")
    define_rows(scratch)
    return int(scratch.one(f"SELECT count(*) FROM rows WHERE {_BY_AMOUNTS}")[0])


def _net(rate_bps: str) -> str:
    """A buyer pays the fees on top, and a seller gets the proceeds less the fees."""
    return f"round(lamports / (1 - if(kind = 'sell', 1, -1) * ({rate_bps}) / {pool.BPS}))"


def _chained(scratch: Scratch, rate_bps: str) -> int:
    """How many trades begin where the one before ended, once fees at this rate are out."""
    after = tokens_after(str(float(CURVE_CONSTANT)), _net(rate_bps))
    (count,) = scratch.one(
        f"""SELECT count(*) FILTER (miss < 1e-5) FROM (
            SELECT abs(tokens - moved - lag(tokens) OVER coin) / tokens AS miss
            FROM (SELECT *, {after} AS tokens FROM sample) {_NEIGHBOURS}
        )"""
    )
    return int(count)


def _forbid_dollars(scratch: Scratch) -> None:
    """How far trades move the price gives their pool's constant k, which grows with the currency.

    A pool's tokens are sqrt(k) times `root`, which is the root of the tokens that a trade got for its money.
    """
    least, most = pool.CURVE_END_TOKENS * 0.9, pool.CURVE_START_TOKENS * 1.1
    pairs, worth, on_a_curve = scratch.one(
        f"""SELECT count(*), median(pow(root_k, 2)) / {float(CURVE_CONSTANT)},
            avg((root_k * root BETWEEN {least} AND {most})::INT)
        FROM (
            SELECT root,
                abs((moved + lag(moved) OVER coin) / 2 / nullif(root - lag(root) OVER coin, 0)) AS root_k
            FROM (SELECT *, sqrt(units / lamports) AS root FROM sample) {_NEIGHBOURS}
            QUALIFY kind = lag(kind) OVER coin AND t > lag(t) OVER coin AND root_k > 0
        )"""
    )
    if pairs >= LEAST_PAIRS and worth > LEAST_SOL_PRICE and on_a_curve > 0.5:
        raise DextermError(
            f"The amounts in sol_amount are about {worth:,.0f} times too large for how far they move "
            "each curve, so they look like dollars.",
            "Convert the column to SOL, or name the right one:  --column sol_amount=THEIRS",
        )
