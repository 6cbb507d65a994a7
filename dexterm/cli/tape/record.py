"""dexterm tape record"""

from math import inf
from pathlib import Path

from dexterm.cli.output.screen import AsJson, say, say_json
from dexterm.cli.output.story import Story
from dexterm.cli.paths import typed
from dexterm.cli.unattended import run_until_signalled, show
from dexterm.core.events import Gap, MarketEvent, Venue
from dexterm.errors import DextermError, UsageError
from dexterm.runner.driver import VENUES
from dexterm.runner.recording import record_market


def record(
    *,
    out: Path | None = None,
    minutes: float | None = None,
    venue: Venue | None = None,
    drop_oldest: bool = False,
    as_json: AsJson = False,
) -> None:
    """Save the live market alone, for later backtests.

    Parameters
    ----------
    out
        One tape to write. The default is rotating parts under dexterm's home.
    minutes
        How long to record. The default is until Ctrl-C.
    venue
        Only curve coins, or only DEX pairs.
    drop_oldest
        Past the disk budget, delete the oldest parts, those of earlier recordings too.
    """
    if minutes is not None and not 0 < minutes < inf:
        raise UsageError("--minutes must be a number above 0.")
    if out and drop_oldest:
        raise UsageError("--drop-oldest is for rotating parts, and --out is one tape.", "Drop one of them.")
    venues = (venue,) if venue else VENUES
    recording = record_market(out, venues, minutes, drop_oldest=drop_oldest, notify=show, heard=_tell_gaps)
    place, trades = run_until_signalled(recording)
    if not trades:
        raise DextermError("No trade was heard.", "Check the network and the data sources:  dexterm doctor")
    if as_json:
        say_json({"tape": str(place), "trades": trades})
    else:
        strategy = "swing" if venue == "dex" else "scalp"
        say(f"✓ Recorded {trades:,} trades.", "green")
        say(f"  Trade on them:  dexterm autotrade run {strategy} --paper --market {typed(place)}")


def _tell_gaps(event: MarketEvent) -> None:
    if type(event) is Gap and not event.routine:
        show(*Story().row(event))
