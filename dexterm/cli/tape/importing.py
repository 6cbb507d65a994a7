"""dexterm tape import"""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import timedelta
from itertools import pairwise
from pathlib import Path

from dexterm.cli.options import Columns, Since, Until, column_map
from dexterm.cli.output.screen import AsJson, say, say_json, say_pairs
from dexterm.cli.paths import typed
from dexterm.core.events import Gap, MarketEvent
from dexterm.tape.account import Account
from dexterm.tape.describe import counted
from dexterm.tape.lines import FirstLine
from dexterm.tape.market import open_market
from dexterm.tape.time_range import TimeRange
from dexterm.tape.write import require_new, write_tape


def import_(
    file: Path,
    /,
    *more: Path,
    out: Path,
    since: Since = None,
    until: Until = None,
    column: Columns = (),
    as_json: AsJson = False,
) -> None:
    """Turn files of trades into a tape: CSV, JSON, Parquet or SQLite.

    Parameters
    ----------
    file
        Rows of time, mint, and reserves, amounts or a market cap in SOL. Or a folder of them, or of parts.
    more
        More files or folders of the same market. They may overlap.
    out
        The tape to write; a name ending in .gz compresses it.
    """
    require_new(out)
    market, gaps = open_market([file, *more], column_map(column), TimeRange(since, until)), list[Gap]()
    write_tape(out, FirstLine(holds="market", about=market.about), _noting_gaps(market.events(), gaps))
    gaps_ms = [end.t - start.t for start, end in pairwise(gaps) if start.open and not end.open]
    if as_json:
        counts = {
            "trades": market.trades,
            "coins": market.coins,
            "gaps": len(gaps_ms),
            "gap_ms": sum(gaps_ms),
        }
        return say_json({"tape": str(out)} | (asdict(market.account) if market.account else {}) | counts)
    say(f"✓ {out}: {counted(market.trades, 'trade')} of {counted(market.coins, 'coin')}.", "green")
    if market.account and (since or until):
        say("  But for the gaps, these figures are of all that the files hold.", "dim")
    say_pairs(_account_rows(market.account, gaps_ms))
    return say(f"  Trade on it:  dexterm autotrade run momentum --paper --engine rules --market {typed(out)}")


def _noting_gaps(events: Iterable[MarketEvent], gaps: list[Gap]) -> Iterator[MarketEvent]:
    for event in events:
        if type(event) is Gap and event.venue == "curve":
            gaps.append(event)
        yield event


def _account_rows(account: Account | None, gaps_ms: list[int]) -> Iterator[tuple[str, str]]:
    silent = timedelta(seconds=sum(gaps_ms) // 1000)
    yield "Gaps", f"{len(gaps_ms):,} in the whole market, lasting {silent} in all" if gaps_ms else "none"
    if account is None:
        return
    yield "Coins", f"{account.from_launch:,} seen from launch"
    if account.mayhem:
        yield "Mayhem", f"{account.mayhem:,} of the coins, which strategies keep out by default"
    yield "Rows", f"{account.reordered:,} reordered, {account.repeats:,} dropped as duplicates"
    if account.unpriced:
        yield "", f"{account.unpriced:,} dropped as too small to tell a price"
    if account.fees_taken_out:
        yield "", f"{account.fees_taken_out:,} had fees in their SOL amounts, which were taken out"
    if account.other_launchpads:
        yield "", f"{account.other_launchpads:,} dropped as trades of other launchpads"
    if account.holes:
        size = f"a median of {account.median_hole_pct:.2g}% of the supply"
        yield (
            "Holes",
            f"{account.holes:,} in the trades of {account.coins_with_holes:,} of the coins, {size}",
        )
    else:
        yield "Holes", "none" if account.sized else "cannot be found without sides and token amounts"
    yield "Facts", ", ".join(account.facts)
    if account.unknown_facts:
        yield "Cannot give", ", ".join(account.unknown_facts)
