"""Prices that prove no order, put in one that owes nothing to their file's."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from dexterm.core.events import Trade
from dexterm.tape.importing.scratch import Scratch
from dexterm.tape.lines import encode

# No amounts tell such a row from its copy. A copy would also confirm a jump that its first only claimed.
_SAME = "mint, kind, sol, tokens, cap, wallet, signature, if(signature IS NULL, t, 0)"
_ALIKE = "if(signature IS NULL, hash(t, cap), hash(signature))"  # quick to group, and the same for any copy
_BARE = "(kind IS NULL OR (units IS NULL AND lamports IS NULL))"
_DROP_REPEATS = f"""DELETE FROM stored WHERE place IN (
    SELECT place FROM rows
    WHERE {_BARE}
        AND {_ALIKE} IN (SELECT {_ALIKE} FROM rows WHERE {_BARE} GROUP BY ALL HAVING count(*) > 1)
    QUALIFY row_number() OVER (PARTITION BY {_SAME} ORDER BY t, place) > 1
)"""
_THE_END = Trade(0, "", 1, 1)


def drop_repeats(scratch: Scratch) -> int:
    return int(scratch.one(_DROP_REPEATS)[0]) if scratch.has_rows(_BARE) else 0


def _price(trade: Trade) -> float:
    return trade.sol / trade.tokens


def _rank(trade: Trade) -> tuple[float, bytes]:
    return _price(trade), encode(trade)


def _sweep(instant: list[Trade], before: Trade | None) -> list[Trade]:
    """One coin's prices of one instant, as a single move away from where it stood."""
    rising = sorted(instant, key=_rank)
    fell = before is not None and _price(rising[0]) + _price(rising[-1]) < 2 * _price(before)
    return rising[::-1] if fell else rising


def swept(quotes: Iterable[Trade], latest: dict[str, Trade]) -> Iterator[Trade]:
    """`quotes` are in time order, with a coin's instant in one piece. `latest` follows each coin's last."""
    tied: list[Trade] = []
    for quote, following in pairwise(chain(quotes, [_THE_END])):
        if following.t == quote.t and following.mint == quote.mint:
            tied.append(quote)
        elif tied:
            instant = _sweep([*tied, quote], latest.get(quote.mint))
            latest[quote.mint], tied = instant[-1], []
            yield from instant
        else:
            latest[quote.mint] = quote
            yield quote
