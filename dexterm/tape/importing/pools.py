"""Each row's pool, as the query `POOLS`: from its reserves, its market cap or its amounts."""

from dexterm.core import pool
from dexterm.tape.importing.order import LATE_MS
from dexterm.tape.importing.scratch import Scratch

CURVE_CONSTANT = pool.CURVE_START_SOL * pool.CURVE_START_TOKENS
# What a completed curve hands to its DEX pool: 85 SOL, and the tokens that it kept back.
GRADUATED_CONSTANT = 85 * pool.LAMPORTS_PER_SOL * 206_900 * 10**9
# A market cap is given to a few digits, so allow it a little past the curve's ends.
CURVE_END_CAP = CURVE_CONSTANT * pool.CURVE_SUPPLY // pool.CURVE_END_TOKENS**2 * 101 // 100
CURVE_START_CAP = CURVE_CONSTANT * pool.CURVE_SUPPLY // pool.CURVE_START_TOKENS**2 * 95 // 100
MAYHEM_BEGAN_MS = 1_761_955_200_000  # 1 November 2025

_TELLS_A_PRICE = "sol IS NULL AND cap IS NULL AND blur < 0.005 AND units > 0"
_PAID_CAP = f"CASE WHEN {_TELLS_A_PRICE} THEN lamports / units * {pool.CURVE_SUPPLY} END"
_PAST_THE_END = f"(pooled OR tokens < {pool.CURVE_END_TOKENS} OR cap > {CURVE_END_CAP}) IS TRUE"
_PAID_PAST_THE_END = f"({_PAID_CAP} > {CURVE_END_CAP}) IS TRUE"

_LEFT = f"SELECT mint, t FROM rows WHERE {_PAST_THE_END} OR kind = 'migrate'"
# The buy that takes a curve's last token ends it, though no later price need pass its end. A row that has
# reserves and follows closely may be an earlier trade that was stamped late.
_SOLD_OUT = f"tokens = {pool.CURVE_END_TOKENS}"
_LEFT_SOLD_OUT = f"""SELECT mint, t - 1 FROM rows
JOIN (SELECT mint, min(t) AS ended_ms FROM rows WHERE {_SOLD_OUT} GROUP BY mint) USING (mint)
WHERE t > ended_ms + if(sol IS NULL, 0, {LATE_MS}) AND ({_SOLD_OUT}) IS NOT TRUE"""
# One price from amounts does not show that a coin has left its curve: a small buy's amount may be mostly an
# account's rent. So the next must bear it out.
_LEFT_BY_AMOUNTS = f"""SELECT mint, t FROM (
    SELECT DISTINCT mint, t, slot, {_PAID_CAP} AS paid FROM rows
    WHERE paid IS NOT NULL AND mint IN (SELECT mint FROM rows WHERE {_PAID_PAST_THE_END})
)
QUALIFY paid > {CURVE_END_CAP}
    AND lead(paid, 1, paid) OVER (PARTITION BY mint ORDER BY t, slot, paid DESC) > {CURVE_END_CAP // 2}"""


def tokens_after(constant: str, lamports: str) -> str:
    """SQL for the token reserve t. After a trade of u units for s lamports, k gives t (t ± u) = k u / s."""
    return f"sqrt(pow(units, 2) / 4 + {constant} * units / {lamports}) + if(kind = 'sell', units, -units) / 2"


# Each step is a query of its own. A name used again in the query that defines it is planned again.
POOLS = f"""(SELECT * EXCLUDE (sol, tokens),
    coalesce(sol, of_cap, try_cast(constant / of_amounts AS BIGINT)) AS sol,
    coalesce(tokens, try_cast(constant / of_cap AS BIGINT), try_cast(of_amounts AS BIGINT)) AS tokens
FROM (
    SELECT *,
        floor(sqrt(constant * cap / {pool.CURVE_SUPPLY}))::BIGINT AS of_cap,
        CASE WHEN lamports > 0 AND units > 0 AND (graduated OR NOT paid_past)
            THEN {tokens_after("constant", "lamports")} END AS of_amounts
    FROM (
        SELECT *, if(graduated, {float(GRADUATED_CONSTANT)}, {float(CURVE_CONSTANT)}) AS constant
        FROM (
            SELECT *, {_PAST_THE_END} OR (t > left_ms OR t = left_ms AND paid_past) IS TRUE AS graduated
            FROM (SELECT *, {_PAID_PAST_THE_END} AS paid_past FROM rows) LEFT JOIN graduates USING (mint)
        )
    )
))"""

_MAYHEM = f"""SELECT mint FROM rows LEFT JOIN graduates USING (mint)
WHERE t >= {MAYHEM_BEGAN_MS} AND (t >= left_ms) IS NOT TRUE
GROUP BY mint
HAVING max(sol::DOUBLE * tokens) > 1.02 * min(sol::DOUBLE * tokens)
    OR count(real_sol) > 0
    OR min({_PAID_CAP}) < {CURVE_START_CAP}"""


def find_graduates(scratch: Scratch) -> None:
    """A coin never goes back to its curve, however far it falls."""
    signs = {_PAID_PAST_THE_END: _LEFT_BY_AMOUNTS, _SOLD_OUT: _LEFT_SOLD_OUT}
    found = [query for sign, query in signs.items() if scratch.has_rows(sign)]
    left = " UNION ALL ".join([_LEFT, *found])
    scratch.run(f"CREATE TABLE graduates AS SELECT mint, min(t) AS left_ms FROM ({left}) GROUP BY mint")


def mayhem_mints(scratch: Scratch) -> set[str]:
    """The coins whose curves do not keep to a constant, which a file need not say in so many words."""
    return {mint for (mint,) in scratch.stream(_MAYHEM)}
